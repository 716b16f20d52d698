"""The dialogue runtime: a conversation and a message in, a new conversation, replies and commands out."""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any

from annai.agent import phrases
from annai.agent.base import BaseAgent
from annai.agent.conversation import (
    Call,
    Choice,
    Conversation,
    Json,
    Message,
    Question,
    Turn,
)
from annai.agent.guard import guarded, line_up, unguarded
from annai.agent.handling import applied, notify, run_task
from annai.agent.payloads import RESTARTS, Payload, payload_of
from annai.agent.plugin import Plugin, Query, Reply, Request, Task
from annai.agent.policy import CONVERSATIONAL, Decision, Policy, Say
from annai.errors import PluginError
from annai.nlu import FALLBACK, Model, Understanding

MOVE = "move"
"""The intent of a turn that a new position began."""
LULL = "lull"


class Agent(BaseAgent):
    """Runs the tasks of plugins."""

    def __init__(self, model: Model, plugins: Sequence[Plugin[Any]]) -> None:
        self.model = model
        self.plugins = tuple(plugins)
        self._tasks = tasks_of(plugins)
        if untrained := sorted(self._tasks.keys() - set(model.intents)):
            raise PluginError(f"no utterance leads to {', '.join(untrained)}; give each task some examples")
        self._policy = Policy(model, self._tasks)
        self._services = {name: each for plugin in plugins for name, each in plugin.services.items()}
        self.follows_position = any(plugin.mover for plugin in plugins)
        self.keeps_profiles = any(plugin.keeps_profile for plugin in plugins)
        self._listeners = [plugin for plugin in plugins if plugin.listener]
        self._openers = [task.intent for task in self._tasks.values() if task.after_lull]
        self.speaks_first = bool(self._openers)

    def start(self, **states: object) -> Conversation:
        """A new conversation. A keyword gives the plugin of that name another starting state."""
        defaults = {plugin.name: plugin.state for plugin in self.plugins}
        if unknown := sorted(states.keys() - defaults.keys()):
            raise PluginError(f"no plugin is called {unknown[0]}; choose from {', '.join(defaults)}")
        return Conversation(defaults | states)

    def knows(self, intent: str) -> bool:
        return intent in self.model.intents or intent in (FALLBACK, *RESTARTS)

    def dump(self, conversation: Conversation) -> Json:
        from annai.agent import saving  # pydantic is slow to import, and chat never needs it

        return saving.dump(conversation)

    def restore(self, saved: Json) -> Conversation:
        from annai.agent import saving

        return saving.restore(saved, self.start(), self._tasks)

    async def _respond(self, conversation: Conversation, message: Message, blocking: bool) -> Turn:
        if message.is_move:
            move = partial(self._moved, conversation, message)
            return move() if blocking else await guarded(move, None, blocking)
        if message.is_lull:
            return await self._after_lull(conversation, message, blocking)
        await line_up(blocking)
        understanding, decision = self._decide(conversation, message)
        await line_up(blocking)
        text, intent = understanding.text, understanding.intent.name
        if intent in RESTARTS and intent not in self._tasks:
            return Turn(
                self.start()._replace(profiles=conversation.profiles), text, intent, (), (), understanding
            )
        if isinstance(decision, Say):
            following = conversation._replace(
                question=decision.question, asked_again=decision.asked_again, last_reply=decision.text
            )
            turn = Turn(following, text, intent, (decision.text,), (), understanding)
        else:
            turn = await self._call(conversation, message, understanding, decision, blocking)
        if message.trigger and not turn.conversation.question:
            # The user may be about to answer what was asked before.
            states, profiles = turn.conversation.states, turn.conversation.profiles
            turn = turn._replace(conversation=conversation._replace(states=states, profiles=profiles))
        return (
            turn if message.trigger or turn.error else self._heard(conversation, message, understanding, turn)
        )

    def _heard(
        self, before: Conversation, message: Message, understanding: Understanding, turn: Turn
    ) -> Turn:
        for plugin in self._listeners:
            request = self._request(plugin.name, turn.conversation, message, understanding)
            request.before = before.states[plugin.name]
            turn, _ = notify(plugin.listener, plugin.name, request, turn)
        return turn

    def _moved(self, conversation: Conversation, message: Message) -> Turn:
        """An open question stays open."""
        understanding = _wordless(MOVE, message)
        turn = Turn(conversation, "", MOVE, (), (), understanding)
        for plugin in self.plugins:
            request = self._request(plugin.name, conversation, message, understanding)
            turn, reply = notify(plugin.mover, plugin.name, request, turn)
            if reply:
                turn = turn._replace(
                    conversation=turn.conversation._replace(
                        last_reply=reply.text or turn.conversation.last_reply
                    ),
                    replies=(*turn.replies, *filter(None, [reply.text])),
                    commands=(*turn.commands, *reply.commands),
                )
        return turn

    async def _after_lull(self, conversation: Conversation, message: Message, blocking: bool) -> Turn:
        """A failure is no reason to break the silence."""
        understanding = _wordless(LULL, message)
        silence = Turn(conversation, "", LULL, (), (), understanding)
        try:
            if conversation.question or any(
                plugin.is_busy
                and plugin.is_busy(self._request(plugin.name, conversation, message, understanding))
                for plugin in self.plugins
            ):
                return silence
        except Exception as error:
            return silence._replace(error=error)
        for intent in self._openers:
            turn = await self._call(conversation, message, understanding, Call(intent), blocking)
            if turn.error or any(turn.replies):
                return silence._replace(error=turn.error) if turn.error else turn
        return silence

    def _request(
        self, plugin: str, conversation: Conversation, message: Message, understanding: Understanding
    ) -> Request[Any]:
        return Request(
            conversation.states[plugin],
            (),
            understanding,
            message.position,
            understanding,
            None,
            self._services,
            conversation.profiles.get(plugin, ""),
            message.sender,
            message.is_lull,
        )

    def _decide(self, conversation: Conversation, message: Message) -> tuple[Understanding, Decision]:
        if payload := payload_of(message, self.knows):
            understanding = payload.understanding()
            if payload.intent in self._tasks:
                queries = tuple(Query(each.entity, each.value) for each in understanding.entities)
                return understanding, Call(payload.intent, queries, payload.text)
            return understanding, self._policy.decide(conversation, understanding)
        understanding = self.model.parse(message.text, now=message.time)
        decision = self._policy.decide(conversation, understanding)
        if understanding.rejected and not understanding.negated and isinstance(decision, Say):
            for text in message.alternatives:
                other = self.model.parse(text, now=message.time)
                call = self._policy.decide(conversation, other)
                if isinstance(call, Call) and not self._tasks[call.intent].background:
                    return other, call
        return understanding, decision

    async def _call(
        self,
        conversation: Conversation,
        message: Message,
        understanding: Understanding,
        call: Call,
        blocking: bool,
    ) -> Turn:
        task, text = self._tasks[call.intent], understanding.text
        request = self._request(task.plugin, conversation, message, understanding)
        request.queries = call.queries
        request.opening = (
            understanding if call.text in ("", text) else self.understand(call.text, message.time)
        )
        request.before = conversation.before_last_call if call.corrects else None
        try:
            if task.instant or (blocking and task.timeout is None):
                reply, question = unguarded(lambda: run_task(task, call, request))
            else:
                reply, question = await guarded(lambda: run_task(task, call, request), task.timeout, blocking)
        except Exception as error:
            return Turn(
                conversation, text, task.intent, (phrases.TASK_FAILED,), (), understanding, error, call
            )
        following = self._after(conversation, task, call, reply, question)
        return Turn(
            following, text, task.intent, (reply.text,), tuple(reply.commands), understanding, call=call
        )

    def _after(
        self,
        conversation: Conversation,
        task: Task[Any],
        call: Call,
        reply: Reply[Any],
        question: Question | None,
    ) -> Conversation:
        changed = applied(conversation, task.plugin, reply)
        offer = conversation.offer
        if isinstance(question, Choice):
            offer = question
        elif offer and not offer.holds(call):
            offer = None if self._tasks[offer.candidates[0].call.intent].topic == task.topic else offer
        last_call = conversation.last_call if task.background else call
        before = (
            conversation.before_last_call
            if task.background or call.corrects
            else conversation.states[task.plugin]
        )
        return Conversation(
            changed.states, question, False, offer, last_call, reply.text, before, profiles=changed.profiles
        )


