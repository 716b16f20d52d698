"""A conversation with plugins, as JSON data and back. Plugins' states are read by their annotations."""

import logging
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import orjson
from pydantic import PydanticUserError, TypeAdapter, ValidationError

from annai.agent.conversation import (
    Call,
    Candidate,
    Choice,
    Confirmation,
    Conversation,
    Json,
    Question,
    SlotQuestion,
)
from annai.agent.plugin import Query, Slot, Task
from annai.errors import PluginError

_log = logging.getLogger(__name__)
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def dump(conversation: Conversation) -> Json:
    return {
        "states": {name: _dump_state(state) for name, state in conversation.states.items()},
        "question": _dump_question(conversation.question),
        "asked_again": conversation.asked_again,
        "offer": _dump_question(conversation.offer),
        "last_call": conversation.last_call and _dump_call(conversation.last_call),
        "last_reply": conversation.last_reply,
        "before_last_call": _dump_state(conversation.before_last_call),
    }


def restore(saved: Json, start: Conversation, tasks: Mapping[str, Task[Any]]) -> Conversation:
    """A question about a task that is gone is dropped."""
    states = saved.get("states", {})
    last_call = _call(saved.get("last_call"), tasks)
    offer = _question(saved.get("offer"), tasks)
    before = last_call and saved["before_last_call"]
    return Conversation(
        {name: _state(name, states.get(name), default) for name, default in start.states.items()},
        _question(saved.get("question"), tasks),
        saved.get("asked_again", False),
        offer if isinstance(offer, Choice) else None,
        last_call,
        saved.get("last_reply", ""),
        _state(plugin := tasks[last_call.intent].plugin, before, start.states[plugin]) if last_call else None,
    )


def check_saveable(state: object) -> None:
    """Raise unless the state would come back as it is."""
    try:
        same = state is None or _adapter(type(state)).validate_json(orjson.dumps(_dump_state(state))) == state
    except (PydanticUserError, ValueError, TypeError):
        same = False
    if not same:
        raise PluginError(
            f"{type(state).__name__} cannot be stored as it is; annotate each field with its exact type, "
            "as in tuple[Item, ...]"
        )


def _dump_state(state: object) -> Any:
    return None if state is None else _adapter(type(state)).dump_python(state, mode="json", warnings=False)


def _state(plugin: str, saved: Json | None, default: object) -> object:
    """A field that is new, or whose type has changed, takes the starting state's value."""
    if default is None or saved is None:
        return default
    adapter, starting = _adapter(type(default)), _dump_state(default)
    try:
        return adapter.validate_json(orjson.dumps(starting | saved))
    except ValidationError as error:
        changed = {str(each["loc"][0]) for each in error.errors() if each["loc"]} or saved.keys()
        _log.warning("plugin %s: the stored %s no longer fits, and starts afresh", plugin, ", ".join(changed))
        kept = {name: value for name, value in saved.items() if name not in changed}
        return adapter.validate_json(orjson.dumps(starting | kept))


def _dump_call(call: Call) -> Json:
    return call._asdict() | {"queries": [list(query) for query in call.queries]}


def _call(saved: Json | None, tasks: Mapping[str, Task[Any]]) -> Call | None:
    if not saved or saved["intent"] not in tasks:
        return None
    return Call(**saved)._replace(queries=tuple(Query(*query) for query in saved["queries"]))


def _dump_question(question: Question | None) -> Json | None:
    match question:
        case SlotQuestion(text, call, slot):
            return {"text": text, "call": _dump_call(call), "slot": vars(slot)}
        case Confirmation(text, call):
            return {"text": text, "call": _dump_call(call)}
        case Choice(text, candidates, about):
            listed = [each._asdict() | {"call": _dump_call(each.call)} for each in candidates]
            return {"text": text, "candidates": listed, "about": about}
    return None


def _question(saved: Json | None, tasks: Mapping[str, Task[Any]]) -> Question | None:
    if saved is None:
        return None
    if "candidates" in saved:
        candidates = tuple(
            Candidate(call, each["label"], tuple(each["aliases"]))
            for each in saved["candidates"]
            if (call := _call(each["call"], tasks))
        )
        is_whole = len(candidates) == len(saved["candidates"])
        return Choice(saved["text"], candidates, saved["about"]) if is_whole else None
    if (call := _call(saved["call"], tasks)) is None:
        return None
    if slot := saved.get("slot"):
        return SlotQuestion(saved["text"], call, Slot(**slot | {"alternatives": tuple(slot["alternatives"])}))
    return Confirmation(saved["text"], call)
