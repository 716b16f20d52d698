"""Running a plugin's function, and checking and applying what it returns."""

from functools import partial
from typing import Any

from annai.agent.conversation import (
    Call,
    Candidate,
    Choice,
    Confirmation,
    Conversation,
    Question,
    SlotQuestion,
    Turn,
)
from annai.agent.guard import awaited, unguarded
from annai.agent.plugin import Command, Mover, Reply, Request, Slot, Task, is_immutable
from annai.errors import PluginError


def run_task(task: Task[Any], call: Call, request: Request[Any]) -> tuple[Reply[Any], Question | None]:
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
    if not isinstance(reply.profile, str | None):
        raise PluginError("a profile must be a string, such as JSON")


def notify(
    handler: Mover[Any] | None, plugin: str, request: Request[Any], turn: Turn
) -> tuple[Turn, Reply[Any] | None]:
    """The turn with the handler's new state and profile, or else with its failure."""
    try:
        if (reply := unguarded(partial(handler, request)) if handler else None) is None:
            return turn, None
        _check(reply, request)
    except Exception as error:
        return turn._replace(error=error), None
    return turn._replace(conversation=applied(turn.conversation, plugin, reply)), reply


def applied(conversation: Conversation, plugin: str, reply: Reply[Any]) -> Conversation:
    if reply.state is not None:
        conversation = conversation._replace(states={**conversation.states, plugin: reply.state})
    if reply.profile is not None:
        profiles = {**conversation.profiles, plugin: reply.profile}
        conversation = conversation._replace(profiles={name: text for name, text in profiles.items() if text})
    return conversation
