"""Replaying a log from start to finish."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, TypeVar

from annai.agent.replay import labelling, review
from annai.agent.replay.changes import Changes
from annai.agent.replay.corrections import Correction
from annai.agent.replay.counting import Earliest, Tally, utterance_key
from annai.agent.replay.new_tasks import Request, candidate_tasks
from annai.agent.replay.outcomes import Outcome
from annai.agent.replay.reading import IntentNames, Log
from annai.agent.replay.replayer import Replayer
from annai.agent.replay.report import write_report
from annai.agent.replay.scores import Scores
from annai.agent.replay.sheets import Sheet
from annai.agent.replay.subject import Source, Subject
from annai.agent.replay.workers import replayed
from annai.errors import AnnaiError, DataError
from annai.nlu import FALLBACK
from annai.storage import private_file

T = TypeVar("T")

FORMAT_VERSION = 1
_MODELS_NAMED = 20


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """The files to write."""

    html: Path | None = None
    rows: Path | None = None
    """Each row's outcome, as JSON Lines."""
    to_label: Path | None = None
    label_count: int = 200
    review: Path | None = None
    """Candidate examples, from users' corrections and choices."""

    def check(self, log: Path) -> None:
        if not log.exists():
            raise DataError(log, "does not exist; name the log to replay")
        paths = [path for path in (self.html, self.rows, self.to_label, self.review) if path]
        for first, second in combinations([log, *paths], 2):
            if first.resolve() == second.resolve():
                raise DataError(second, "is named twice; give the log and each output a file of its own")
        for path in paths:
            if path.exists() and not path.is_file():
                raise DataError(path, "is not a file; name a file to write")


def replay(
    log: Path | str,
    source: Source | None = None,
    *,
    baseline: Source | None = None,
    outputs: Outputs | None = None,
    redact: bool = False,
    jobs: int = 1,
    on_progress: Callable[[str, int], None] = lambda stage, rows: None,
) -> dict[str, Any]:
    """Run a log through an agent, and return the summary that `annai replay --json` prints."""
    log, outputs = Path(log), outputs or Outputs()
    outputs.check(log)
    to_label = outputs.to_label and Sheet(outputs.to_label, labelling.COLUMNS)
    to_review = outputs.review and Sheet(outputs.review, review.COLUMNS)
    replayer = Replayer(source or Source(), baseline, redact)
    subjects = replayer.load()
    rows = Log(log, IntentNames({intent for each in subjects for intent in each.agent.model.intents}))
    try:
        with closing(_Findings(subjects, wants_doubts=bool(to_label))) as findings:
            outcomes = replayed(_counted(rows, "Read", on_progress), replayer, jobs)
            for outcome in _counted(_saved(outcomes, outputs.rows), "Replayed", on_progress):
                findings.add(outcome)
            if not findings.rows:
                raise DataError(log, " ".join(["holds no messages to replay.", *rows.notes()]))
            summary = {"format": FORMAT_VERSION, "log": log.name, "redacted": redact} | findings.as_json()
            summary["notes"] = [*rows.notes(), *findings.notes()]
            if to_label:
                chosen = labelling.worth_labelling(findings.doubts, outputs.label_count, to_label.listed())
                to_label.extend(chosen)
                summary["added_to_label"] = len(chosen)
            if to_review:
                to_review.extend(candidates := review.candidates(findings.corrections, to_review.listed()))
                summary["added_to_review"] = len(candidates)
    except (sqlite3.OperationalError, OSError) as error:
        raise AnnaiError(
            f"replay ran out of working space ({error}); set TMPDIR to a roomier folder"
        ) from error
    if outputs.html:
        write_report(outputs.html, summary)
    return summary


def _counted(items: Iterable[T], stage: str, on_progress: Callable[[str, int], None]) -> Iterator[T]:
    for count, item in enumerate(items, 1):
        if count % 1000 == 0:
            on_progress(stage, count)
        yield item


def _saved(outcomes: Iterable[Outcome], path: Path | None) -> Iterator[Outcome]:
    with ExitStack() as stack:
        draft = path and stack.enter_context(private_file(path))
        file = draft and stack.enter_context(draft.open("w", encoding="utf-8", errors="backslashreplace"))
        for outcome in outcomes:
            if file:
                file.write(json.dumps(outcome.as_json(), ensure_ascii=False) + "\n")
            yield outcome


class _Findings:
    """Everything that is kept of the outcomes as they stream past."""

    def __init__(self, subjects: list[Subject], *, wants_doubts: bool) -> None:
        self._subject, *self._baselines = subjects
        self._wants_doubts = wants_doubts
        self.rows = 0
        self.doubts: Tally[labelling.Doubt] = Tally()
        self.corrections: Tally[Correction] = Tally()
        self._requests: Tally[Request] = Tally()
        self._scores = Scores(self._subject)
        self._since_logged, self._since_baseline = Changes(), Changes()
        self._failures: Earliest[Outcome] = Earliest(1)
        self._intents: Counter[str] = Counter()
        self._logged_models: Counter[str] = Counter()
        self._conversations = self._corrections = self._turned_down = 0

    def add(self, outcome: Outcome) -> None:
        self.rows += 1
        self._conversations += outcome.is_first
        self._intents[outcome.answer.intent] += 1
        self._scores.add(outcome)
        if self._baselines:
            self._since_baseline.add(outcome, outcome.since_baseline, is_judged=bool(outcome.label))
        if (model := outcome.logged_model) is not None:
            self._since_logged.add(outcome, outcome.since_logged)
            if model in self._logged_models or len(self._logged_models) < _MODELS_NAMED:
                self._logged_models[model] += 1
        if outcome.words:
            self._turned_down += 1
            self._requests.add(
                utterance_key(outcome.text), Request(outcome.text, outcome.answer.intent, outcome.words)
            )
        for correction in outcome.corrections:
            self._corrections += 1
            self.corrections.add(f"{correction.intent} {utterance_key(correction.text)}", correction)
        if self._wants_doubts:
            labelling.add_doubt(self.doubts, outcome)
        if outcome.error:
            self._failures.add(outcome.line, outcome)

    def as_json(self) -> dict[str, Any]:
        logged = {"models": dict(self._logged_models)} | self._since_logged.as_json()
        comparisons = (
            {"model": each.agent.model.id} | self._since_baseline.as_json() for each in self._baselines
        )
        return {
            "model": self._subject.agent.model.id,
            "rows": self.rows,
            "conversations": self._conversations,
            "rejected": self._intents[FALLBACK],
            "failed": self._failures.total,
            "intents": dict(self._intents.most_common()),
            **self._scores.as_json(),
            "turned_down": self._turned_down,
            "new_tasks": candidate_tasks(self._requests),
            "corrections": self._corrections,
            "logged": logged if self._since_logged.compared else None,
            "comparison": next(comparisons, None),
        }

    def notes(self) -> Iterator[str]:
        if self._conversations == self.rows > 1:
            yield "No two rows share a conversation, so each was replayed on its own."
        yield from self._subject.agent.notes
        if withheld := sorted(self._subject.withheld & self._intents.keys()):
            yield f"The handlers of {', '.join(withheld)} were not called; --run-actions calls them."
        for failure in self._failures.items():
            total = self._failures.total
            yield f"Turns that failed: {total:,}. The first, on line {failure.line}: {failure.error}"
        yield from self._scores.notes()

    def close(self) -> None:
        for tally in (self.doubts, self.corrections, self._requests):
            tally.close()
