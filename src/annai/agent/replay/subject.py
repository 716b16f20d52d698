"""The agent that a log is replayed through."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from annai.agent import carnav
from annai.agent.base import BaseAgent
from annai.agent.loading import load_agent, naming_plugin
from annai.agent.plugin import Plugin, Reply, Request
from annai.agent.policy import CONVERSATIONAL
from annai.agent.rasa import Actions
from annai.agent.runtime import Agent, tasks_of
from annai.nlu.values import BUILT_IN_KINDS


class Subject:
    """An agent, with what replay needs to know of its intents."""

    def __init__(self, agent: BaseAgent, *, run_actions: bool) -> None:
        model = agent.model
        if isinstance(agent, Agent):
            self.tasks = tasks_of(agent.plugins)
        else:
            self.tasks = {task.intent: task for task in naming_plugin(model, model.intents).tasks}
        self.real_tasks = frozenset(intent for intent, task in self.tasks.items() if not task.background)
        self.in_scope = self.real_tasks.union(set(CONVERSATIONAL).intersection(model.intents))
        self.withheld = frozenset(
            intent for intent, task in self.tasks.items() if not (run_actions or task.is_built_in)
        )
        """The tasks whose handlers are not called."""
        self.agent = (
            Agent(model, [self._disarmed(plugin) for plugin in agent.plugins])
            if isinstance(agent, Agent)
            else agent
        )

    def takes(self, intent: str, entity: str) -> bool:
        """Whether an entity is a query of a task. The car's tasks declare a slot for all that they use."""
        task = self.tasks[intent]
        if task.background or not (task.slots or task.plugin == carnav.plugin.name):
            return entity not in BUILT_IN_KINDS
        return entity not in BUILT_IN_KINDS and any(entity in slot.entities for slot in task.slots)

    def _disarmed(self, plugin: Plugin[Any]) -> Plugin[Any]:
        twin = copy.copy(plugin)
        twin.tasks = [
            replace(task, handler=_do_nothing) if task.intent in self.withheld else task
            for task in plugin.tasks
        ]
        return twin


@dataclass(kw_only=True)
class Source:
    """Where an agent is loaded from. With neither folder, it is the built-in one."""

    project: Path | None = None
    model: Path | None = None
    run_actions: bool = False
    """Whether the handlers of the project's and installed plugins, or Rasa's actions, are called."""
    _subject: Subject | None = field(default=None, init=False, repr=False, compare=False)

    def load(self, on_step: Callable[[str], None] = lambda step: None) -> Subject:
        """A forked worker inherits what was loaded, and a spawned one loads it anew."""
        if self._subject is None:
            actions: Actions = "auto" if self.run_actions else "none"
            agent = load_agent(self.project, model=self.model, actions=actions, on_step=on_step)
            self._subject = Subject(agent, run_actions=self.run_actions)
        return self._subject

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_subject": None}


def _do_nothing(request: Request[Any]) -> Reply[Any]:
    return Reply("")
