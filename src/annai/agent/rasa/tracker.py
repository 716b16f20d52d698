"""A Rasa conversation's state. It holds a window of recent actions, so its size does not grow."""

import logging
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from annai.agent.conversation import Json
from annai.agent.rasa import names
from annai.agent.rasa.domain import Domain

_log = logging.getLogger(__name__)
_NO_MESSAGE: Json = {"intent": {}, "entities": [], "text": None, "message_id": None, "metadata": {}}
_ABSENT = object()
_PLAIN_FIELDS = (
    "is_new",
    "previous",
    "slots",
    "message",
    "trigger_message",
    "intents",
    "followup",
    "paused",
    "heard_at",
    "channel",
)


class Loop(NamedTuple):
    name: str
    """Empty where a rule or story says that no form may be active."""
    rejected: bool = False
    interrupted: bool = False
    on_track: bool = False
    """Whether the form has taken each message since it last ran."""


class Heard(NamedTuple):
    text: str | None = None
    intent: str | None = None
    entities: tuple[Json, ...] = ()


class Situation(NamedTuple):
    """What the next action is chosen from. A form's questions and answers leave only their slots in it."""

    previous: str | None
    """The last action; None at the start of a session."""
    heard: Heard
    slots: Json
    """Those that have been set. Replaced, never changed."""
    loop: Loop | None


class Moment(NamedTuple):
    situation: Situation
    action: str
    hidden: bool
    """Whether only a rule accounts for the action, so that stories look past it."""
    answered: bool = False
    """Whether a message followed."""