def tasks_of(plugins: Sequence[Plugin[Any]]) -> dict[str, Task[Any]]:
    """Every task under its intent. Plugin names and intents must be unique."""
    names = [plugin.name for plugin in plugins]
    tasks: dict[str, Task[Any]] = {}
    for plugin in plugins:
        if names.count(plugin.name) > 1:
            raise PluginError(f"two plugins are called {plugin.name}; rename one")
        # In the JSON state, its fields would replace that field of the first plugin.
        if plugin is not plugins[0] and plugin.state is not None and plugin.name in _fields(plugins[0]):
            raise PluginError(
                f"plugin {plugin.name}: {plugins[0].name} has a state field of that name; rename the plugin"
            )
        for task in plugin.tasks:
            if task.intent in tasks or task.intent in (FALLBACK, *CONVERSATIONAL):
                owner = f"plugin {tasks[task.intent].plugin}" if task.intent in tasks else "the runtime"
                raise PluginError(
                    f"plugin {plugin.name}: {owner} already handles {task.intent}; rename the task"
                )
            tasks[task.intent] = task
    return tasks


def _fields(plugin: Plugin[Any]) -> list[str]:
    return [] if plugin.state is None else [field.name for field in fields(plugin.state)]


def _wordless(intent: str, message: Message) -> Understanding:
    return replace(Payload("", intent, 1.0, ()).understanding(), now=message.time)
