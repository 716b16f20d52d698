"""Forms: validating what was said, and asking for the next slot."""

from typing import TYPE_CHECKING

from annai.agent.conversation import Json
from annai.agent.rasa import events, names
from annai.agent.rasa.custom import Rejection
from annai.agent.rasa.mappings import overriding
from annai.agent.rasa.tracker import Tracker

if TYPE_CHECKING:
    from annai.agent.rasa.session import Session


class FormRun:
    """Calls the validator exactly when Rasa does, since validators rely on it."""

    def __init__(self, session: "Session", name: str, tracker: Tracker) -> None:
        self._session, self._name, self._tracker = session, name, tracker
        self._required = tracker.domain.forms[name].required_slots

    async def run(self) -> list[Json]:
        happened = [] if self._tracker.loop_name == self._name else await self._activate()
        if not _is_done(happened) and all(event["event"] == "active_loop" for event in happened):
            happened += await self._take_answer()
        if not _is_refused(happened):
            happened += (
                [events.slot(names.REQUESTED_SLOT, None)] if _is_done(happened) else await self._ask(happened)
            )
        return [*happened, events.active_loop(None)] if _is_done(happened) else happened

    async def _activate(self) -> list[Json]:
        activation = events.active_loop(self._name)
        tracker = self._tracker.copy(activation)
        extracted = await self._session.run(names.EXTRACT_SLOTS, tracker)
        tracker.log(extracted)
        filled = {slot: tracker.get(slot) for slot in self._required if tracker.get(slot) is not None}
        candidates = [event for event in extracted if event["event"] == "slot"]
        return [activation, *overriding(await self._validate(filled, tracker), candidates)]

    async def _take_answer(self) -> list[Json]:
        tracker, requested = self._tracker, self._requested(self._tracker)
        if tracker.loop and (tracker.previous != names.LISTEN or tracker.loop.interrupted):
            return await self._validate({}, tracker)
        given = {
            event["name"]: event.get("value")
            for event in events.since_last(("user", "restart"), tracker.events)
            if event["event"] == "slot" and event["name"] in (*self._required, requested)
        }
        validated = await self._validate(given, tracker)
        has_set = any(
            event["event"] == "slot" and event["name"] != names.REQUESTED_SLOT for event in validated
        )
        if requested and not (given or has_set or _is_refused(validated)):
            raise Rejection
        return validated

    async def _validate(self, values: Json, tracker: Tracker) -> list[Json]:
        validator = f"validate_{self._name}"
        if validator not in tracker.domain.actions:
            return []
        candidates = [events.slot(name, value) for name, value in values.items()]
        return await self._session.call(validator, self._running(tracker, candidates))

    async def _ask(self, happened: list[Json]) -> list[Json]:
        tracker = self._running(self._tracker, happened)
        chosen = next(iter(_requests(happened)), None)
        slot = chosen or next((slot for slot in self._required if tracker.get(slot) is None), None)
        request = [] if chosen else [events.slot(names.REQUESTED_SLOT, slot)]
        known = tracker.domain.action_names
        action = slot and next(
            (name for name in names.asking_actions(self._name, slot) if name in known), None
        )
        return request + await self._session.run(action, tracker) if action else request

    def _running(self, tracker: Tracker, happened: list[Json]) -> Tracker:
        """The tracker as the form's own actions see it."""
        request = events.slot(names.REQUESTED_SLOT, self._requested(tracker))
        return tracker.copy(request, events.action(self._name), *happened)

    def _requested(self, tracker: Tracker) -> str | None:
        requested: str | None = tracker.get(names.REQUESTED_SLOT)
        return requested if tracker.loop_name == self._name else None


def _requests(happened: list[Json]) -> list[str | None]:
    return [
        each.get("value")
        for each in happened
        if each["event"] == "slot" and each["name"] == names.REQUESTED_SLOT
    ]


def _is_refused(happened: list[Json]) -> bool:
    return any(event["event"] == "action_execution_rejected" for event in happened)


def _is_done(happened: list[Json]) -> bool:
    loops = [event.get("name") for event in happened if event["event"] == "active_loop"]
    return [None] in (_requests(happened)[-1:], loops[-1:]) and not _is_refused(happened)
