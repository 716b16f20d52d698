"""Rules, stories, forms and fallbacks, on examples/travel."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

HAKATA, KOKURA = '/inform{"city":"博多"}', '/inform{"city":"小倉"}'


def test_a_rule_for_the_start_of_a_conversation(travel):
    assert travel("/greet") + travel("/greet") + travel("/restart", "/greet") == [
        "はじめまして。",
        "こんにちは。",
        "はじめまして。",
    ]


def test_rules_and_responses_depend_on_slots_and_channel(travel):
    assert travel("/ask_lounge") == ["分かりません。"]
    assert travel('/ask_lounge{"grade":"basic"}') == ["ラウンジは会員専用です。"]
    assert travel('/ask_lounge{"grade":"Gold"}') == ["ラウンジは2階です。"]
    assert travel("/greet") + travel("/greet", channel="line") == [
        "こんにちは、ゴールド会員様。",
        "LINEからようこそ。",
    ]


def test_one_entity_fills_only_the_slot_that_was_asked_for(travel):
    assert travel("切符を買いたい", "博多まで行きたい") == ["どこから乗りますか？"]
    assert (travel.slots["destination"], travel.slots["origin"]) == ("博多", None)


def test_a_refused_value_is_asked_for_again(travel):
    assert travel("/buy_ticket", HAKATA, HAKATA) == ["行き先と同じです。", "どこから乗りますか？"]
    assert travel(KOKURA) == ["小倉から博多までの切符です。"]


def test_a_validator_changes_the_form_for_one_conversation_only(travel):
    assert travel("/buy_ticket", HAKATA, KOKURA) == ["小倉から博多までの切符です。"]
    assert travel("/restart", "/buy_return_ticket", HAKATA, KOKURA) == ["博多からいつ帰りますか？"]
    assert travel("/ask_price") == ["一律500円です。", "博多からいつ帰りますか？"]
    assert travel("{origin}") == ["小倉から博多までの切符です。"]
    assert travel.slots["return_day"] == "{origin}"


def test_a_list_slot_and_a_custom_mapping(travel):
    travel("/greet", '/buy_ticket{"stop_over":["佐賀","鳥栖"],"unknown":1}')
    assert (travel.slots["stop_overs"], travel.slots["messages"]) == (["佐賀", "鳥栖"], 2)


def test_leaving_a_form(travel):
    assert travel("/buy_ticket", "/stop") + travel(HAKATA) == ["やめました。", "分かりません。"]


def test_a_fallback_in_a_form_changes_nothing(travel):
    assert travel("/buy_ticket", "/affirm") + travel(HAKATA) == ["分かりません。", "どこから乗りますか？"]


def test_a_story_goes_on_after_a_rule_and_starts_again_after_another(travel):
    assert travel("/join", "/ask_price", "/affirm") == ["入会しました。"]
    assert travel("/affirm") == ["分かりません。"]
    assert travel("/join", "/inform") == ["またどうぞ。"]


def test_a_story_in_the_middle_of_a_form_gives_way_to_it_again(travel):
    assert travel("/buy_ticket", "/join") + travel("/deny") == [
        "入会しますか？",
        "またどうぞ。",
        "どこまで行きますか？",
    ]


def test_a_story_in_a_form_lets_no_value_past_the_validator(travel):
    assert travel("/buy_ticket", HAKATA, "/join", HAKATA) == ["またどうぞ。", "どこから乗りますか？"]


def test_back(travel):
    assert travel("/join", "/deny", "/back", "/affirm") == ["入会しました。"]


def test_a_followup_action_and_a_pause(travel):
    assert travel("/chain") == ["一律500円です。"]
    assert travel("/hand_over") + travel("/greet") == ["係員に代わります。"]
    assert travel("/restart", "/greet") == ["はじめまして。"]


def test_the_two_stage_fallback(travel):
    assert travel("/nlu_fallback")[0].startswith("Did you mean")
    assert travel("/out_of_scope") + travel("/ask_price") == ["言い換えてください。", "一律500円です。"]
    assert travel("/nlu_fallback", "/out_of_scope", "/nlu_fallback", "/out_of_scope") == ["分かりません。"]
    assert travel.conversation.state_as_json()["active_loop"] is None


def test_a_session_expires_and_carries_its_slots_over(travel):
    start = datetime(2027, 1, 1, tzinfo=UTC)
    travel('/greet{"grade":"gold"}', "/buy_ticket", time=start)
    assert travel("/greet", time=start + timedelta(minutes=61)) == ["はじめまして。"]
    assert travel.slots["grade"] == "gold"


def test_annai_answers_as_an_action_and_holds_the_turn_while_it_asks(travel, agent):
    assert travel("目的地を設定して") + travel("横浜") == ["どちらへ行きますか？", "横浜を目的地にしました。"]
    assert travel.turn.bubbles[-1]["custom"]["command"]["type"] == "start_guidance"
    assert travel("横浜駅に行きたいと解析して") == ["set_destination: 横浜駅"]


INTENTS = "greet buy_ticket buy_return_ticket affirm stop ask_price join chain back restart nlu_fallback"
PAYLOADS = [HAKATA, KOKURA, "", "ぬぽげらむ", *(f"/{name}" for name in INTENTS.split())]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PAYLOADS), max_size=25))
def test_saving_and_restoring_changes_no_answer(travel_agent, talk_with, texts):
    saved, conversation = talk_with(travel_agent), travel_agent.start()
    for text in texts:
        before = conversation.state_as_json()
        turn = travel_agent.turn(conversation, text)
        assert conversation.state_as_json() == before
        conversation = turn.conversation
        assert (saved(text), turn.error) == (list(turn.replies), None)
        assert saved.conversation.state_as_json() == conversation.state_as_json()


@pytest.mark.parametrize(("max_history", "reply"), [(None, "分かりません。"), (1, "入会しました。")])
def test_max_history_lets_a_story_match_from_its_middle(project, max_history, reply):
    talk = project({"config.yml": {"policies": [{"name": "MemoizationPolicy", "max_history": max_history}]}})
    assert talk("/affirm") == [reply]


def test_a_story_takes_over_a_form_and_hands_it_back(project):
    start = [{"intent": "buy_ticket"}, {"action": "ticket_form"}, {"active_loop": "ticket_form"}]
    detour = [
        {"intent": "join"},
        {"action": "utter_offer_membership"},
        {"intent": "deny"},
        {"action": "ticket_form"},
    ]
    talk = project({"data/more.yml": {"stories": [{"story": "a detour", "steps": start + detour}]}})
    assert talk("/buy_ticket", HAKATA, "/join") == ["入会しますか？"]
    assert talk("/deny") + talk(KOKURA) == ["どこから乗りますか？", "小倉から博多までの切符です。"]


def test_retrieval_intents(project):
    questions = {
        "wifi": ["WiFiはありますか", "無線LANは使える", "ネットは使えますか"],
        "pets": ["犬を連れて乗れますか", "ペットは大丈夫", "猫も一緒に乗れる"],
    }
    data = {
        "nlu": [
            {"intent": f"faq/{name}", "examples": [{"text": text} for text in texts]}
            for name, texts in questions.items()
        ],
        "responses": {f"utter_faq/{name}": [{"text": name}] for name in questions},
        "rules": [{"rule": "faq", "steps": [{"intent": "faq"}, {"action": "utter_faq"}]}],
    }
    talk = project({"data/faq.yml": data}, model=None)
    assert talk("犬を連れて乗れますか") + talk("WiFiはありますか") == ["pets", "wifi"]
    assert talk.agent.parse("ペットは大丈夫")["intent"]["name"] == "faq"
