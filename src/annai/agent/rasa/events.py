"""Rasa's events, as the dictionaries that its actions and its API exchange."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, cast

from annai.agent.conversation import Bubble, Json, Reminder, Trigger
from annai.agent.payloads import entity_list
from annai.errors import InputError

BOT_FIELDS = ("elements", "quick_replies", "buttons", "attachment", "image", "custom")
_NAMED = ("slot", "action", "followup", "action_execution_rejected")
_KINDS = (
    *_NAMED,
    *("user", "bot", "agent", "active_loop", "loop_interrupted", "user_featurization", "entities", "export"),
    *("restart", "session_started", "reset_slots", "rewind", "undo", "pause", "resume"),
    *("reminder", "cancel_reminder"),
)


def action(
    name: str, policy: str | None = None, confidence: float | None = None, hidden: bool = False
) -> Json:
    return {
        "event": "action",
        "name": name,
        "policy": policy,
        "confidence": confidence,
        "action_text": None,
        "hide_rule_turn": hidden,
    }


def slot(name: str, value: Any) -> Json:
    return {"event": "slot", "name": name, "value": value}


def active_loop(name: str | None) -> Json:
    return {"event": "active_loop", "name": name}


def user(parsed: Json, channel: str | None) -> Json:
    """`parsed` also holds the message's id and metadata."""
    return {
        "event": "user",
        "metadata": parsed["metadata"],
        "text": parsed["text"],
        "parse_data": parsed,
        "input_channel": channel,
        "message_id": parsed["message_id"],
    }


def bot(message: Json) -> Json:
    """What a message holds besides its content is metadata."""
    data = {name: message.get(name) for name in BOT_FIELDS}
    data["attachment"] = data["attachment"] or data["image"]
    metadata = {name: value for name, value in message.items() if name not in data and name != "text"}
    return {"event": "bot", "metadata": metadata, "text": message.get("text"), "data": data}


def bubble_of(event: Json) -> Bubble:
    data = event.get("data") or {}
    fields = {
        "text": None if event.get("text") is None else str(event["text"]),
        "buttons": data.get("quick_replies") or data.get("buttons"),
        "custom": data.get("custom"),
        "image": data.get("image"),
        "attachment": data.get("attachment") != data.get("image") and data.get("attachment"),
        "elements": data.get("elements"),
    }
    return cast(Bubble, {name: value for name, value in fields.items() if value})


def reminder_of(event: Json) -> Reminder:
    """A time with no zone is in this computer's."""
    return Reminder(
        datetime.fromisoformat(event["date_time"]).timestamp(),
        Trigger(str(event["intent"]), entity_list(event.get("entities"))),
        event.get("name") or "",
        event.get("kill_on_user_msg", True),
    )


def cancels(event: Json, reminder: Reminder) -> bool:
    """Whether a cancel_reminder event means this one. What it leaves blank matches any."""
    return (
        event.get("name") in (None, "", reminder.name)
        and event.get("intent") in (None, "", reminder.trigger.intent)
        and entity_list(event.get("entities")) in ([], reminder.trigger.entities)
    )


def checked(events: object) -> list[Json]:
    """Events from an action or a client, fit to apply."""
    if not _is_list_of_objects(events):
        raise InputError("events must be a list of objects")
    assert isinstance(events, list)
    for event in events:
        kind = event.get("event")
        if kind not in _KINDS:
            raise InputError(f"the event type {kind!r} is unknown")
        if not _is_well_formed(event):
            raise InputError(f"a {kind} event lacks a field, or has one of the wrong type")
    return events


def since_last(kinds: tuple[str, ...], events: list[Json]) -> list[Json]:
    """Those after the last event of one of these kinds."""
    start = next((index + 1 for index in reversed(range(len(events))) if events[index]["event"] in kinds), 0)
    return events[start:]


def applied(events: Iterable[Json]) -> list[Json]:
    """The session's events, without those that were taken back."""
    kept: list[Json] = []
    for event in since_last(("restart", "session_started"), list(events)):
        undone = {"undo": ["action"], "rewind": ["user", "action"]}.get(event["event"], [])
        for kind in undone:
            while kept and kept.pop()["event"] != kind:
                pass
        kept += [] if undone else [event]
    return kept


def _is_well_formed(event: Json) -> bool:
    kind, parsed, data = event["event"], event.get("parse_data") or {}, event.get("data") or {}
    if not (
        isinstance(event.get("metadata") or {}, dict) and isinstance(event.get("timestamp") or 0, int | float)
    ):
        return False
    if kind == "reminder":
        try:
            return _is_list_of_objects(reminder_of(event).trigger.entities)
        except (KeyError, TypeError, ValueError, OverflowError):
            return False
    if kind == "user":
        return (
            isinstance(parsed, dict)
            and isinstance(intent := parsed.get("intent") or {}, dict)
            and isinstance(intent.get("name") or "", str)
            and _is_list_of_objects(parsed.get("entities") or [])
        )
    if kind == "bot":
        lists = ("buttons", "quick_replies", "elements")
        return isinstance(data, dict) and all(_is_list_of_objects(data.get(name) or []) for name in lists)
    return isinstance(event.get("name"), str if kind in _NAMED else str | None)


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)
