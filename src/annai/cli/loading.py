"""Loading the agent, with a progress bar if its model has to be trained."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import cache
from pathlib import Path

from annai.agent import BaseAgent, load_agent
from annai.agent.rasa import is_rasa_project
from annai.cli.streams import complain, write
from annai.nlu.training import STEPS

_FIRST_USE = "Training the model. This happens once, and takes up to about 15 seconds."


def load_with_progress(
    project: Path | None = None, model: Path | None = None, *, remote_actions: bool = False
) -> BaseAgent:
    with training_progress() as on_step:
        agent = load_agent(
            project, model=model, actions="remote" if remote_actions else "auto", on_step=on_step
        )
    for note in agent.notes:
        complain(note)
    return agent


def enter_project(project: Path | None) -> None:
    """Rasa's actions open files in the project's folder. Other paths must be absolute by now."""
    if project and is_rasa_project(project):
        os.chdir(project)


@contextmanager
def training_progress(headline: str = _FIRST_USE) -> Iterator[Callable[[str], None]]:
    """An `on_step` that shows nothing until it is first called."""
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # a plugin's prints are not machine output
        display = cache(lambda: _start_display(stack, headline))
        yield lambda step: display()(step)


def _start_display(stack: ExitStack, headline: str) -> Callable[[str], None]:
    write(sys.stderr, headline)
    if not sys.stderr.isatty():
        return lambda step: write(sys.stderr, f"[{STEPS.index(step) + 1}/{len(STEPS)}] {step}")

    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), BarColumn(), TimeElapsedColumn(), "{task.description}")
    progress = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
    task = progress.add_task("", total=len(STEPS))
    return lambda step: progress.update(task, description=step, completed=STEPS.index(step))
