"""Intents that are spelled out, as by a button: `/book{"people": 2}`."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson

from annai.agent.conversation import Json, Message, Trigger
from annai.nlu import Entity, Intent, Understanding
from annai.nlu.normalize import normalize
from annai.nlu.preprocess import Utterance

RESTARTS = ("restart", "session_start")
MAX_NESTING = 32

_PAYLOAD = re.compile(r"/([^{@]+)(?:@([0-9.]+))?(\{.+\})?")
_NO_WORDS = Utterance("", normalize(""), "", ())


class Payload(NamedTuple):
    text: str
    intent: str
    confidence: float
    entities: Sequence[Json]

    def understanding(self) -> Understanding:
        intent = Intent(self.intent, self.confidence)
        entities = tuple(
            Entity(each["entity"], each.get("start", 0), each.get("end", 0), each["value"])
            for each in self.entities
            if isinstance(each["value"], str | int | float)
        )
        return Understanding(self.text, intent, (intent,), entities, False, _NO_WORDS)

    def as_json(self) -> Json:
        intent = {"name": self.intent, "confidence": self.confidence}
        return {
            "text": self.text,
            "intent": intent,
            "entities": list(self.entities),
            "intent_ranking": [intent],
        }


def payload_of(message: Message, knows: Callable[[str], bool]) -> Payload | None:
    """The message's trigger, or its text if that names a known intent. Broken JSON gives no entities."""
    if trigger := message.trigger:
        return Payload(payload_text(trigger), trigger.intent, 1.0, trigger.entities)
    text = message.text.strip()
    found = _PAYLOAD.match(text)
    if not (found and knows(found[1].strip())):
        return None
    confidence, values = 1.0, {}
    with suppress(ValueError):
        confidence = min(float(found[2] or 1), 1.0)
    with suppress(ValueError):
        values = orjson.loads(found[3] or "{}")
    start, end = found.span(3)
    entities = [
        {"entity": name, "value": value, "start": start, "end": end, "extractor": "RegexMessageHandler"}
        for name, listed in (values.items() if is_shallow(values) else ())
        for value in (listed if isinstance(listed, list) else [listed])
    ]
    return Payload(text, found[1].strip(), confidence, entities)


def payload_text(trigger: Trigger) -> str:
    values: dict[str, list[object]] = {}
    for each in trigger.entities:
        values.setdefault(str(each.get("entity")), []).append(each.get("value"))
    return f"/{trigger.intent}{json.dumps(values, ensure_ascii=False) if values else ''}"


def entity_list(entities: Json | list[Json] | None) -> list[Json]:
    """Rasa takes entities as a list, or as values under their names."""
    if isinstance(entities, dict):
        return [{"entity": name, "value": value} for name, value in entities.items()]
    return entities or []


def is_shallow(value: object, depth: int = MAX_NESTING) -> bool:
    if not isinstance(value, dict | list):
        return True
    parts = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(is_shallow(part, depth - 1) for part in parts)
