"""The dialogue runtime: a conversation and a message in, a new conversation, replies and commands out."""

import re
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from annai.agent import phrases
from annai.agent.conversation import (
    Call,
    Candidate,
    Choice,
    Confirmation,
    Conversation,
    Message,
    Question,
    SlotQuestion,
    Turn,
)
from annai.agent.guard import awaited, guarded
from annai.agent.plugin import Command, Plugin, Reply, Request, Slot, Task, is_immutable
from annai.agent.policy import CONVERSATIONAL, Policy, Say
from annai.errors import InputError, PluginError, TooLongError
from annai.nlu import FALLBACK, Model

_UNDECODABLE = re.compile("\ufffd.*\ufffd|^\ufffd$", re.DOTALL)


class Agent:
    """Holds no conversation and does no I/O of its own, so one agent can serve any number of them."""

    def __init__(self, model: Model, plugins: Sequence[Plugin[Any]]) -> None:
        self.model = model
        self.plugins = tuple(plugins)
        self._tasks = tasks_of(plugins)
        if untrained := sorted(self._tasks.keys() - set(model.intents)):
            raise PluginError(f"no utterance leads to {', '.join(untrained)}; give each task some examples")
        self._policy = Policy(model, self._tasks)

    def start(self, **states: object) -> Conversation:
        """A new conversation. A keyword gives the plugin of that name another starting state."""
        defaults = {plugin.name: plugin.state for plugin in self.plugins}
        if unknown := sorted(states.keys() - defaults.keys()):
            raise PluginError(f"no plugin is called {unknown[0]}; choose from {', '.join(defaults)}")
        return Conversation(defaults | states)

    def turn(self, conversation: Conversation, message: Message | str) -> Turn:
        text, position, time = message if isinstance(message, Message) else Message(message)
        try:
            understanding = self.model.parse(text, now=time)
        except TooLongError as error:
            return Turn(conversation, text, FALLBACK, (phrases.TOO_LONG,), error=error)
        if _UNDECODABLE.search(text):
            return Turn(
                conversation, text, FALLBACK, (phrases.NOT_TEXT,), error=InputError("the input is not text")
            )

        decision = self._policy.decide(conversation, understanding)
        if isinstance(decision, Say):
            following = conversation._replace(
                question=decision.question, asked_again=decision.asked_again, last_reply=decision.text
            )
            return Turn(following, text, understanding.intent.name, (decision.text,), (), understanding)

        task = self._tasks[decision.intent]
        opening = understanding if decision.text in ("", text) else self.model.parse(decision.text, now=time)
        before = conversation.before_last_call if decision.corrects else None
        state = conversation.states[task.plugin]
        request = Request(state, decision.queries, understanding, position, opening, before)
        try:
            reply, question = guarded(lambda: _run(task, decision, request), task.timeout)
        except Exception as error:
            failed = (phrases.TASK_FAILED,)
            return Turn(conversation, text, task.intent, failed, (), understanding, error, decision)
        following = self._after(conversation, task, decision, reply, question)
        commands = tuple(reply.commands)
        return Turn(following, text, task.intent, (reply.text,), commands, understanding, call=decision)

    def _after(
        self,
        conversation: Conversation,
        task: Task[Any],
        call: Call,
        reply: Reply[Any],
        question: Question | None,
    ) -> Conversation:
        states = (
            conversation.states if reply.state is None else {**conversation.states, task.plugin: reply.state}
        )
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
        return Conversation(states, question, False, offer, last_call, reply.text, before)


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


def _run(task: Task[Any], call: Call, request: Request[Any]) -> tuple[Reply[Any], Question | None]:
    """Ask what the task still needs, or else run it."""
    for slot in task.slots:
        if slot.question and not any(query.entity in slot.entities for query in call.queries):
            return Reply(slot.question), SlotQuestion(slot.question, call, slot)
    if task.confirm and not call.confirmed:
        text = task.confirm if isinstance(task.confirm, str) else task.confirm(request)
        if text:
            return Reply(text), Confirmation(text, call)

    reply = awaited(task.handler(request), task.timeout)
    _check(reply, request)
    if reply.options:
        candidates = [
            Candidate(
                call.filled(_slot(task, option.query.entity), option.query), option.label, option.aliases
            )
            for option in reply.options
        ]
        return reply, Choice(reply.text, tuple(candidates))
    return reply, SlotQuestion(reply.text, call, _slot(task, reply.ask)) if reply.ask else None


def _slot(task: Task[Any], entity: str) -> Slot:
    return next((slot for slot in task.slots if entity in slot.entities), Slot(entity))


def _check(reply: object, request: Request[Any]) -> None:
    if not isinstance(reply, Reply) or not isinstance(reply.text, str):
        raise PluginError(f"a handler must return Reply(text), not {reply!r}")
    if reply.state is not None and not (
        isinstance(reply.state, type(request.state)) and is_immutable(reply.state)
    ):
        raise PluginError(f"the new state must be a {type(request.state).__name__} of immutable values")
    if not all(isinstance(command, Command) for command in reply.commands):
        raise PluginError("commands must be instances of Command")
