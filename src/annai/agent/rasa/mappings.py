"""Filling slots from a message, by the domain's slot mappings."""

from typing import TYPE_CHECKING, Any

from annai.agent.conversation import Json
from annai.agent.rasa import events, names
from annai.agent.rasa.domain import Mapping
from annai.agent.rasa.tracker import Tracker

if TYPE_CHECKING:
    from annai.agent.rasa.session import Session


async def extract_slots(session: "Session", tracker: Tracker) -> list[Json]:
    """Each slot takes the first of its mappings that gives a value."""
    found: list[Json] = []
    called: set[str] = set()
    for name, slot in tracker.domain.slots.items():
        for mapping in slot.mappings:
            values = _values(mapping, tracker)
            if not (values or mapping.action) or not _applies(mapping, name, tracker):
                continue
            if values and (value := values if slot.type == "list" else values[-1]) is not None:
                found.append(events.slot(name, value))
                break
            if values and tracker.get(name) is not None:
                found.append(events.slot(name, None))
                break
            if mapping.action and mapping.action not in called:
                called.add(mapping.action)
                found += await session.advice(mapping.action, tracker)
    if names.VALIDATE_MAPPINGS not in tracker.domain.actions:
        return found
    candidates = [event for event in found if event["event"] == "slot"]
    return overriding(await session.advice(names.VALIDATE_MAPPINGS, tracker.copy(*candidates)), found)


def overriding(validated: list[Json], candidates: list[Json]) -> list[Json]:
    """A validator's events, and the candidates that it says nothing about."""
    settled = {event["name"] for event in validated if event["event"] == "slot"}
    return validated + [event for event in candidates if event.get("name") not in settled]


def _values(mapping: Mapping, tracker: Tracker) -> list[Any]:
    match mapping.type:
        case "from_entity" if mapping.entity in tracker.domain.entities:
            wanted = (mapping.entity, mapping.role, mapping.group)
            return [
                each.get("value")
                for each in tracker.message["entities"]
                if (each.get("entity"), each.get("role"), each.get("group")) == wanted
            ]
        case "from_text":
            return [tracker.message["text"]]
        case "from_intent":
            return [mapping.value]
        case "from_trigger_intent" if tracker.loop_name:
            loops = [condition.active_loop for condition in mapping.conditions]
            return [mapping.value] if not loops or tracker.loop_name in loops else []
    return []


def _applies(mapping: Mapping, slot: str, tracker: Tracker) -> bool:
    loop, requested = tracker.loop_name, tracker.get(names.REQUESTED_SLOT)
    form = tracker.domain.forms.get(loop or "")
    conditions = [condition for condition in mapping.conditions if condition.active_loop == loop]
    ignored = form.ignored_intents if form and (conditions or not mapping.conditions) else []
    if tracker.intent not in mapping.intent and (
        mapping.intent or tracker.intent in mapping.not_intent + ignored
    ):
        return False
    is_asked = any(not loop or condition.requested_slot in (None, requested) for condition in conditions)
    if tracker.loop and tracker.loop.rejected and requested == slot:
        is_asked = False  # the latest question was a story's
    if mapping.conditions and mapping.type != "from_trigger_intent" and not is_asked:
        return False
    if form and mapping.type == "from_entity" and slot != requested and slot in form.required_slots:
        # An entity that could fill two of the form's slots fills only the one that was asked for.
        return sum(tracker.domain.slots[name].mappings.count(mapping) for name in form.required_slots) == 1
    return True
