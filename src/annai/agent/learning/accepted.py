"""The examples that a person accepted in a review file or labelled in a table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from annai.agent.replay import cells
from annai.agent.replay.reading import IntentNames, records
from annai.agent.replay.redaction import is_masked
from annai.corpora import Example, Span
from annai.corpora.files import faults_at
from annai.corpora.markup import parse_markup
from annai.errors import DataError, InputError
from annai.nlu import FALLBACK, Entity, Model, Understanding
from annai.nlu.normalize import key_of
from annai.nlu.rejection import OUT_OF_SCOPE


class AcceptedReader:
    def __init__(self, model: Model, written: Sequence[Example], new_intent_advice: str) -> None:
        self._model, self._advice = model, new_intent_advice
        self._intents = {FALLBACK, *model.intents, *filter(None, (example.intent for example in written))}
        self._names = IntentNames(self._intents)
        self._entities: dict[str, Counter[str]] = defaultdict(Counter)
        for example in written:
            self._entities[example.intent].update(span.entity for span in example.spans)
        self.masked = 0
        """Accepted rows that were left out since `--redact` had masked part of them."""

    def read(self, paths: Sequence[Path]) -> list[Example]:
        found: dict[str, Example] = {}
        for path in paths:
            for line, row in _accepted_rows(path):
                with faults_at(path, line) as source:
                    if example := self._example(row, source):
                        first = found.setdefault(key_of(example.text), example)
                        if first.intent != example.intent:
                            raise InputError(
                                f"{first.source} labels this text {first.intent}; keep one of them"
                            )
        return list(found.values())

    def _example(self, row: Mapping[str, Any], source: str) -> Example | None:
        if cells.flag_of("asr_error", row.get("asr_error")):
            return None
        text, spans = parse_markup(cells.text_of(row.get("text")))
        if is_masked(text):
            self.masked += 1
            return None
        example = Example.checked(text, spans, self._intent(row.get("intent")), source)
        if spans or not self._entities[example.intent]:
            return example
        spans = list(self._spans(self._model.parse(text), example.intent, row))
        return Example.checked(text, spans, example.intent, source)

    def _intent(self, value: object) -> str:
        intent = self._names.of(value)
        if intent in self._intents:
            return intent
        if intent in OUT_OF_SCOPE:
            return FALLBACK
        if not intent:
            raise InputError("the row is accepted but has no intent; fill it in")
        near = " or ".join(get_close_matches(intent, sorted(self._intents), 2)) or "one that it has"
        raise InputError(f"the model has no intent {intent}; write {near}, or out_of_scope ({self._advice})")

    def _spans(self, understanding: Understanding, intent: str, row: Mapping[str, Any]) -> Iterator[Span]:
        """Where the row's queries lie; without any column for them, those that the model finds."""
        text, usual = understanding.text, self._entities[intent]
        found = [each for each in self._model.extract(understanding, intent) if each.entity in usual]
        queries = cells.queries_of(row, text)
        if queries is None:
            yield from (Span(each.start, each.end, each.entity) for each in found)
            return
        written = cells.spans_of(row)
        if "queries" not in row:
            yield from written
            return
        for query, extent in zip(queries, cells.located(queries, text), strict=True):
            by_value = ((each.start, each.end) for each in found if key_of(str(each.value)) == key_of(query))
            if not (extent := extent or next(by_value, None)):
                raise InputError(
                    f"the query {query} is not in the text; write it as it was said, or remove it"
                )
            start, end = extent
            # A span that is written out in `entities` knows its entity best.
            known: list[Span | Entity] = [*(each for each in written if each.entity in usual), *found]
            overlapping = (each.entity for each in known if each.start < end and start < each.end)
            yield Span(start, end, next(overlapping, usual.most_common(1)[0][0]))


def _accepted_rows(path: Path) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """In a review file, the rows marked under `accept`; in any other table, those with an intent."""
    rows = list(records(path))
    if not any("intent" in row for _, row in rows) and rows:
        raise DataError(path, "has no intent column; for a log, run annai replay LOG --review FILE first")
    is_review = any("accept" in row or "then_said" in row for _, row in rows)
    for line, row in rows:
        with faults_at(path, line):
            is_accepted = (
                cells.flag_of("accept", row.get("accept"))
                if is_review
                else not cells.is_blank(row.get("intent"))
            )
        if is_accepted:
            yield line, row
