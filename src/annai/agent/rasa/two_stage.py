"""The two-stage fallback: confirm the likeliest intent, ask for other words, confirm again, and give up."""

from typing import TYPE_CHECKING

from annai.agent.conversation import Json
from annai.agent.rasa import events, names
from annai.agent.rasa.tracker import Tracker
from annai.nlu import FALLBACK

if TYPE_CHECKING:
    from annai.agent.rasa.session import Session

_DEAD_ENDS = ([FALLBACK, FALLBACK], [names.OUT_OF_SCOPE, FALLBACK, names.OUT_OF_SCOPE])


async def run(session: "Session", tracker: Tracker) -> list[Json]:
    if tracker.loop_name != names.TWO_STAGE_FALLBACK:
        return [
            events.active_loop(names.TWO_STAGE_FALLBACK),
            *await session.run(names.ASK_AFFIRMATION, tracker),
        ]
    ended = events.active_loop(None)
    if any(tracker.intents[-len(dead_end) :] == dead_end for dead_end in _DEAD_ENDS):
        return [ended, *await session.run(names.DEFAULT_FALLBACK, tracker)]
    if tracker.intent in (FALLBACK, names.OUT_OF_SCOPE):
        return await session.run(
            names.ASK_AFFIRMATION if tracker.intent == FALLBACK else names.ASK_REPHRASE, tracker
        )
    # The clarification takes the place of the message that was not understood.
    clarified: Json = {"metadata": {}, "message_id": None} | tracker.message
    clarified["intent"] = clarified["intent"] | {"confidence": 1.0}
    return [ended, {"event": "rewind"}, events.action(names.LISTEN), events.user(clarified, tracker.channel)]


def affirmation(tracker: Tracker) -> Json:
    """In Rasa's words. A project overrides action_default_ask_affirmation to use its own."""
    ranked = [each["name"] for each in tracker.message.get("intent_ranking", [])]
    intent = ranked[1] if tracker.intent == FALLBACK and len(ranked) > 1 else tracker.intent
    buttons = [
        {"title": "Yes", "payload": f"/{intent}"},
        {"title": "No", "payload": f"/{names.OUT_OF_SCOPE}"},
    ]
    return events.bot(
        {"text": f"Did you mean '{intent}'?", "buttons": buttons, "utter_action": names.ASK_AFFIRMATION}
    )
