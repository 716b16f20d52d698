"""What the labelled spans of the examples say about entities, besides the CRF's weights."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from annai.corpora import Example
from annai.nlu.discourse import is_retracted
from annai.nlu.entities import Run, Tag, listed_runs, measure_runs, without_overlaps
from annai.nlu.extractor import Found
from annai.nlu.patterns import CODES
from annai.nlu.preprocess import Utterance
from annai.nlu.shapes import Shapes


@dataclass(frozen=True, kw_only=True)
class Slots:
    labels: Sequence[Sequence[Tag]]
    """What each of the CRF's labels stands for."""
    entities: Mapping[str, Collection[str]]
    """The entities that each intent's examples hold."""
    doubted: Collection[str]
    """Entities whose dictionary words the examples sometimes leave unlabelled, so that the CRF decides."""
    shapes: Shapes
    keeps_retracted: bool
    """Whether the examples label the first name too in 大阪じゃなくて金沢."""
    measures: bool
    """Whether dates, times, numbers and quantities are entities even where no example labels them."""

    @classmethod
    def learn(cls, examples: Sequence[tuple[Example, Utterance]], *, measures: bool) -> "Slots":
        entities = defaultdict(set)
        for example, _ in examples:
            for span in example.spans:
                entities[example.intent].add(span.entity)
        labelled = set().union(*entities.values())
        doubted = {
            run.tags[0].entity
            for example, utterance in examples
            for run in listed_runs(utterance)
            if example.intent in entities and not _is_labelled(run, example, utterance)
        }
        return cls(
            labels=sorted({tags for example, _ in examples for tags in _tagged(example).values()}, key=repr),
            entities={intent: sorted(own) for intent, own in sorted(entities.items())},
            doubted=sorted(doubted & labelled),
            keeps_retracted=any(_labels_retracted(*each) for each in examples),
            shapes=Shapes.learn(examples),
            measures=measures,
        )

    @cached_property
    def _unwanted_codes(self) -> frozenset[str]:
        return frozenset() if self.measures else CODES.difference(*self.entities.values())

    def found_in(self, example: Example, utterance: Utterance) -> Iterator[Found]:
        """The example's spans as the CRF learns them, each widened to whole tokens."""
        extents = [utterance.span(token, token) for token in utterance.tokens] if example.spans else []
        taken = 0
        for (start, end), tags in sorted(_tagged(example).items()):
            inside = [
                index
                for index, extent in enumerate(extents)
                if start < extent[1] and extent[0] < end and index >= taken
            ]
            if inside:
                yield Found(self.labels.index(tags), inside[0], taken := inside[-1] + 1)

    def runs(self, utterance: Utterance, intent: str, found: Sequence[Run]) -> list[Run]:
        """What the CRF found, together with the dictionary words and measures that it leaves room for."""
        own = self.entities.get(intent)
        if len(found) > 1 and not self.keeps_retracted:
            standing = [run for run, after in pairwise(found) if not _replaces(after, run, utterance)]
            found = [*standing, found[-1]]
        listed = [
            run
            for run in listed_runs(utterance, self._unwanted_codes)
            if own is None
            or run.tags[0].entity not in self.doubted
            or (not found and run.tags[0].entity in own)
        ]
        if listed:
            listed.sort(key=lambda run: run.tags[0].entity not in (own or ()))
            found = [run for run in found if not _is_overruled(run, listed)]
        runs = self.shapes.corrected(utterance, intent, without_overlaps([*found, *listed]))
        return without_overlaps([*runs, *measure_runs(utterance)]) if self.measures else runs


def _tagged(example: Example) -> dict[tuple[int, int], tuple[Tag, ...]]:
    tags: dict[tuple[int, int], tuple[Tag, ...]] = defaultdict(tuple)
    for span in example.spans:
        tags[span.start, span.end] += (Tag(span.entity, span.role, span.group),)
    return tags


def _replaces(after: Run, run: Run, utterance: Utterance) -> bool:
    return after.tags == run.tags and is_retracted(utterance, run.end)


def _labels_retracted(example: Example, utterance: Utterance) -> bool:
    return any(
        span.entity == after.entity
        and is_retracted(utterance, bisect_left(utterance.normalized.starts, span.end))
        for span, after in pairwise(example.spans)
    )


def _is_labelled(run: Run, example: Example, utterance: Utterance) -> bool:
    """Whether a span holds the run. One of the same extent must also name its entity."""
    start, end = utterance.normalized.starts[run.start], utterance.normalized.ends[run.end - 1]
    return any(
        span.start <= start
        and end <= span.end
        and (span.end - span.start > end - start or span.entity == run.tags[0].entity)
        for span in example.spans
    )


def _is_overruled(run: Run, listed: Sequence[Run]) -> bool:
    """Whether the dictionaries know exactly these words, and only as other entities."""
    known = {other.tags[0].entity for other in listed if (other.start, other.end) == (run.start, run.end)}
    return bool(known) and known.isdisjoint(tag.entity for tag in run.tags)
