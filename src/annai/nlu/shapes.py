"""Keeping the CRF to what its examples show, where they are too few to have taught it.

From five examples it cannot learn that 明日 is no cuisine, or that 19時半 is one time. But the grammars of
dates and quantities know both, and the examples say which of these each entity is.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annai.corpora import Example
from annai.nlu.discourse import is_retracted
from annai.nlu.entities import Run, Tag, measure_runs, without_overlaps
from annai.nlu.preprocess import Utterance
from annai.nlu.times import resolve
from annai.nlu.values import ANY_DAY, quantity

FEW_SPANS = 40
TEXT = "text"

_BARE = frozenset({"number", "count"})
_AMOUNTS = _BARE | {"money"}
_DATED = frozenset({"date", "time"})
_JOINT = re.compile("の|、| at | in the | |")
_LONGEST_TIME = 60


class Shape(NamedTuple):
    kinds: Sequence[str]
    """The kinds of measure that the entity's spans hold, with `TEXT` if some hold none."""
    is_whole: bool
    """False if a span is only part of a measure, as in [19](hour)時."""
    is_matched: bool
    """Whether the entity has regexes, and they match every span."""

    def takes(self, kind: str) -> bool:
        own = set(self.kinds)
        return kind in own or bool(
            own - _DATED - {TEXT} if kind in _BARE else kind in _AMOUNTS and own & _BARE
        )


@dataclass(frozen=True)
class Shapes:
    entities: Mapping[str, Shape]
    """Only of those with few spans."""
    takers: Mapping[str, Mapping[str, Sequence[Tag]]]
    """For each intent, the kinds of measure that always get the same label."""

    @classmethod
    def learn(cls, examples: Sequence[tuple[Example, Utterance]]) -> "Shapes":
        counts = Counter(span.entity for example, _ in examples for span in example.spans)
        scarce = {entity for entity, count in counts.items() if count < FEW_SPANS}
        intents = defaultdict(set)
        for example, _ in examples:
            intents[example.intent].update(scarce.intersection(span.entity for span in example.spans))
        seen: dict[str, list[tuple[str, bool, bool]]] = defaultdict(list)
        labels: dict[tuple[str, str], set[Tag | None]] = defaultdict(set)
        for example, utterance in examples:
            if not intents[example.intent]:
                continue
            measures, runs = _measures(utterance), list(_labelled_runs(example, utterance))
            for run in runs:
                measure = _measure_of(run, measures, utterance)
                is_part = measure is not None and (run.start > measure.start or run.end < measure.end)
                seen[run.tags[0].entity].append((_kind(measure), is_part, _is_matched(run, utterance)))
            for measure in measures:
                tags = (run.tags[0] for run in runs if run[:2] == measure[:2])
                labels[example.intent, _kind(measure)].add(next(tags, None))
        shapes = {
            entity: Shape(sorted(set(kinds)), not any(parts), all(matches))
            for entity in sorted(scarce)
            for kinds, parts, matches in [zip(*seen[entity], strict=True)]
        }
        return cls(
            shapes, {intent: _takers(intent, own, labels) for intent, own in sorted(intents.items()) if own}
        )

    def corrected(self, utterance: Utterance, intent: str, runs: list[Run]) -> list[Run]:
        takers = self.takers.get(intent)
        if not (takers or any(run.tags[0].entity in self.entities for run in runs)):
            return runs
        measures = _measures(utterance)
        kept = [each for run in runs if (each := self._fitted(run, measures, utterance))]
        taken = [
            measure._replace(tags=takers[_kind(measure)])
            for measure in measures
            if takers and _kind(measure) in takers and not is_retracted(utterance, measure.end)
        ]
        return without_overlaps([*kept, *taken])

    def _fitted(self, run: Run, measures: Sequence[Run], utterance: Utterance) -> Run | None:
        shape = self.entities.get(run.tags[0].entity)
        if shape is None:
            return run
        measure = _measure_of(run, measures, utterance)
        is_listed = _is_matched(run, utterance, or_named=True)
        if measure is None:
            return run if is_listed or (TEXT in shape.kinds and not shape.is_matched) else None
        if not shape.takes(_kind(measure)) or (shape.is_matched and not _DATED.intersection(shape.kinds)):
            return run if is_listed and run.start <= measure.start and measure.end <= run.end else None
        return (
            Run(min(run.start, measure.start), max(run.end, measure.end), run.tags) if shape.is_whole else run
        )


def _takers(
    intent: str, entities: set[str], labels: Mapping[tuple[str, str], set[Tag | None]]
) -> dict[str, tuple[Tag]]:
    """A bare number can be anything, so it is left to the CRF."""
    return {
        kind: (tag,)
        for (own, kind), tags in sorted(labels.items())
        for tag in tags
        if own == intent and kind not in _BARE and len(tags) == 1 and tag and tag.entity in entities
    }


def _labelled_runs(example: Example, utterance: Utterance) -> Iterator[Run]:
    starts = utterance.normalized.starts
    for span in example.spans:
        tags = (Tag(span.entity, span.role, span.group),)
        yield Run(bisect_left(starts, span.start), bisect_left(starts, span.end), tags)


def _measures(utterance: Utterance) -> list[Run]:
    return [
        part
        for run in without_overlaps(measure_runs(utterance))
        for part in _date_and_time(run, utterance.key)
    ]


def _date_and_time(run: Run, key: str) -> list[Run]:
    """明日の朝7時 is two measures, of which the date is as short as it can be."""
    splits: dict[str, list[Run]] = {}
    if _kind(run) == "time" and run.end - run.start <= _LONGEST_TIME:
        for joint in _JOINT.finditer(key, run.start + 2, run.end - 1):
            date = resolve(key[run.start : joint.start()], ANY_DAY)
            if date and "T" not in date and "T" in (resolve(key[joint.end() : run.end], ANY_DAY) or ""):
                splits.setdefault(
                    date, [Run(run.start, joint.start(), (Tag("date"),)), run._replace(start=joint.end())]
                )
    return next(reversed(splits.values()), [run])


def _measure_of(run: Run, measures: Sequence[Run], utterance: Utterance) -> Run | None:
    """The measure that the run is, or is part of. A name such as 国道246号 only holds one."""
    touched = [each for each in measures if each.start < run.end and run.start < each.end]
    key = utterance.key[run.start : run.end]
    covered = sum(min(each.end, run.end) - max(each.start, run.start) for each in touched)
    if touched and (covered == len(key) or resolve(key, ANY_DAY)):
        return Run(touched[0].start, touched[-1].end, touched[-1].tags)
    return None if quantity(key) is None else run._replace(tags=(Tag("number"),))


def _kind(measure: Run | None) -> str:
    return measure.tags[0].entity if measure else TEXT


def _is_matched(run: Run, utterance: Utterance, *, or_named: bool = False) -> bool:
    """Whether one of the entity's regexes matches exactly the run."""
    return any(
        sense.entity == run.tags[0].entity and (or_named or sense.value == "")
        for token in utterance.tokens
        if (token.start, token.end) == run[:2]
        for sense in token.senses
    )
