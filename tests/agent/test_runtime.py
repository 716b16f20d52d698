"""The runtime and the plugin API, on the small model."""

import asyncio
import sys
import threading
from dataclasses import dataclass

import pytest

from annai.agent import Agent, Command, Message, Option, Plugin, Position, Query, Reply, Slot
from annai.errors import InputError, PluginError


@dataclass(frozen=True)
class Log:
    done: tuple[str, ...] = ()


@dataclass(frozen=True)
class BookTable(Command):
    place: str


def logged(request, entry, *commands):
    return Reply(entry, Log((*(request.before or request.state).done, entry)), commands)


def assistant():
    plugin = Plugin("assistant", Log())

    @plugin.task("weather", slots=[Slot("place", "どこの天気？")])
    def weather(request):
        return logged(request, f"weather {request['place']}")

    @plugin.task(
        "book", slots=[Slot("place", "どこで？")], confirm=lambda request: f"{request['place']}ですね？"
    )
    def book(request):
        return logged(request, f"book {request['place']}", BookTable(request["place"]))

    @plugin.task("lights", repeatable=True)
    def lights(request):
        return logged(request, "lights")

    @plugin.task("travel", slots=[Slot("vehicle")])
    def travel(request):
        if request.get("vehicle") is None:
            options = [Option(name, Query("vehicle", name)) for name in ("新幹線", "飛行機")]
            return Reply("新幹線と飛行機のどちら？", options=options)
        return logged(request, f"travel {request['place']} {request['vehicle']}")

    @plugin.task("timer", slots=[Slot("duration", "何分？")])
    async def timer(request):
        await asyncio.sleep(0)
        if request["duration"] > 3600:
            return Reply("1時間までです。何分？", ask="duration")
        return logged(request, f"timer {request['duration']}")

    @plugin.task("play", slots=[Slot("song", "何を？", any_name=True)])
    def play(request):
        return logged(request, f"play {request['song']}")

    return plugin


@pytest.fixture
def chat(model, chat_with):
    return chat_with(Agent(model, [assistant()]))


@pytest.fixture
def greeting(model, chat_with):
    """Starts a conversation in which a second plugin handles greetings with the given function."""

    def start(handler, **options):
        plugin = Plugin("greeter", Log())
        plugin.task("greet", **options)(handler)
        return chat_with(Agent(model, [assistant(), plugin]))

    return start


@pytest.mark.parametrize(
    ("texts", "done"),
    [
        pytest.param(["金沢の天気を教えて"], ["weather 金沢"], id="slot given"),
        pytest.param(["天気を調べて"], [], id="slot missing"),
        pytest.param(["天気を調べて", "えーと、札幌で"], ["weather 札幌"], id="slot answered"),
        pytest.param(["天気を調べて", "ぬぽげらむ", "札幌"], ["weather 札幌"], id="noise, then the answer"),
        pytest.param(["天気を調べて", "電気をつけて", "はい"], ["lights"], id="another task instead"),
        pytest.param(["天気を調べて", "いいえ"], [], id="declined"),
        pytest.param(["天気を調べて", "キャンセル"], [], id="withdrawn"),
        pytest.param(["金沢の天気を教えて", "違う、札幌"], ["weather 札幌"], id="corrected"),
        pytest.param(
            ["金沢の天気を教えて", "違う、札幌", "違う、那覇"], ["weather 那覇"], id="corrected twice"
        ),
        pytest.param(["新宿で予約して"], [], id="unconfirmed"),
        pytest.param(["新宿で予約して", "はい"], ["book 新宿"], id="confirmed"),
        pytest.param(["新宿で予約して", "はい", "はい"], ["book 新宿"], id="confirmed only once"),
        pytest.param(["新宿で予約して", "いいえ", "はい"], [], id="refused"),
        pytest.param(["新宿で予約して", "ぬぽげらむ"], [], id="noise is no yes"),
        pytest.param(["新宿で予約して", "電気をつけて", "はい"], ["lights"], id="a late yes"),
        pytest.param(["新宿で予約して", "新宿で予約して"], ["book 新宿"], id="restated"),
        pytest.param(["新宿で予約して", "大阪で予約して"], [], id="restated with another value"),
        pytest.param(["新宿で予約して", "違う、大阪", "はい"], ["book 大阪"], id="corrected, then confirmed"),
        pytest.param(["予約して", "新宿", "はい"], ["book 新宿"], id="slot, then confirmation"),
        pytest.param(["大阪へ行く", "二番目"], ["travel 大阪 飛行機"], id="chosen by position"),
        pytest.param(["大阪へ行く", "新幹線で"], ["travel 大阪 新幹線"], id="chosen by name"),
        pytest.param(["大阪へ行く", "三番目", "最初の"], ["travel 大阪 新幹線"], id="chosen out of range"),
        pytest.param(["大阪へ行く", "最後の", "一番目"], ["travel 大阪 新幹線"], id="chosen again"),
        pytest.param(["タイマーをかけて", "2時間", "五分"], ["timer 300"], id="async handler asks again"),
        pytest.param(["電気をつけて", "もう少し"], ["lights", "lights"], id="more"),
        pytest.param(["金沢の天気を教えて", "もう少し"], ["weather 金沢"], id="more of a one-off task"),
        pytest.param(["Hey Judeをかけて", "違う、札幌"], ["play 札幌"], id="any name"),
    ],
)
def test_dialogue(chat, texts, done):
    assert chat(*texts).error is None
    assert list(chat.state.done) == done


