"""The domain's responses, chosen and filled in."""

import logging
import random
import re
from typing import Any

from annai.agent.conversation import Json
from annai.agent.rasa import events
from annai.agent.rasa.domain import Variation
from annai.agent.rasa.tracker import Tracker

_log = logging.getLogger(__name__)
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^\n{}]+)\}")
_CONTENT = ("text", *events.BOT_FIELDS)


def response(name: str, tracker: Tracker, channel: str, values: Json | None = None) -> Json | None:
    """One of the variations that fit best, with the slots and these values filled in."""
    slots = tracker.slot_values()
    ranked = [
        ((variation.channel is not None, bool(variation.condition)), variation)
        for variation in tracker.domain.responses.get(name, ())
        if variation.channel in (None, channel) and _holds(variation, slots)
    ]
    if not ranked:
        return None
    best = max(rank for rank, _ in ranked)
    chosen = random.choice([variation for rank, variation in ranked if rank == best])
    known = slots | values if values else slots
    message = {key: _filled(content, known) for key in _CONTENT if (content := getattr(chosen, key))}
    return message | ({"metadata": chosen.metadata} if chosen.metadata else {}) | {"utter_action": name}


def dispatched(messages: list[Json], tracker: Tracker, channel: str) -> list[Json]:
    """The bot events for what an action handed to its dispatcher."""
    uttered = []
    for message in messages:
        fields = {key: value for key, value in message.items() if key not in ("response", "buttons")}
        draft = response(name, tracker, channel, fields) if (name := message.get("response")) else {}
        if draft is None:
            _log.warning("an action asked for the response %s, which the domain does not have", name)
            continue
        if buttons := message.get("buttons"):
            draft["buttons"] = draft.get("buttons", []) + buttons
        uttered.append(events.bot(draft | {key: value for key, value in fields.items() if value}))
    return uttered


def _holds(variation: Variation, slots: Json) -> bool:
    return all(_folded(slots.get(each.name)) == _folded(each.value) for each in variation.condition)


def _folded(value: object) -> object:
    return value.casefold() if isinstance(value, str) else value


def _filled(content: Any, values: Json) -> Any:
    """A text that names anything unknown stays as it is. What is filled in is never read again."""
    if isinstance(content, dict):
        return {key: _filled(part, values) for key, part in content.items()}
    if isinstance(content, list):
        return [_filled(part, values) for part in content]
    if not isinstance(content, str):
        return content
    try:
        return _PLACEHOLDER.sub(lambda found: str(values[found[1]]) if found[1] else found[0][0], content)
    except KeyError:
        return content
