import asyncio
import json
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime

import pytest
from rasa_sdk import Tracker
from rasa_sdk.executor import CollectingDispatcher

from annai import nlu
from annai.agent import Agent, Message, Plugin, Reply, talk
from annai.agent.loading import blueprint
from annai.connectors import rasa_actions
from annai.corpora.talk import CORPUS
from annai.topics import candidate
from annai.topics.proposal import shelf
from annai.topics.proposal.interests import Interests
from annai.topics.trends import Trends

LULL = Message("", is_lull=True)


def topic_of(turn):
    (shown,) = turn.commands
    return next(each for each in talk.telling.current_stock().candidates if each.id == shown.id)


def lull(drive):
    turn = drive.agent.turn(drive.conversation, LULL)
    drive.conversation = turn.conversation
    return turn.replies


@pytest.fixture
def sources(agent, tmp_path, monkeypatch):
    """Adds sources to a home of the test's own."""
    monkeypatch.setenv("ANNAI_HOME", str(tmp_path / "home"))
    return lambda path: shelf.add(str(path), None)


@pytest.mark.parametrize("text", ["何か話して", "暇だなあ"])
def test_a_topic_is_opened_and_then_told_a_sentence_at_a_time(drive, text):
    turn = drive(text)
    topic = topic_of(turn)
    assert turn.replies[0].endswith(topic.opener)
    assert drive("もっと教えて").replies[0] + drive("もっと").replies[0] == topic.text
    assert "ここまで" in drive("もっと教えて").replies[0]


def test_it_never_repeats_itself(drive):
    said = [drive("何か話して") for _ in range(len(talk.telling.current_stock().candidates) + 1)]
    assert len({turn.commands[0].id for turn in said[:-1]}) == len(said) - 1 > 200
    assert "ひととおり" in said[-1].replies[0]


def test_what_is_being_talked_about_comes_first_and_interests_outlast_it(drive, agent, chat_with):
    turn = drive("私は温泉が大好きなんです", "昨日うちの猫が脱走しちゃってさ", "何か話して")
    assert turn.replies[0].startswith("さっきの猫といえば")
    later = chat_with(agent)
    later.conversation = later.conversation._replace(profiles=drive("/restart").conversation.profiles)
    assert topic_of(later("何か話して")).category == "温泉"


def test_a_subject_can_be_asked_for(drive):
    assert "宇宙" in topic_of(drive("宇宙の話して")).words
    assert "持ち合わせがない" in drive("量子暗号の話して").replies[0]


@pytest.mark.parametrize(
    ("reaction", "comes_again"), [("もっと教えて", True), ("興味ない", False), ("その話はやめて", False)]
)
def test_a_reaction_changes_later_choices(drive, reaction, comes_again):
    drive("鉄道の話して", reaction)
    assert any(topic_of(drive("何か話して")).category == "鉄道" for _ in range(12)) == comes_again


def test_a_dropped_subject_never_comes_back(drive):
    drive("私は猫が大好きなんです", "猫の話はやめて")
    while (turn := drive("何か話して")).commands:
        assert "猫" not in topic_of(turn).words


def test_interests_are_shown_and_erased(drive):
    drive("私は温泉が大好きなんです", "野球は嫌いなんだよね")
    assert drive("私の興味を教えて").commands[0].interests == ("温泉",)
    assert drive("私の興味を忘れて").conversation.profiles
    assert not drive("はい").conversation.profiles


def test_it_speaks_first_once_for_each_silence(drive):
    assert lull(drive)[0].startswith("ところで")
    assert not lull(drive)
    assert drive("もっと").commands == ()
    assert lull(drive)
    drive("雑談はいらない")
    assert not lull(drive)
    drive("また雑談していいよ")
    assert lull(drive)


@pytest.mark.parametrize("text", ["目的地を設定して", "ミュートして", "東京タワーに行きたい"])
def test_it_keeps_silent_in_a_task_when_muted_and_where_turns_are_unknown(drive, text):
    before = drive(text).conversation
    assert not lull(drive)
    assert drive.conversation is before


def test_news_is_told_while_fresh_and_a_disaster_is_not(drive, sources, tmp_path):
    items = [
        ("【速報】青葉温泉で足湯まつり - 山川新聞", 0),
        ("若葉温泉に新しい露天風呂 - 山川新聞", 1),
        ("紅葉温泉で地震、客が避難", 0),
        ("落葉温泉が改装", 30),
    ]
    now = datetime.now(UTC)
    entries = "".join(
        f"<item><title>{title}</title><description>入場は無料です。続きは…</description>"
        f"<pubDate>{format_datetime(now - timedelta(days))}</pubDate></item>"
        for title, days in items
    )
    (tmp_path / "feed.xml").write_text(f'<rss version="2.0"><channel>{entries}</channel></rss>', "utf-8")
    sources(tmp_path / "feed.xml")
    Trends({"青葉": 30.0, "若葉": 8.0}, date.today(), 1, grave=("青葉",)).save(tmp_path / "run")
    sources(tmp_path / "run")
    assert drive("何か話して").replies == (
        "最近、若葉が話題になっていますね。「若葉温泉に新しい露天風呂」というニュースがあります。",
    )
    assert drive("もっと教えて").replies == ("入場は無料です。",)
    assert not any("葉温泉" in drive("温泉の話して").replies[0] for _ in range(20))


