"""Putting an agent together from its plugins and its model."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from annai.agent import carnav
from annai.agent.discovery import installed_plugins, project_plugins
from annai.agent.model_cache import cached_model
from annai.agent.plugin import Plugin
from annai.agent.recipe import Recipe
from annai.agent.runtime import Agent, tasks_of
from annai.corpora import Corpus
from annai.errors import PluginError


def load_agent(
    project: Path | str | None = None,
    *,
    plugins: Iterable[Plugin[Any]] = (),
    on_step: Callable[[str], None] = lambda step: None,
) -> Agent:
    """The car agent, with the installed plugins, a project folder's, and those given.

    If the model has to be trained first, `on_step` is told each step as it starts.
    """
    chosen = [carnav.plugin, *installed_plugins(), *plugins]
    corpora = []
    if project is not None:
        corpus = Corpus(Path(project).resolve())
        found = project_plugins(corpus.folder)
        if not found and not corpus.files():
            raise PluginError(
                f"{project} is not a project: name a folder that holds a Plugin in a .py file, "
                "utterances/ or dictionaries/"
            )
        chosen += found
        corpora.append(corpus)
    chosen = list(dict.fromkeys(chosen))
    return Agent(cached_model(recipe_of(chosen, corpora), on_step), chosen)


def recipe_of(plugins: Sequence[Plugin[Any]], corpora: Iterable[Corpus] = ()) -> Recipe:
    tasks = tasks_of(plugins).values()
    declared = [plugin.corpus for plugin in plugins if plugin.corpus]
    return Recipe(
        corpora=tuple(dict.fromkeys([*declared, *corpora])),
        examples=tuple(example for task in tasks for example in task.examples),
        background=tuple(task.intent for task in tasks if task.background),
    )
