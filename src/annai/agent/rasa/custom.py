"""What running a project's own actions takes, wherever they run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from annai.agent.conversation import Json
from annai.agent.rasa import events, names
from annai.agent.rasa.tracker import Tracker

TIMEOUT_S = 60.0
TURNS_SHOWN = 50
"""How far back `tracker.events` goes."""


class Rejection(Exception):  # noqa: N818 - it is no error
    """An action has refused to run, so another gets its turn."""


@dataclass
class ActionCall:
    name: str
    sender: str
    tracker: Tracker
    past: Iterable[Sequence[Json]]
    blocking: bool

    def session_events(self) -> list[Json]:
        """Reading the earlier ones can block."""
        everything = [event for turn in self.past for event in turn] + self.tracker.events
        starts = [index for index, event in enumerate(everything) if event.get("name") == names.SESSION_START]
        return everything[starts[-1] :] if starts else everything


class CustomActions(Protocol):
    async def run(self, call: ActionCall) -> Json:
        """The action's `events` and `responses`, as an action server gives them."""


class NoActions:
    """Calls nothing. A form takes every value as valid."""

    async def run(self, call: ActionCall) -> Json:
        if call.name == names.SESSION_START:
            return {"events": session_start(call.tracker)}
        return {}


def session_start(tracker: Tracker) -> list[Json]:
    carried = tracker.slots if tracker.domain.sessions.carry_over_slots_to_new_session else {}
    slots = [events.slot(name, value) for name, value in carried.items()]
    return [{"event": "session_started"}, *slots, events.action(names.LISTEN)]
