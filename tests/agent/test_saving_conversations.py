"""A conversation with plugins, through JSON and back."""

import asyncio
import time
from dataclasses import dataclass
from datetime import date

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annai.agent import Agent, Plugin, Reply
from annai.agent.saving import check_saveable
from annai.errors import PluginError

TEXTS = [
    "府中に行きたい",
    "二番目",
    "横浜に行きたい",
    "違う、新横浜",
    "案内をやめて",
    "はい",
    "縮尺を変えて",
    "500メートル",
]
TEXTS += ["近くのコンビニ", "もう少し", "大きくして", "家に帰る", "ぬぽげらむ", '/set_scale{"scale": 50}']


def through_json(agent, conversation, into=None):
    return (into or agent).restore(orjson.loads(orjson.dumps(agent.dump(conversation))))


@settings(max_examples=60)
@given(st.lists(st.sampled_from(TEXTS), max_size=8))
def test_the_car_agents_conversation_comes_back_equal(agent, texts):
    conversation = agent.start()
    for text in texts:
        conversation = agent.turn(conversation, text).conversation
        assert through_json(agent, conversation) == conversation


@dataclass(frozen=True)
class Before:
    days: tuple[date, ...] = ()
    count: str = ""
    dropped: int = 0


@dataclass(frozen=True)
class After:
    days: tuple[date, ...] = ()
    count: int = 1
    added: str = "new"


def test_a_state_whose_class_has_changed_keeps_what_still_fits(model):
    old, new = (Agent(model, [Plugin("diary", state)]) for state in (Before(), After()))
    conversation = old.start(diary=Before((date(2027, 1, 1),), "many", 2))
    assert through_json(old, conversation, new).states["diary"] == After((date(2027, 1, 1),))


def test_a_state_that_would_come_back_changed_is_refused():
    @dataclass(frozen=True)
    class Vague:
        items: tuple

    with pytest.raises(PluginError, match="annotate"):
        check_saveable(Vague((date(2027, 1, 1),)))


@pytest.mark.parametrize("timeout", [5, None])
def test_respond_lets_the_event_loop_go_on(model, timeout):
    plugin, order = Plugin("slow", None), []

    @plugin.task("greet", timeout=timeout)
    def greet(request):
        time.sleep(0.2)
        order.append("handler")
        return Reply("やあ")

    async def both(agent):
        asyncio.get_running_loop().call_later(0.02, order.append, "loop")
        return await agent.respond(agent.start(), "こんにちは")

    assert asyncio.run(both(Agent(model, [plugin]))).replies == ("やあ",)
    assert order == ["loop", "handler"]