def test_a_question_is_repeated_once_after_noise(chat):
    assert chat("天気を調べて").replies == ("どこの天気？",)
    assert chat("ぬぽげらむ").replies[0].endswith("どこの天気？")
    assert "どこの天気？" not in chat("ぬぽげらむ").replies[0]


def test_repeating_says_the_reply_without_running_the_task(chat):
    assert chat("電気をつけて", "もう一度言って").replies == ("lights",)
    assert chat.state.done == ("lights",)


def test_a_turn_as_json(chat):
    assert chat("新宿で予約して", "はい").as_json() == {
        "text": "はい",
        "intent": "book",
        "replies": ["book 新宿"],
        "commands": [{"type": "book_table", "place": "新宿"}],
        "state": {"done": ("book 新宿",)},
    }


def test_a_turn_leaves_its_conversation_as_it_was(chat):
    asked = chat("天気を調べて").conversation
    replies = [chat.agent.turn(asked, text).replies for text in ("札幌", "那覇")]
    assert replies == [("weather 札幌",), ("weather 那覇",)]
    assert asked.states["assistant"] == Log()


def test_an_intent_without_a_task_is_unsupported(chat):
    assert "対応していません" in chat("こんにちは").replies[0]


@pytest.mark.parametrize(
    ("text", "reply"),
    [("あ" * 100_000, "長すぎ"), ("\ufffd\x01\ufffd", "読めません")],
    ids=["huge", "binary"],
)
def test_unusable_input_keeps_the_question_open(chat, text, reply):
    turn = chat("天気を調べて", text)
    assert isinstance(turn.error, InputError)
    assert reply in turn.replies[0]
    assert chat("札幌").replies == ("weather 札幌",)


def test_a_handler_is_given_the_position(greeting):
    chat = greeting(lambda request: Reply(str(request.position.lat)))
    assert chat.agent.turn(chat.conversation, Message("こんにちは", Position(35.5, 139.0))).replies == (
        "35.5",
    )


def test_each_plugin_keeps_its_own_state(greeting):
    turn = greeting(lambda request: logged(request, "hello"))("電気をつけて", "こんにちは")
    assert turn.as_json()["state"] == {"done": ("lights",), "greeter": {"done": ("hello",)}}


async def raises_later(request):
    raise ValueError("later")


async def waits_for_ever(request):
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("handler", "timeout", "error"),
    [
        pytest.param(lambda request: 1 / 0, 60, ZeroDivisionError, id="raises"),
        pytest.param(lambda request: 1 / 0, None, ZeroDivisionError, id="raises unguarded"),
        pytest.param(raises_later, 60, ValueError, id="raises async"),
        pytest.param(lambda request: sys.exit(3), 60, RuntimeError, id="exits"),
        pytest.param(lambda request: sys.exit(3), None, RuntimeError, id="exits unguarded"),
        pytest.param(lambda request: threading.Event().wait(5), 0.05, TimeoutError, id="hangs"),
        pytest.param(waits_for_ever, 0.05, TimeoutError, id="hangs async"),
        pytest.param(lambda request: "hello", 60, PluginError, id="no Reply"),
        pytest.param(lambda request: Reply("", Log(["list"])), 60, PluginError, id="mutable state"),
        pytest.param(lambda request: Reply("", Log(("x",)), [{}]), 60, PluginError, id="no Command"),
    ],
)
def test_a_faulty_handler_costs_one_turn(greeting, handler, timeout, error):
    chat = greeting(handler, timeout=timeout)
    before = chat("電気をつけて").conversation
    turn = chat("こんにちは")
    assert isinstance(turn.error, error)
    assert (turn.conversation, turn.commands) == (before, ())
    assert "うまくできませんでした" in turn.replies[0]
    assert chat("もう少し").replies == ("lights",)


def test_a_busy_handler_is_stopped(greeting):
    stopped = threading.Event()

    def spin(request):
        try:
            while True:
                sum(range(100))
        finally:
            stopped.set()

    assert isinstance(greeting(spin, timeout=0.2)("こんにちは").error, TimeoutError)
    assert stopped.wait(60)


@pytest.mark.parametrize(
    ("name", "intent", "message"),
    [
        ("assistant", "greet", "two plugins are called assistant"),
        ("other", "weather", "plugin assistant already handles weather"),
        ("other", "affirm", "the runtime already handles affirm"),
        ("other", "dance", "no utterance leads to dance"),
        ("done", "greet", "state field of that name"),
    ],
)
def test_a_clashing_plugin_is_refused(model, name, intent, message):
    plugin = Plugin(name, Log())
    plugin.task(intent)(lambda request: Reply(""))
    with pytest.raises(PluginError, match=message):
        Agent(model, [assistant(), plugin])


@pytest.mark.parametrize("state", [{}, [], Log([]), "text"])
def test_state_must_be_an_immutable_dataclass(state):
    with pytest.raises(PluginError, match="frozen dataclass"):
        Plugin("notes", state)


@pytest.mark.parametrize(
    ("examples", "message"), [("メモして", "a list"), (["[牛乳をメモ"], "broken markup")]
)
def test_faulty_examples_name_their_task(examples, message):
    with pytest.raises(PluginError, match=f"notes, task note: .*{message}"):
        Plugin("notes", None).task("note", examples=examples)


def test_a_starting_state_needs_its_plugin(chat):
    assert chat.agent.start(assistant=Log(("old",))).states["assistant"].done == ("old",)
    with pytest.raises(PluginError, match="no plugin is called asistant"):
        chat.agent.start(asistant=Log())
