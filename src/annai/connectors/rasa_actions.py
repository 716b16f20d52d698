"""annai as rasa-sdk actions, for a bot that runs on Rasa itself. Importing this module registers them.

A subclass with another `name` and `project` or `model` adds a second agent.
"""

import asyncio
import logging
import os
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cache
from typing import Any

import orjson

from annai.agent import BaseAgent, Message, Request, load_agent
from annai.agent.answers import answer_of
from annai.agent.conversation import Json
from annai.agent.failures import describe
from annai.agent.payloads import Payload
from annai.agent.rasa import events
from annai.agent.service import encode
from annai.agent.stores.base import FORMAT_VERSION
from annai.agent.talk import Talk, telling
from annai.agent.talk.state import TalkReply, TalkRequest
from annai.connectors.wire import position_in
from annai.errors import MissingExtraError, PluginError
from annai.nlu import MAX_TEXT_LENGTH

try:
    from rasa_sdk import Action
except ImportError as error:
    raise MissingExtraError("serving rasa-sdk actions", "rasa") from error

_log = logging.getLogger(__name__)
_TALK_SLOT = "annai_talk"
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
            name
            for name in domain.get("slots", {})
            if name.startswith("annai_") and name not in (TurnAction.slot, _TALK_SLOT)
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
        conversation = agent.restore(saved["agent"]) if saved else agent.start()
        turn = await agent.respond(conversation._replace(profiles=(saved or {}).get("profiles", {})), message)
        if turn.error:
            _log.warning("%s", describe(turn.error, turn.intent))
        answer = orjson.loads(encode(answer_of(turn, message, 0, 0)))
        for bubble in answer["messages"]:
            dispatcher.utter_message(**bubble)
        for command in answer["commands"]:
            dispatcher.utter_message(json_message={"command": command})
        state = {
            "format": FORMAT_VERSION,
            "agent": agent.dump(turn.conversation),
            "profiles": dict(turn.conversation.profiles),
        }
        happened = [events.slot(self.slot, orjson.loads(encode(state)))]
        loop, is_asking = (tracker.active_loop or {}).get("name"), turn.conversation.question is not None
        if loop == (None if is_asking else self.name()):
            happened.append(events.active_loop(self.name() if is_asking else None))
        return happened


class _TalkAction(Action, ABC):
    """One of the talk plugin's tasks, for a bot whose own NLU recognises the intent. It needs no model."""

    @abstractmethod
    def handle(self, request: TalkRequest) -> TalkReply: ...

    def name(self) -> str:
        return f"action_annai_{self.handle.__name__}"

    async def run(self, dispatcher: Any, tracker: Any, domain: Json) -> list[Json]:
        if _TALK_SLOT not in tracker.slots:
            raise PluginError(f"{self.name()} needs the slot {_TALK_SLOT}, of type any; add it to the domain")
        saved = tracker.get_slot(_TALK_SLOT) or {}
        said = Payload(
            (tracker.latest_message.get("text") or "")[:MAX_TEXT_LENGTH], "", 1, ()
        ).understanding()
        state = Talk(saved.get("topic", ""), saved.get("sentences_told", 0))
        request = Request(
            state, (), said, None, said, profile=saved.get("profile", ""), sender=tracker.sender_id
        )
        for text in _said_since_last_talk(tracker.events):
            heard = telling.hear(request, text[:MAX_TEXT_LENGTH])
            request = replace(request, state=heard.state or state, profile=heard.profile or "")
        reply = await asyncio.to_thread(self.handle, request)
        dispatcher.utter_message(text=reply.text)
        state, profile = reply.state or state, request.profile if reply.profile is None else reply.profile
        return [
            events.slot(
                _TALK_SLOT, {"topic": state.topic, "sentences_told": state.sentences_told, "profile": profile}
            )
        ]


def _said_since_last_talk(happened: list[Json]) -> list[str]:
    """Without the latest message, which asks for the action."""
    said: list[str] = []
    for event in happened:
        if event.get("event") == "slot" and event.get("name") == _TALK_SLOT:
            said = []
        elif event.get("event") == "user":
            said.append(event.get("text") or "")
    return [text for text in said[:-1] if not text.startswith("/")]


class RaiseTopicAction(_TalkAction):
    handle = staticmethod(telling.raise_topic)


class TellMoreAction(_TalkAction):
    handle = staticmethod(telling.tell_more)


class LikeTopicAction(_TalkAction):
    handle = staticmethod(telling.like_topic)


class DislikeTopicAction(_TalkAction):
    handle = staticmethod(telling.dislike_topic)


class DropTopicAction(_TalkAction):
    handle = staticmethod(telling.drop_topic)
