"""Rasa's trackers, and the events that `rasa export` and event brokers write one to a line."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from annai.agent.conversation import Trigger
from annai.agent.payloads import payload_text
from annai.agent.replay.rows import Logged, Row
from annai.agent.replay.times import seconds_of
from annai.errors import InputError

_RESTARTS = ("session_started", "restart")
_PAYLOAD = re.compile(r"/[\w/.-]+(?:@[\d.]+)?\s*(?:\{.*\})?\s*", re.DOTALL)


def is_rasa(record: Mapping[str, Any]) -> bool:
    return "tracker" in record or ("sender_id" in record and ("event" in record or "events" in record))


def rasa_rows(line: int, record: Mapping[str, Any], on_unspoken: Callable[[int], None]) -> Iterator[Row]:
    """The user's messages. Button payloads and triggered intents go to `on_unspoken`: nobody said them."""
    record = _part(record, "tracker") or record
    events = [record] if "event" in record else record.get("events")
    if not isinstance(events, list) or not all(isinstance(event, dict) for event in events):
        raise InputError("the tracker has no list of events; fetch it with include_events=ALL")
    sender = str(record.get("sender_id") or f"line {line}")
    for event in events:
        kind, text = event.get("event"), event.get("text")
        if kind in _RESTARTS:
            yield Row(line, "", sender, seconds_of(event.get("timestamp")), is_restart=True)
        elif kind == "user":
            metadata = _part(event, "metadata")
            if not isinstance(text, str) or metadata.get("is_external") or _PAYLOAD.fullmatch(text):
                on_unspoken(line)
                if payload := _payload(event):
                    yield Row(line, payload, sender, seconds_of(event.get("timestamp")), is_unspoken=True)
                continue
            intent = _part(_part(event, "parse_data"), "intent")
            result = {"intent": intent.get("name"), "confidence": intent.get("confidence")}
            logged = Logged(str(metadata.get("model_id", "")), result) if intent.get("name") else None
            yield Row(line, text, sender, seconds_of(event.get("timestamp")), logged=logged)


def _payload(event: Mapping[str, Any]) -> str:
    parsed = _part(event, "parse_data")
    if not _part(event, "metadata").get("is_external"):
        return str(event.get("text") or "")
    listed = parsed.get("entities")
    entities = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    return payload_text(Trigger(str(_part(parsed, "intent").get("name")), entities))


def _part(record: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    part = record.get(name)
    return part if isinstance(part, dict) else {}
