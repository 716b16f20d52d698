"""`annai replay`."""

import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annai.cli.loading import enter_project, training_progress
from annai.cli.options import Project, SavedModel, absolute
from annai.cli.streams import complain, write, write_json
from annai.errors import InputError

if TYPE_CHECKING:
    from annai.agent.replay import Source

REGRESSION_STATUS = 3
_BUILT_IN = "builtin"
_PROGRESS_EVERY_S = 5

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Processes to use; by default, one a core.")
]
Tolerance = Annotated[
    int, typer.Option(min=0, metavar="N", help="A net loss of this many rows is no regression.")
]


def replay(
    log: Annotated[
        Path, typer.Argument(metavar="LOG", help="annai's own log, a table, or Rasa's trackers or events.")
    ],
    as_json: AsJson = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a self-contained report.")] = None,
    project: Project = None,
    model: SavedModel = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="DIR", help=f"Compare with this model or project, or with '{_BUILT_IN}'."),
    ] = None,
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit with 3 if worse than the baseline or the log.")
    ] = False,
    tolerance: Tolerance = 0,
    rows: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each row's outcome as JSON Lines.")
    ] = None,
    to_label: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the rows most worth labelling to a table.")
    ] = None,
    label_count: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many rows --to-label adds.")
    ] = 200,
    review: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add users' corrections to a table for annai learn.")
    ] = None,
    redact: Annotated[
        bool, typer.Option("--redact", help="Mask addresses, postal codes and phone numbers.")
    ] = False,
    run_actions: Annotated[
        bool,
        typer.Option(
            "--run-actions", help="Call plugins' handlers and Rasa actions, with all their effects."
        ),
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Run logged conversations through the agent, and report how it does."""
    from annai.agent import replay as replaying  # slow to import, and chat has to start fast
    from annai.agent.replay.report import summary_lines
    from annai.cores import available_cores

    if run_actions:
        log = log.absolute()
        html, rows, to_label, review = map(absolute, (html, rows, to_label, review))
    source = replaying.Source(project=project, model=model, run_actions=run_actions)
    baseline = None if against is None else _baseline(against, source)
    outputs = replaying.Outputs(
        html=html, rows=rows, to_label=to_label, label_count=label_count, review=review
    )
    outputs.check(log)
    enter_project(project if run_actions else None)
    with training_progress() as on_step:
        for each in filter(None, (source, baseline)):
            each.load(on_step)
    with redirect_stdout(sys.stderr):  # a plugin's prints are not machine output
        summary = replaying.replay(
            log,
            source,
            baseline=baseline,
            outputs=outputs,
            redact=redact,
            jobs=jobs or (1 if run_actions else available_cores()),
            on_progress=_progress(),
        )
    if as_json:
        write_json(sys.stdout, summary)
    else:
        write(sys.stdout, "\n".join(summary_lines(summary)))
    for note in summary["notes"]:
        complain(note)
    if to_label:
        complain(f"Rows added to {to_label}: {summary['added_to_label']:,}. Fill in their intent.")
    if review:
        complain(
            f"Candidates added to {review}: {summary['added_to_review']:,}. "
            f"Write yes under accept for the right ones, then run annai learn {review}"
        )
    if fail_on_regression and replaying.is_regression(summary, tolerance):
        complain(f"regression against {'the logged results' if against is None else against}")
        raise typer.Exit(REGRESSION_STATUS)


def _baseline(against: str, source: "Source") -> "Source":
    """A model takes the place of the source's model, and a project of the whole agent."""
    folder = Path(against).absolute()
    if against == _BUILT_IN and not folder.exists():
        return replace(source, project=None, model=None)
    if not folder.is_dir():
        raise InputError(f"--against {against}: name a model's or a project's folder, or {_BUILT_IN}")
    if (folder / "model.json").is_file():
        return replace(source, model=folder)
    return replace(source, project=folder, model=None)


def _progress() -> Callable[[str, int], None]:
    due = time.monotonic() + _PROGRESS_EVERY_S

    def show(stage: str, rows: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _PROGRESS_EVERY_S
            write(sys.stderr, f"{stage} {rows:,} rows")

    return show
