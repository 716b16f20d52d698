"""OpenAI's API, through its own client."""

import json
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest


class Chat:
    """Keeps the transcript, as a frontend does."""

    def __init__(self, server, **options):
        self.client = openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused", max_retries=0)
        self.options, self.messages = {"model": "annai"} | options, []

    def complete(self, messages, **options):
        return self.client.chat.completions.create(messages=messages, **self.options | options)

    def say(self, text):
        self.messages.append({"role": "user", "content": text})
        completion = self.complete(self.messages)
        self.conversation = completion.annai["conversation"]
        self.messages.append({"role": "assistant", "content": completion.choices[0].message.content})
        return self.messages[-1]["content"]

    def again(self, index):
        """Regenerate the answer to one of the messages."""
        return self.complete(self.messages[: 2 * index + 1]).choices[0].message.content


@pytest.fixture
def chat(server, sender):
    return Chat(server, user=sender)


def test_models(chat):
    assert next(iter(chat.client.models.list())).id == chat.client.models.retrieve("annai").id == "annai"


def test_a_form_with_buttons_chosen_by_their_titles(chat):
    assert chat.say("こんにちは") == "こんにちは。再配達の受付です。\n\n- 再配達を頼む\n- 保管期間を知る"
    assert "6桁" in chat.say("再配達を頼む")
    chat.say("123456")
    chat.say("明日で")
    assert chat.say("午後") == "お荷物123456を、明日の午後にお届けします。"


def test_streaming_gives_the_same_text(chat):
    messages = [{"role": "user", "content": [{"type": "text", "text": "荷物は今どこですか"}]}]
    *chunks, last = chat.complete(messages, stream=True, stream_options={"include_usage": True})
    streamed = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert streamed == chat.complete(messages).choices[0].message.content
    assert "営業所" in streamed
    assert (chunks[-1].choices[0].finish_reason, last.usage.total_tokens) == ("stop", 0)


def test_regenerating_runs_nothing(server, chat):
    assert [chat.say("/count") for _ in range(3)] == ["1", "2", "3"]
    assert [chat.again(index) for index in (2, 0, 1)] == ["3", "1", "2"]
    assert chat.say("/count") == "4"
    assert server.effects(chat.conversation) == 4


@pytest.mark.parametrize("earlier", [0, 1])
def test_copies_that_arrive_together_run_once(server, chat, earlier):
    for _ in range(earlier):
        chat.say("/greet")
    before, messages = server.effects(), [*chat.messages, {"role": "user", "content": '/count{"pause": 0.1}'}]
    with ThreadPoolExecutor(4) as pool:
        assert {each.choices[0].message.content for each in pool.map(chat.complete, [messages] * 4)} == {"1"}
    assert server.effects() == before + 1


def test_an_edit_branches_from_the_state_at_that_point(server, chat, sender):
    for _ in range(3):
        chat.say("/count")
    edited = Chat(server, user=sender)
    edited.messages = chat.messages[:2]
    edited.say("/thanks")
    assert (edited.say("/count"), chat.say("/count")) == ("2", "4")
    assert server.request("DELETE", f"/users/{sender}").json() == {"erased": 2}


def test_users_and_named_chats_are_kept_apart(server, sender):
    chats = [Chat(server, user=f"{sender}{number}") for number in range(2)]
    chats += [Chat(server, extra_headers={"X-OpenWebUI-Chat-Id": f"{sender}{number}"}) for number in range(2)]
    assert [chat.say("/count") for chat in chats] == ["1"] * 4
    assert [server.effects(chat.conversation) for chat in chats] == [1] * 4
    assert len({chat.conversation for chat in chats}) == 4


def test_a_named_chat_needs_no_history(server, sender):
    chat = Chat(server, extra_headers={"X-Conversation-Id": sender})
    texts = ["/count", "/count", "/thanks", "/count"]
    replies = [
        chat.complete([{"role": "user", "content": text}]).choices[0].message.content for text in texts
    ]
    assert replies == ["1", "1", "どういたしまして。", "2"]


def test_a_named_chat_may_send_only_the_end_of_its_history(server, sender):
    chat = Chat(server, extra_headers={"X-Conversation-Id": sender})
    replies = []
    for text in ["/thanks", "/count", "/count", "/thanks", "/count", "/thanks", "/count"]:
        chat.messages = chat.messages[-2:]
        replies.append(chat.say(text))
    assert [reply for reply in replies if reply.isdecimal()] == ["1", "2", "3", "4"]


def test_a_named_chat_follows_an_edit_and_regenerates_any_turn(server, sender):
    chat = Chat(server, extra_headers={"X-Conversation-Id": sender})
    assert [chat.say("/count") for _ in range(3)] + [chat.again(0), chat.again(1)] == [
        "1",
        "2",
        "3",
        "1",
        "2",
    ]
    chat.messages = chat.messages[:2]
    chat.say("/thanks")
    assert chat.say("/recite") == "/count|/thanks|/recite"
    chat.messages = chat.messages[-2:]
    assert chat.say("/count") == "2"


def test_an_anonymous_chat_holds_no_metadata(server):
    chat = Chat(server, metadata={"name": "private"})
    chat.say("はじめまして")
    assert b"private" not in server.request("GET", f"/users/{chat.conversation}").data


@pytest.mark.parametrize("text", ["/count", "タイトルを定例会議にして予定を作成してください"])
def test_talk_of_titles_and_summaries_is_still_a_turn(chat, text):
    system = {"role": "system", "content": "あなたは受付です。会話の最後に内容を要約してください。"}
    assert chat.complete([system, {"role": "user", "content": text}]).annai["turn"] == 1


TEMPLATE = '### Task:\nMake up a title.\nJSON format: { "title": "…" }\n'
TEMPLATE += "<chat_history>\nUSER: /count\nASSISTANT: 1\n</chat_history>"


@pytest.mark.parametrize(
    ("with_history", "messages"),
    [
        (False, [("user", TEMPLATE)]),
        (False, [("user", "Write a short title for this conversation.\n\nUser: /count\nAI: 1")]),
        (False, [("system", "You will generate a short title from the first message."), ("user", "/count")]),
        (True, [("user", "Please give this conversation a name of five words.")]),
        (True, [("user", "ここまでの会話に短いタイトルを付けてください。")]),
        (True, [("system", "Summarize the discussion in 200 words.")]),
    ],
)
def test_a_title_request_runs_nothing(server, chat, with_history, messages):
    chat.say("/count")
    before = server.effects()
    asked = [{"role": role, "content": content} for role, content in messages]
    completion = chat.complete([*chat.messages * with_history, *asked])
    title = completion.choices[0].message.content
    assert (json.loads(title)["title"] if title.startswith("{") else title) == "/count"
    assert (server.effects(), completion.annai) == (before, None)
    assert chat.say("/count") == "2"


def test_what_a_user_typed_makes_no_link(chat):
    typed = json.dumps({"parcel": "123456", "day": "明日", "window": "![x](https://example.com)"})
    assert r"!\[x\](https://example.com)" in chat.say(f"/redeliver{typed}")


@pytest.mark.parametrize("messages", [[], [{"role": "system", "content": "a"}], [{"content": "a"}]])
def test_bad_messages(chat, messages):
    with pytest.raises(openai.BadRequestError, match="messages"):
        chat.complete(messages)


def test_the_car_agent_gives_a_map_link(car, sender):
    assert "[地図を開く](https://" in Chat(car, user=sender).say("東京タワーに行きたい")