class Tracker:
    """Changed only by the turn that copied it."""

    moments: list[Moment]
    previous: str | None
    slots: Json
    loop: Loop | None
    followup: str | None
    intents: list[str | None]
    """Of the last three messages, since any was taken back."""

    def __init__(self, domain: Domain, stamp: Json | None = None) -> None:
        self.domain = domain
        self.stamp = stamp or {}
        """The metadata that every event gets."""
        self.events: list[Json] = []
        """This turn's."""
        self.is_new = True
        self.heard_at: float | None = None
        self.channel: str | None = None
        self._reset()

    def copy(self, *events: Json) -> "Tracker":
        """A copy on which these have also happened."""
        twin = object.__new__(Tracker)
        twin.__dict__ = vars(self) | {"events": self.events.copy(), "moments": self.moments.copy()}
        twin.log(events)
        return twin

    @property
    def situation(self) -> Situation:
        return Situation(self.previous, self.heard, self.slots, self.loop)

    @property
    def loop_name(self) -> str | None:
        return (self.loop and self.loop.name) or None

    @property
    def intent(self) -> str | None:
        name: str | None = self.message["intent"].get("name")
        return name

    def get(self, slot: str) -> Any:
        return self.slots.get(slot, self.domain.initial_values.get(slot))

    def slot_values(self) -> Json:
        return {name: self.slots.get(name, value) for name, value in self.domain.initial_values.items()}

    def log(self, events: Iterable[Json]) -> None:
        for event in events:
            metadata = event.get("metadata")
            stamped = event | {
                "timestamp": event.get("timestamp") or time.time(),
                "metadata": metadata | self.stamp if metadata else self.stamp,
            }
            self.events.append(stamped)
            self.apply(stamped)

    def apply(self, event: Json) -> None:
        match event["event"]:
            case "action":
                self._act(event["name"], bool(event.get("hide_rule_turn")))
            case "user":
                self._hear(event)
            case "slot":
                self._set(event["name"], event.get("value"))
            case "active_loop" | "action_execution_rejected" | "loop_interrupted":
                self._change_loop(event)
            case "followup":
                self.followup = event["name"]
            case "pause" | "resume":
                self.paused = event["event"] == "pause"
            case "reset_slots":
                self.slots = {}
            case "rewind" | "undo":
                self._go_back(to_message=event["event"] == "rewind")
            case "restart" | "session_started":
                self._reset()
                self.followup = names.SESSION_START if event["event"] == "restart" else names.LISTEN

    def forget(self, recent: int, visible: int) -> None:
        """Keep the last `recent` moments, and enough before them for stories to see `visible`."""
        if len(self.moments) > recent:
            older, kept = self.moments[:-recent], self.moments[-recent:]
            wanted = visible - sum(not moment.hidden for moment in kept)
            self.moments = (
                [each for each in older if not each.hidden][-wanted:] + kept if wanted > 0 else kept
            )

    def as_json(self, sender: str, events: list[Json] | None) -> Json:
        """In the shape of Rasa's tracker."""
        loop = self.loop and {
            "name": self.loop.name,
            "is_interrupted": self.loop.interrupted,
            "rejected": self.loop.rejected,
            "trigger_message": self.trigger_message,
        }
        return {
            "sender_id": sender,
            "slots": self.slot_values(),
            "latest_message": self.message,
            "latest_event_time": self.events[-1]["timestamp"] if self.events else None,
            "followup_action": self.followup,
            "paused": self.paused,
            "events": events,
            "latest_input_channel": self.channel,
            "active_loop": loop or {},
            "latest_action": {"action_name": self.previous} if self.previous else {},
            "latest_action_name": self.previous,
        }

    def dump(self) -> Json:
        """Each moment's slots are written as their difference from the next's, since values can be large."""
        moments, later = [], self.slots
        for (previous, heard, slots, loop), *outcome in reversed(self.moments):
            changed = (
                [name for name in slots if slots[name] is not later.get(name, _ABSENT)]
                if slots is not later
                else []
            )
            difference = [{name: slots[name] for name in changed}, list(later.keys() - slots.keys())]
            moments.append([previous, [*heard], difference, loop and [*loop], *outcome])
            later = slots
        return {name: getattr(self, name) for name in _PLAIN_FIELDS} | {
            "heard": [*self.heard],
            "loop": self.loop and [*self.loop],
            "moments": moments,
        }

    def load(self, saved: Json) -> None:
        vars(self).update({name: saved[name] for name in _PLAIN_FIELDS})
        self.heard, self.loop = Heard(*saved["heard"]), saved["loop"] and Loop(*saved["loop"])
        slots = self.slots
        for previous, heard, (changed, unset), loop, *outcome in saved["moments"]:
            if changed or unset:
                slots = {name: value for name, value in slots.items() if name not in unset} | changed
            self.moments.append(
                Moment(Situation(previous, Heard(*heard), slots, loop and Loop(*loop)), *outcome)
            )
        self.moments.reverse()
        if self.loop and self.loop.name not in self.domain.action_names:  # the form has since been removed
            self.loop, self.slots = None, self.slots | {names.REQUESTED_SLOT: None}

    def _reset(self) -> None:
        self.moments, self.intents, self.slots = [], [], {}
        self.previous = self.loop = self.followup = None
        self.heard = Heard()
        self.message = self.trigger_message = _NO_MESSAGE
        self.paused = False

    def _set(self, slot: str, value: Any) -> None:
        if slot in self.domain.slots:
            self.slots = self.slots | {slot: value}
        else:
            _log.warning("the slot %s is not in the domain, and was not set", slot)

    def _act(self, name: str, hidden: bool) -> None:
        loop, moments = self.loop, self.moments
        if loop and loop.name == name and loop.on_track and any(each.action == name for each in moments):
            while moments[-1].action != name:
                moments.pop()
            self.heard = moments[-1].situation.heard
        else:
            if moments and (self.followup or self.previous == self.loop_name):
                hidden = moments[-1].hidden
            moments.append(Moment(self.situation, name, hidden))
        if loop and loop.name == name:
            self.loop = Loop(name, on_track=True)
        elif loop:
            self.loop = Loop(loop.name, loop.rejected, False, loop.on_track and self.previous != names.LISTEN)
        self.previous, self.followup, self.is_new = name, None, False

    def _hear(self, event: Json) -> None:
        parsed = event.get("parse_data") or {}
        self.message = {"text": event.get("text")} | parsed
        self.message |= {"intent": parsed.get("intent") or {}, "entities": parsed.get("entities") or []}
        entities = tuple(
            {name: each[name] for name in ("entity", "value", "role", "group") if name in each}
            for each in self.message["entities"]
        )
        self.heard = Heard(self.message["text"], self.intent, entities)
        self.intents = [*self.intents[-2:], self.intent]
        self.heard_at, self.channel, self.followup = event.get("timestamp"), event.get("input_channel"), None
        if self.moments:
            self.moments[-1] = self.moments[-1]._replace(answered=True)

    def _change_loop(self, event: Json) -> None:
        name = event.get("name")
        if event["event"] == "active_loop":
            self.loop = None if name is None else Loop(name, on_track=self.previous == name)
            self.trigger_message = _NO_MESSAGE if name is None else self.message
        elif self.loop and event["event"] == "loop_interrupted":
            self.loop = self.loop._replace(interrupted=bool(event.get("is_interrupted")))
        elif self.loop and self.loop.name == name:
            self.loop = self.loop._replace(rejected=True, on_track=False)

    def _go_back(self, *, to_message: bool) -> None:
        """To before the last action, or before the one that the last message followed."""
        while self.moments:
            moment = self.moments.pop()
            self.previous, self.heard, self.slots, self.loop = moment.situation
            if moment.answered or not to_message:
                break
        text, intent, entities = self.heard
        named = {"name": intent, "confidence": 1.0} if intent else {}
        self.message = _NO_MESSAGE | {"text": text, "intent": named, "entities": list(entities)}
        self.intents = []
        self.followup = None if self.previous else names.LISTEN
