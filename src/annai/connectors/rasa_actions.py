"""annai as rasa-sdk actions, for a bot that runs on Rasa itself. Importing this module registers them.

A subclass with another `name` and `project` or `model` adds a second agent.
"""

import asyncio
import logging
import os
from abc import ABC, abstractmethod
from functools import cache
from typing import Any

import orjson

from annai.agent import BaseAgent, Message, load_agent
from annai.agent.answers import answer_of
from annai.agent.conversation import Json
from annai.agent.failures import describe
from annai.agent.rasa import events
from annai.agent.service import encode
from annai.agent.stores.base import FORMAT_VERSION
from annai.connectors.wire import position_in
from annai.errors import MissingExtraError, PluginError
from annai.nlu import MAX_TEXT_LENGTH

try:
    from rasa_sdk import Action
except ImportError as error:
    raise MissingExtraError("serving rasa-sdk actions", "rasa") from error

_log = logging.getLogger(__name__)
_load = cache(lambda project, model: load_agent(project, model=model))


class _AgentAction(Action, ABC):
    project: str | None = os.environ.get("ANNAI_PROJECT")
    model: str | None = os.environ.get("ANNAI_MODEL")

    async def agent(self) -> BaseAgent:
        """Loaded on first use, so that a subclass does not also cost the default agent's memory."""
        return await asyncio.to_thread(_load, self.project, self.model)

    @abstractmethod
    def name(self) -> str: ...


class ParseAction(_AgentAction):
    """Puts annai's understanding of the latest message into slots."""

    def name(self) -> str:
        return "action_annai_parse"

    async def run(self, dispatcher: Any, tracker: Any, domain: Json) -> list[Json]:
        text = (tracker.latest_message.get("text") or "")[:MAX_TEXT_LENGTH]
        parsed = (await self.agent()).parse(text)
        values = {f"annai_{entity['entity']}": entity["value"] for entity in parsed["entities"]}
        values |= {
            "annai_intent": parsed["intent"]["name"],
            "annai_confidence": parsed["intent"]["confidence"],
        }
        values |= {"annai_entities": parsed["entities"]}
        declared = [
            name for name in domain.get("slots", {}) if name.startswith("annai_") and name != TurnAction.slot
        ]
        return [events.slot(name, values.get(name)) for name in declared]


class TurnAction(_AgentAction):
    """Lets annai answer the latest message. While it waits for an answer, it is the active loop."""

    slot = "annai_state"
    """Where the conversation is kept, so that the action server holds nothing."""

    def name(self) -> str:
        return "action_annai_turn"

    async def run(self, dispatcher: Any, tracker: Any, domain: Json) -> list[Json]:
        if self.slot not in tracker.slots:
            raise PluginError(f"{self.name()} needs the slot {self.slot}, of type any; add it to the domain")
        agent, latest, saved = await self.agent(), tracker.latest_message, tracker.get_slot(self.slot)
        metadata = latest.get("metadata") or {}
        message = Message(
            latest.get("text") or "", position_in(metadata), sender=tracker.sender_id, metadata=metadata
        )
        turn = await agent.respond(agent.restore(saved["agent"]) if saved else agent.start(), message)
        if turn.error:
            _log.warning("%s", describe(turn.error, turn.intent))
        answer = orjson.loads(encode(answer_of(turn, message, 0, 0)))
        for bubble in answer["messages"]:
            dispatcher.utter_message(**bubble)
        for command in answer["commands"]:
            dispatcher.utter_message(json_message={"command": command})
        state = {"format": FORMAT_VERSION, "agent": agent.dump(turn.conversation)}
        happened = [events.slot(self.slot, orjson.loads(encode(state)))]
        loop, is_asking = (tracker.active_loop or {}).get("name"), turn.conversation.question is not None
        if loop == (None if is_asking else self.name()):
            happened.append(events.active_loop(self.name() if is_asking else None))
        return happened