def test_another_domain_can_add_the_plugin(examples, chat_with):
    agent = Agent(nlu.train([*examples, *CORPUS.examples()]), [talk.plugin])
    assert topic_of(chat_with(agent)("猫の話して")).category == "猫・犬"


def test_a_listener_that_fails_does_not_spoil_the_turn(agent, chat_with):
    plugin = Plugin("ears", None)
    plugin.on_turn(lambda request: Reply("", profile=5))
    turn = chat_with(Agent(agent.model, [*agent.plugins, plugin]))("地図を拡大して")
    assert turn.commands
    assert "a profile must be a string" in str(turn.error)


def test_the_terminal_keeps_a_profile_that_can_be_seeded_shown_and_erased(annai, tmp_path):
    file = ["--profile", tmp_path / "profile.json"]
    rows = [{"user": "a", "interests": {"宇宙": 0.5}}, {"user": "b", "interests": {"野球": 0.5}}]
    (tmp_path / "users.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert "--rows-of" in annai("topics", "profile", "learn", tmp_path / "users.jsonl", *file).stderr
    assert annai("topics", "profile", "learn", tmp_path / "users.jsonl", "--rows-of", "a", *file).status == 0
    first, second = (
        annai("chat", "--json", *file, stdin=["何か話して"]).rows[0]["commands"][0] for _ in range(2)
    )
    assert first["interests"] == ["宇宙"]
    assert first["id"] != second["id"]
    assert annai("topics", "profile", "show", *file).rows[0]["told"] == 2
    annai("topics", "profile", "erase", *file)
    assert annai("topics", "profile", "show", *file).rows[0]["words"] == {}


def test_a_rasa_bot_raises_topics_from_what_its_user_said():
    def run(action, texts, slot):
        events = [{"event": "user", "text": text} for text in texts]
        tracker = Tracker("user", {"annai_talk": slot}, events[-1], events, False, None, {}, None)
        (event,) = asyncio.run(action.run(dispatcher := CollectingDispatcher(), tracker, {}))
        return dispatcher.messages[0]["text"], json.loads(json.dumps(event["value"]))

    assert rasa_actions.RaiseTopicAction().name() == "action_annai_raise_topic"
    opener, slot = run(rasa_actions.RaiseTopicAction(), ["温泉が好きです", "何か話して"], None)
    assert "温泉" in opener
    more, _ = run(rasa_actions.TellMoreAction(), ["もっと教えて"], slot)
    assert talk.telling.current_stock().get(slot["topic"]).text.startswith(more)


def test_the_turn_action_keeps_the_profile_in_its_slot(agent):
    slot = None
    for text in ("私は温泉が大好きなんです", "私の興味を教えて"):
        tracker = Tracker("user", {"annai_state": slot}, {"text": text}, [], False, None, {}, None)
        (event,) = asyncio.run(
            rasa_actions.TurnAction().run(dispatcher := CollectingDispatcher(), tracker, {})
        )
        slot = event["value"]
    assert "温泉" in dispatcher.messages[0]["text"]


def test_a_plugin_with_one_of_its_intents_takes_its_place():
    own = Plugin("guide", None)
    own.task("tell_more", examples=["続きを読んで"])(lambda request: Reply("続き"))
    assert [plugin.name for plugin in blueprint(plugins=[own])[0]] == ["carnav", "guide"]


@pytest.mark.parametrize("text", ["野球は好きじゃない", "野球の話はやめて", "野球には興味ない"])
def test_turning_down_a_named_subject_leaves_the_current_one_alone(drive, text):
    words = Interests.from_json(drive("宇宙の話して", text).conversation.profiles["talk"]).words
    assert words == {"宇宙": 1, "野球": -1}


def test_a_subject_that_is_ruled_out_is_not_asked_for(drive):
    assert "猫" in drive("猫の話して").replies[0]
    assert "猫" not in topic_of(drive("猫の話はやめて", "猫以外の話して")).words
    assert Interests.from_json(drive.conversation.profiles["talk"]).banned == ["猫"]
    assert "宇宙" in topic_of(drive("動物の話はもういいから宇宙の話して")).words


@pytest.mark.parametrize(
    ("text", "intent"), [("へえ", "like_topic"), ("本当？", "tell_more"), ("次", "raise_topic")]
)
def test_a_short_reaction_counts_only_after_a_topic(drive, text, intent):
    assert drive("何か話して", text).intent == intent
    assert drive("地図を拡大して", "次").intent != "raise_topic"


def test_bad_news_is_no_interest_and_no_cue_for_small_talk(drive):
    assert not drive("先週父が亡くなったんだ").conversation.profiles
    assert not lull(drive)


@pytest.mark.parametrize(
    "title", ["名優、老衰のため永眠", "登山者が滑落、心肺停止", "トラック横転、2人が意識不明"]
)
def test_grave_headlines_are_known(title):
    assert candidate(1, title, "").is_grave


def test_a_question_about_an_earlier_shop_starts_no_guidance(drive):
    assert not drive("横浜駅に行きたい", "さっきの店ってどんなところ？").commands
