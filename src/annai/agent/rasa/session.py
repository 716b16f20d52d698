"""One turn of a Rasa project: running actions until it is time to listen."""

import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from annai.agent.conversation import Json, Message
from annai.agent.rasa import events, forms, names, responses, two_stage
from annai.agent.rasa.custom import ActionCall, CustomActions, Rejection, session_start
from annai.agent.rasa.mappings import extract_slots
from annai.agent.rasa.policy import Policy, Prediction
from annai.agent.rasa.tracker import Tracker
from annai.errors import ActionError

_MAX_ACTIONS = int(os.environ.get("MAX_NUMBER_OF_PREDICTIONS", "10"))
_REWIND = {"event": "rewind"}
# What each built-in action says, and what it then does.
_SIMPLE_ACTIONS: dict[str, tuple[str, list[Json]]] = {
    names.LISTEN: ("", []),
    names.UNLIKELY_INTENT: ("", []),
    names.RESTART: ("utter_restart", [{"event": "restart"}]),
    names.DEFAULT_FALLBACK: ("utter_default", [_REWIND]),
    names.BACK: ("utter_back", [_REWIND, _REWIND]),
    names.ASK_REPHRASE: ("utter_ask_rephrase", []),
    names.DEACTIVATE_LOOP: ("", [events.active_loop(None), events.slot(names.REQUESTED_SLOT, None)]),
}


@dataclass
class Session:
    tracker: Tracker
    policy: Policy
    custom: CustomActions
    message: Message
    past: Iterable[Sequence[Json]]
    blocking: bool
    errors: list[ActionError] = field(default_factory=list)

    async def open(self) -> None:
        """Start a session if there is none, or the last one has expired."""
        tracker, minutes = self.tracker, self.tracker.domain.sessions.session_expiration_time
        now = self.message.time.timestamp() if self.message.time else time.time()
        if tracker.is_new or (minutes > 0 and tracker.heard_at and now - tracker.heard_at > 60 * minutes):
            if self.message.metadata:
                tracker.log([events.slot(names.SESSION_METADATA_SLOT, dict(self.message.metadata))])
            await self._take(Prediction(names.SESSION_START))

    async def answer(self, heard: Json) -> None:
        tracker = self.tracker
        # A pause ends its turn before the bot has listened.
        tracker.log([heard] if tracker.previous == names.LISTEN else [events.action(names.LISTEN), heard])
        await self._extract()
        rejected = None
        for _ in range(_MAX_ACTIONS + 1):
            if tracker.paused and tracker.intent != "restart":
                return
            prediction = self.policy.predict(tracker, rejected)
            loop, is_first = tracker.loop, tracker.previous == names.LISTEN
            if (
                loop
                and loop.rejected
                and prediction.action == loop.name
                and is_first
                and not prediction.resumes
            ):
                # No story wants the message, so it may be the answer that the form was left waiting for.
                tracker.loop = loop._replace(rejected=False)
                await self._extract()
            rejected = None if await self._take(prediction) else prediction.action
            if prediction.action in (names.LISTEN, names.SESSION_START):
                return
        self.errors.append(ActionError(f"stopped after {_MAX_ACTIONS} actions in a row; check for a circle"))
        tracker.log([events.action(names.LISTEN)])

    async def run(self, name: str, tracker: Tracker) -> list[Json]:
        """An action's events."""
        domain = tracker.domain
        if name in domain.custom_actions:
            return await self.call(name, tracker)
        if name in domain.forms:
            return await forms.FormRun(self, name, tracker).run()
        if name in _SIMPLE_ACTIONS:
            response, following = _SIMPLE_ACTIONS[name]
            return self._say(response, tracker) + following if response else following
        match name:
            case names.SESSION_START:
                return session_start(tracker)
            case names.EXTRACT_SLOTS:
                return await extract_slots(self, tracker)
            case names.TWO_STAGE_FALLBACK:
                return await two_stage.run(self, tracker)
            case names.ASK_AFFIRMATION:
                return [two_stage.affirmation(tracker)]
        if name.removeprefix("utter_") in domain.retrieval_intents:
            name = f"utter_{tracker.message['intent'].get('full_retrieval_intent_name')}"
        return self._say(name, tracker)

    async def call(self, name: str, tracker: Tracker) -> list[Json]:
        """A custom action's events."""
        try:
            result = await self.custom.run(
                ActionCall(name, self.message.sender, tracker, self.past, self.blocking)
            )
            uttered = responses.dispatched(result.get("responses") or [], tracker, self._channel)
            return events.checked(uttered + (result.get("events") or []))
        except Rejection:
            raise
        except Exception as error:
            raise ActionError(f"the action {name} failed") from error

    async def advice(self, name: str, tracker: Tracker) -> list[Json]:
        """The slots and messages of a custom action that helps to fill slots. If it fails, there are none."""
        try:
            return [event for event in await self.call(name, tracker) if event["event"] in ("slot", "bot")]
        except Rejection:
            return []
        except ActionError as error:
            self.errors.append(error)
            return []

    async def _extract(self) -> None:
        is_custom = names.EXTRACT_SLOTS in self.tracker.domain.custom_actions
        extracting = (
            self.advice(names.EXTRACT_SLOTS, self.tracker) if is_custom else extract_slots(self, self.tracker)
        )
        self.tracker.log(await extracting)

    @property
    def _channel(self) -> str:
        """Rasa's name for the channel that responses go to."""
        channel = self.message.channel
        return "collector" if channel in (None, "rest") else channel or ""

    def _say(self, name: str, tracker: Tracker) -> list[Json]:
        message = responses.response(name, tracker, self._channel)
        return [events.bot(message)] if message else []

    async def _take(self, prediction: Prediction) -> bool:
        """Run an action and log it, unless it refuses. As in Rasa, one that fails has simply done nothing."""
        tracker, name = self.tracker, prediction.action
        before: list[Json] = (
            [{"event": "loop_interrupted", "is_interrupted": True}] if prediction.resumes else []
        )
        if tracker.previous == names.LISTEN and prediction.policy not in (None, "followup_action"):
            before.append({"event": "user_featurization", "use_text_for_featurization": False})
        is_simple = name not in tracker.domain.custom_actions and name not in tracker.domain.forms
        try:
            happened = await self.run(name, tracker if is_simple else tracker.copy(*before))
        except Rejection:
            happened = [
                {
                    "event": "action_execution_rejected",
                    "name": name,
                    "policy": prediction.policy,
                    "confidence": 1.0,
                }
            ]
        except ActionError as error:
            self.errors.append(error)
            happened = [events.action(names.LISTEN)] if name == names.SESSION_START else []
        kinds = {event["event"] for event in happened}
        is_rejected = "action_execution_rejected" in kinds
        if not is_rejected:
            tracker.log(
                [*before, events.action(name, prediction.policy, prediction.confidence, prediction.hidden)]
            )
        tracker.log(happened)
        if "user" in kinds:
            await self._extract()
        return not is_rejected
