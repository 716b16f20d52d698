"""Rows in conversation order to their outcomes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from annai.agent.carnav.commands import SetHome
from annai.agent.replay.corrections import CorrectionFinder
from annai.agent.replay.judging import merit, type_of
from annai.agent.replay.new_tasks import request_words
from annai.agent.replay.outcomes import Answer, Change, Outcome, Verdict
from annai.agent.replay.redaction import Redactor, address_names
from annai.agent.replay.rows import Logged, Row
from annai.agent.replay.steps import Player, Step
from annai.agent.replay.subject import Source, Subject
from annai.agent.turn_log import result_of
from annai.nlu import FALLBACK
from annai.nlu.values import BUILT_IN_KINDS

_ANSWER_FIELDS = ("intent", "queries", "replies", "commands")
_UNDERSTOOD_FIELDS = ("intent", "entities")
_LOGGED_FIELDS = (*_UNDERSTOOD_FIELDS, "replies", "commands")


@dataclass(frozen=True)
class Replayer:
    source: Source
    baseline: Source | None = None
    redact: bool = False

    def load(self) -> list[Subject]:
        """The agent, and the baseline if there is one."""
        if self.redact:
            address_names()
        return [source.load() for source in (self.source, self.baseline) if source]

    def outcomes(self, rows: Iterable[Row]) -> Iterator[Outcome]:
        subjects = self.load()
        players = [Player(subject) for subject in subjects]
        # A task that only one agent has is still something that the other fails at.
        in_either_scope = frozenset().union(*(subject.in_scope for subject in subjects))
        conversation = None
        for row in rows:
            if row.is_restart or not row.conversation or row.conversation != conversation:
                conversation, first_line, previous = row.conversation, row.line, None
                finder, redactor = CorrectionFinder(subjects[0]), Redactor()
                for player in players:
                    player.start(row)
            if row.is_restart:
                continue
            steps = [player.step(row) for player in players]
            if row.is_unspoken:
                continue
            outcome = _outcome(steps[0], subjects[0], previous, finder)
            if self.baseline:
                change = _since_baseline(steps[1], steps[0], outcome.answer, in_either_scope)
                outcome = outcome._replace(since_baseline=change)
            if self.redact:
                _remember_private(redactor, steps)
                outcome = outcome.redacted(redactor, f"from line {first_line}")
            previous = row.text
            yield outcome


def _outcome(step: Step, subject: Subject, previous: str | None, finder: CorrectionFinder) -> Outcome:
    row, turn = step.row, step.turn
    ranking = turn.understanding.ranking if turn.understanding else ()
    first, second, *_ = [each.confidence for each in ranking[:2]] + [0.0, 0.0]
    kind = row.label and type_of(step, row.label, subject.in_scope)
    return Outcome(
        line=row.line,
        conversation=row.conversation,
        is_first=previous is None,
        previous=previous or "",
        text=row.text,
        answer=_answer(step),
        entities=tuple([each.query.entity for each in step.heard if each.counts]),
        task=step.task,
        best=ranking[0].name if ranking else FALLBACK,
        margin=first - second,
        is_answer=step.is_answer,
        label=row.label,
        type=kind,
        words=request_words(step, subject, kind),
        corrections=tuple(finder.after(step)),
        error=f"{type(turn.error).__name__}: {turn.error}" if turn.error else "",
        logged_model=row.logged and row.logged.model,
        since_logged=row.logged and _since_logged(row.logged, step, subject),
        since_baseline=None,
    )


def _answer(step: Step) -> Answer:
    turn = step.turn
    return Answer(
        turn.intent,
        round(turn.understanding.intent.confidence, 4) if turn.understanding else 0.0,
        tuple([each.surface for each in step.heard if each.counts]),
        turn.replies,
        tuple(_as_stored([command.as_json() for command in turn.commands])) if turn.commands else (),
    )


def _as_stored(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str))


def _since_logged(logged: Logged, step: Step, subject: Subject) -> Change | None:
    then, turn = logged.result, step.turn
    now = _as_stored(result_of(turn))
    if "replies" not in then and turn.understanding and then.get("intent") == turn.understanding.intent.name:
        return None  # Rasa logs the intent of the text, and not the task that it answers
    compared = _UNDERSTOOD_FIELDS if turn.intent in subject.withheld else _LOGGED_FIELDS
    fields = tuple(name for name in compared if name in then and then[name] != now[name])
    if not fields:
        return None
    confidence = then.get("confidence")
    before = Answer(
        str(then.get("intent")),
        confidence if isinstance(confidence, int | float) else 0.0,
        tuple(value for entity, value in _logged_entities(then) if entity not in BUILT_IN_KINDS),
        tuple(map(str, _listed(then, "replies"))),
        tuple(each for each in _listed(then, "commands") if isinstance(each, dict)),
    )
    return Change(before, fields)


def _listed(result: Mapping[str, Any], name: str) -> list[Any]:
    value = result.get(name)
    return value if isinstance(value, list) else []


def _logged_entities(result: Mapping[str, Any]) -> list[tuple[str, str]]:
    entities = (each for each in _listed(result, "entities") if isinstance(each, dict))
    return [(str(each.get("entity")), str(each.get("value"))) for each in entities]


def _since_baseline(old: Step, new: Step, answer: Answer, in_scope: frozenset[str]) -> Change | None:
    before = _answer(old)
    # Which words a model picks out of small talk is of no consequence.
    compared = [name for name in _ANSWER_FIELDS if name != "queries" or old.task or new.task]
    fields = tuple(name for name in compared if getattr(before, name) != getattr(answer, name))
    label = new.row.label
    gain = merit(new, label, in_scope) - merit(old, label, in_scope) if label else 0
    verdict: Verdict = "fixed" if gain > 0 else "broken" if gain < 0 else "changed"
    return Change(before, fields or ("queries",), verdict) if fields or gain else None


def _remember_private(redactor: Redactor, steps: list[Step]) -> None:
    row = steps[0].row
    if row.home and row.home.name != "自宅":
        redactor.remember("address", row.home.name)
    logged = _logged_entities(row.logged.result) if row.logged else []
    for entity, value in logged:
        redactor.remember(entity, value)
    for step in steps:
        for each in step.heard:
            redactor.remember(each.query.entity, each.surface, str(each.query.value))
        for command in step.turn.commands:
            if isinstance(command, SetHome) and command.home.name != "自宅":
                redactor.remember("address", command.home.name, *(each.surface for each in step.heard))
    # A query can be a piece of an address that would look harmless alone.
    masked = redactor.text(row.text)
    queries = [(each.surface, str(each.query.value)) for step in steps for each in step.heard if each.counts]
    queries += [(value, value) for entity, value in logged if entity not in BUILT_IN_KINDS]
    queries += [(query, query) for query in (row.label and row.label.queries) or ()]
    for surface, value in queries:
        if surface in row.text and surface not in masked and redactor.text(surface) == surface:
            redactor.remember("address", surface, value)
