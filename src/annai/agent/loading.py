"""Putting an agent together from its plugins and its model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from annai.agent import carnav, talk
from annai.agent.base import BaseAgent
from annai.agent.conversation import Conversation
from annai.agent.discovery import installed_plugins, project_plugins
from annai.agent.learned import Ledger
from annai.agent.model_cache import cached_model
from annai.agent.plugin import Plugin, Reply, Request
from annai.agent.policy import CONVERSATIONAL
from annai.agent.rasa import Actions, data_files, is_rasa_project
from annai.agent.recipe import Recipe
from annai.agent.runtime import Agent, tasks_of
from annai.corpora import Corpus
from annai.errors import PluginError
from annai.nlu import Model
from annai.nlu.rejection import OUT_OF_SCOPE


def load_agent(
    project: Path | str | None = None,
    *,
    plugins: Iterable[Plugin[Any]] = (),
    model: Path | str | None = None,
    actions: Actions = "auto",
    on_step: Callable[[str], None] = lambda step: None,
) -> BaseAgent:
    """The car agent, with the installed plugins, a project folder's, and those given; or a Rasa project.

    If the model has to be trained first, `on_step` is told each step as it starts. A saved `model` is used
    as it is. If it is of another domain, each of its intents that no plugin handles is a task.
    `actions` says where a Rasa project's custom actions run.
    """
    if project is not None and is_rasa_project(Path(project)):
        from annai.agent.rasa.agent import load_rasa_agent  # slow to import

        if list(plugins):
            raise PluginError(f"{project} is a Rasa project, which takes actions and no plugins")
        return load_rasa_agent(
            Path(project),
            lambda: cached_model(recipe_for(project), on_step) if model is None else Model.load(model),
            actions,
        )
    if model is not None:
        return _agent_for(Model.load(model), [*plugins, *_project(project)[0]])
    chosen, recipe = blueprint(project, plugins)
    return _with_finders(cached_model(recipe, on_step), chosen)


def recipe_for(project: Path | str | None) -> Recipe:
    """The recipe of the model that `load_agent` gives the project."""
    if project is None or not is_rasa_project(Path(project)):
        return blueprint(project)[1]
    files = tuple(path.resolve() for path in data_files(Path(project)))
    return Recipe((), (), (), Ledger.of_agent(project).examples(), files)


def blueprint(
    project: Path | str | None = None, plugins: Iterable[Plugin[Any]] = ()
) -> tuple[list[Plugin[Any]], Recipe]:
    """An agent's plugins, and the recipe of its model with what it has learned in service."""
    found, corpora = _project(project)
    chosen = _with_built_in([*installed_plugins(), *plugins, *found])
    return chosen, replace(recipe_of(chosen, corpora), learned=Ledger.of_agent(project).examples())


def recipe_of(plugins: Sequence[Plugin[Any]], corpora: Iterable[Corpus] = ()) -> Recipe:
    tasks = tasks_of(plugins).values()
    declared = [plugin.corpus for plugin in plugins if plugin.corpus]
    return Recipe(
        corpora=tuple(dict.fromkeys([*declared, *corpora])),
        examples=tuple(example for task in tasks for example in task.examples),
        background=tuple(task.intent for task in tasks if task.background),
    )


def start_with_home(agent: BaseAgent, home: carnav.Place | None) -> Conversation:
    """A new conversation. Only a car agent has any use for the home."""
    if home and any(plugin.name == carnav.plugin.name for plugin in agent.plugins):
        return agent.start(carnav=carnav.CarState(home=home))
    return agent.start()


def _with_built_in(plugins: list[Plugin[Any]]) -> list[Plugin[Any]]:
    """Small talk gives way to a plugin that has its name or one of its intents."""
    own = {task.intent for task in talk.plugin.tasks}
    is_replaced = any(
        plugin is not talk.plugin
        and (plugin.name == talk.plugin.name or any(task.intent in own for task in plugin.tasks))
        for plugin in plugins
    )
    built_in: list[Plugin[Any]] = [carnav.plugin] if is_replaced else [carnav.plugin, talk.plugin]
    return list(dict.fromkeys([*built_in, *plugins]))


def _project(project: Path | str | None) -> tuple[list[Plugin[Any]], list[Corpus]]:
    if project is None:
        return [], []
    corpus = Corpus(Path(project).resolve())
    found = project_plugins(corpus.folder)
    if not found and not corpus.files() and not Ledger.of_agent(project).path.exists():
        raise PluginError(
            f"{project} is not a project: name a folder that holds a Plugin in a .py file, "
            "utterances/, dictionaries/ or Rasa's domain.yml"
        )
    return found, [corpus]


def _agent_for(model: Model, required: Sequence[Plugin[Any]]) -> Agent:
    intents = set(model.intents)
    optional = [
        plugin for plugin in _with_built_in([*installed_plugins(), *required]) if plugin not in required
    ]
    trained = [plugin for plugin in optional if intents.issuperset(task.intent for task in plugin.tasks)]
    chosen = list(dict.fromkeys([*trained, *required]))
    if carnav.plugin not in chosen:
        chosen.append(naming_plugin(model, intents.difference(tasks_of(chosen), CONVERSATIONAL)))
    return _with_finders(model, chosen)


def _with_finders(model: Model, plugins: Sequence[Plugin[Any]]) -> Agent:
    return Agent(replace(model, finders=[finder for plugin in plugins for finder in plugin.finders]), plugins)


def naming_plugin(model: Model, intents: Iterable[str]) -> Plugin[None]:
    """Has a task for each intent, which only says its name."""
    plugin: Plugin[None] = Plugin("model", None)
    for intent in sorted(intents):
        is_background = intent in (*model.rejection.background, *OUT_OF_SCOPE)
        plugin.task(intent, background=is_background, instant=True)(_name_the_intent)
    return plugin


def _name_the_intent(request: Request[None]) -> Reply[None]:
    return Reply(f"（{request.opening.intent.name}）")
