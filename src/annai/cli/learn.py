"""`annai learn`."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annai.cli.options import Project
from annai.cli.replay import REGRESSION_STATUS, AsJson, Jobs, Tolerance
from annai.cli.streams import write, write_json
from annai.errors import InputError

if TYPE_CHECKING:
    from annai.agent.learning import Learner, Lesson

_LISTED = 10


def learn(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Review files or labelled tables, from annai replay."),
    ] = None,
    project: Project = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Retrain this saved model instead.")
    ] = None,
    data: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="What --model was trained on. Repeatable.")
    ] = None,
    regression: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Labelled rows that must not get worse; by default, training data."
        ),
    ] = None,
    tolerance: Tolerance = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Retrain and check, but swap nothing.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last round of learning.")] = False,
    as_json: AsJson = False,
    jobs: Jobs = None,
) -> None:
    """Retrain with accepted examples, and swap the model unless a regression set gets worse."""
    from annai.agent import learning  # slow to import, and chat has to start fast
    from annai.cores import available_cores

    if undo == bool(files) or (undo and dry_run):
        raise InputError("name the files to learn from, or else give --undo alone")
    if (model and project) or (data and not model):
        raise InputError("give --project DIR, or --model DIR with --data PATH, or neither for the car agent")
    with redirect_stdout(sys.stderr):  # a plugin's prints are not machine output
        learner = learning.ModelLearner(model, data or ()) if model else learning.AgentLearner(project)
        lesson = files and learning.learn(
            files,
            learner,
            regression_set=regression,
            tolerance=tolerance,
            dry_run=dry_run,
            jobs=jobs or available_cores(),
            on_step=lambda step: write(sys.stderr, step),
        )
    if not lesson:
        _undo(learner, as_json)
    elif as_json:
        write_json(sys.stdout, asdict(lesson))
    else:
        write(sys.stdout, "\n".join(_described(lesson, learner, regression)))
    if lesson and lesson.outcome == "refused":
        raise typer.Exit(REGRESSION_STATUS)


def _undo(learner: "Learner", as_json: bool) -> None:
    from annai.agent.learning import undo

    examples, is_restored = undo(learner)
    if as_json:
        write_json(sys.stdout, {"outcome": "undone", "examples": len(examples), "restored": is_restored})
        return
    write(sys.stdout, f"Examples taken back: {len(examples):,}, now in {learner.ledger.undone_path}.")
    write(
        sys.stdout,
        "The earlier model is in service again."
        if is_restored
        else "The model has been trained anew since, and stays as it is.",
    )


def _described(lesson: "Lesson", learner: "Learner", regression: Path | None) -> Iterator[str]:
    from annai.agent.replay.report import change_lines

    yield f"Accepted examples: {lesson.accepted:,}, of which {lesson.new:,} are new."
    if lesson.masked:
        yield f"Left out, since --redact masked part of them: {lesson.masked:,}."
    if (changes := lesson.regression) is None:
        advice = (
            "" if lesson.accepted else " Write yes under accept, or fill in intent, for the rows to learn."
        )
        yield f"Nothing to learn; model {lesson.before} stays.{advice}"
        return
    yield f"The retrained model understands {lesson.new - len(lesson.still_missed):,} of the new ones."
    yield from (f"  still missed: {text!r}" for text in lesson.still_missed[:_LISTED])
    for text, old, new in lesson.overruled[:_LISTED]:
        yield f"  check this one: {text!r} is labelled {new}, but the old model was sure of {old}"
    name = regression or "training data that the old model gets clearly right"
    yield f"Regression set ({name}): " + "{compared:,} rows, {fixed:,} fixed, {broken:,} broken.".format_map(
        changes
    )
    yield from change_lines(
        [row for row in changes["rows"] if row["baseline"]["verdict"] == "broken"],
        "baseline",
        numbered=bool(regression),
    )
    loss = changes["broken"] - changes["fixed"]
    yield {
        "learned": f"Swapped model {lesson.before} for {lesson.after}. "
        f"The examples are in {learner.ledger.path}; --undo takes them back.",
        "would_learn": f"It would be swapped in. As this is a dry run, model {lesson.before} stays.",
        "refused": f"Refused: the regression set got worse, so model {lesson.before} stays. "
        f"Check the accepted rows, or allow the loss with --tolerance {loss}.",
    }[lesson.outcome]
