"""A round of learning, and taking one back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from filelock import FileLock, Timeout

from annai.agent.learned import Ledger, Round, latest
from annai.agent.learning import regression
from annai.agent.learning.accepted import AcceptedReader
from annai.agent.learning.learners import Learner
from annai.agent.replay.changes import is_worse
from annai.corpora import Example, write_examples
from annai.errors import DataError, InputError
from annai.nlu.normalize import key_of
from annai.nlu.training import OnStep


@dataclass(frozen=True, kw_only=True)
class Lesson:
    outcome: Literal["learned", "refused", "would_learn", "nothing_new"]
    accepted: int
    new: int = 0
    masked: int = 0
    """Accepted rows that were left out for holding a redaction mask."""
    still_missed: tuple[str, ...] = ()
    """The new examples whose intent the retrained model still does not give."""
    overruled: tuple[tuple[str, str, str], ...] = ()
    """Text, intent and new label, where a label contradicts what the old model was sure of."""
    before: str
    after: str
    """The ids of the model that was in service, and of the retrained one."""
    regression: dict[str, Any] | None = None
    """In the shape of a replay's `comparison`."""


class Undone(NamedTuple):
    examples: tuple[Example, ...]
    is_model_restored: bool


def learn(
    files: Sequence[Path],
    learner: Learner,
    *,
    regression_set: Path | None = None,
    tolerance: int = 0,
    dry_run: bool = False,
    jobs: int = 1,
    on_step: OnStep = lambda step: None,
) -> Lesson:
    """Retrain with the files' accepted examples, and swap the model unless the regression set gets worse."""
    with _alone(learner.ledger):
        written, current = learner.written_examples(), learner.source()
        model = current.load(on_step).agent.model
        reader = AcceptedReader(model, written, learner.new_intent_advice)
        accepted = reader.read(files)
        rounds, known = learner.ledger.rounds(), learner.ledger.examples()
        new = tuple(sorted(set(accepted).difference(known), key=lambda example: example.text))
        lesson = Lesson(
            outcome="nothing_new",
            accepted=len(accepted),
            new=len(new),
            masked=reader.masked,
            before=model.id,
            after=model.id,
        )
        if not new and learner.has_learned_all():
            return lesson

        if regression_set:
            rows = regression.given_rows(regression_set, model, accepted)
        else:
            relabelled = {key_of(example.text) for example in new}
            kept = (example for example in known if key_of(example.text) not in relabelled)
            rows = regression.default_rows(model, written, kept)
        if not rows:
            raise InputError(
                "the model is clear about none of its training data; name a set with --regression"
            )
        with learner.trial(latest([*known, *new]), on_step) as trial:
            retrained = trial.load().agent.model
            changes = regression.compared(rows, current, trial, jobs)
            is_refused = is_worse(changes, tolerance)
            if not (is_refused or dry_run):
                # With nothing new, the last round is being made good after a kill or a fresh training.
                examples = new or rounds.pop().examples
                learner.adopt(trial, [*rounds, Round(examples, model.id, retrained.id)])
            return replace(
                lesson,
                outcome="refused" if is_refused else "would_learn" if dry_run else "learned",
                still_missed=tuple(
                    each.text for each in new if retrained.parse(each.text).intent.name != each.intent
                ),
                overruled=tuple(regression.overruled(model, new)),
                after=retrained.id,
                regression=changes,
            )


def undo(learner: Learner) -> Undone:
    """Take back the last round. Its examples are kept in `undone.jsonl` beside the ledger."""
    ledger = learner.ledger
    if not ledger.rounds():
        raise InputError(f"nothing has been learned, so there is nothing to undo (looked in {ledger.folder})")
    with _alone(ledger):
        *earlier, last = ledger.rounds()
        write_examples(ledger.undone_path, last.examples)
        is_restored = learner.restore(last)
        ledger.write(earlier)
    return Undone(last.examples, is_restored)


@contextmanager
def _alone(ledger: Ledger) -> Iterator[None]:
    try:
        ledger.folder.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(ledger.folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise DataError(ledger.folder, "another annai learn is at work here; wait for it to finish") from None
    except OSError as error:
        problem = f"cannot be written ({error.strerror or error}); check its permissions and the free space"
        raise DataError(Path(error.filename or ledger.folder), problem) from error
