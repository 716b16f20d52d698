"""Where the entities of an utterance are, according to the dictionaries, the patterns and the CRF."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from annai.nlu.discourse import core, is_retracted
from annai.nlu.durations import DURATION
from annai.nlu.english_numerals import ENGLISH_NUMBER
from annai.nlu.patterns import MEASURES
from annai.nlu.preprocess import NOMINAL, Token, Utterance
from annai.nlu.times import find_times
from annai.nlu.understanding import Understanding
from annai.nlu.values import BUILT_IN_KINDS

_HIRAGANA = re.compile("[ぁ-ゖ]")
_ALSO_IN_NAMES = frozenset({"の", "-", "・", "ここ", "そこ"})


class Tag(NamedTuple):
    entity: str
    role: str | None = None
    group: str | None = None


class Run(NamedTuple):
    """An entity at `start:end` of the normalised text."""

    start: int
    end: int
    tags: Sequence[Tag]
    """Usually one, but a span can be labelled as several things."""


def listed_runs(utterance: Utterance, unwanted_codes: Container[str] = ()) -> Iterator[Run]:
    """The dictionary words, regexes and codes that the speaker has not taken back, once for each entity."""
    named = [token for token in utterance.tokens if token.senses]
    for token in named:
        if token is named[-1] or not is_retracted(utterance, token.end):
            for sense in token.senses:
                if sense.category not in MEASURES and not (sense.category in unwanted_codes and sense.value):
                    yield Run(token.start, token.end, (Tag(sense.entity),))


def measure_runs(utterance: Utterance) -> Iterator[Run]:
    """Dates, times, numbers and quantities. Where they overlap, the first is the best."""
    key = utterance.key
    for start, end, kind in find_times(key):
        yield Run(start, end, (Tag(kind),))
    quantities = [
        Run(token.start, token.end, (Tag(token.senses[0].category),))
        for token in utterance.tokens
        if token.senses and token.senses[0].category in MEASURES
    ]
    if key.isascii() or any(run.tags[0].entity == "duration" for run in quantities):
        yield from (Run(*found.span(), (Tag("duration"),)) for found in re.finditer(DURATION, key))
    yield from quantities
    if key.isascii():
        yield from (Run(*found.span(), (Tag("number"),)) for found in re.finditer(ENGLISH_NUMBER, key))


def without_overlaps(runs: Iterable[Run]) -> list[Run]:
    """In the order of the text, leaving out each run that overlaps an earlier one."""
    kept = []
    taken: set[int] = set()
    for run in runs:
        if taken.isdisjoint(positions := range(run.start, run.end)):
            taken.update(positions)
            kept.append(run)
    return sorted(kept)


def bare_run(understanding: Understanding, entities: Sequence[str]) -> Run | None:
    """The core of the utterance as one of the entities; as the first, if nothing says what it is."""
    utterance = understanding.utterance
    indices = core(utterance)
    if not indices:
        return None
    tokens = utterance.tokens[indices.start : indices.stop]
    span = utterance.span(tokens[0], tokens[-1])
    named = [entity.entity for entity in understanding.entities if (entity.start, entity.end) == span]
    if len(tokens) == 1:
        named += [sense.entity for sense in tokens[0].senses]
    # A number or a date can be the answer to any question.
    if all(entity in BUILT_IN_KINDS for entity in named) and all(map(_may_be_in_a_name, tokens)):
        named += entities
    entity = next((entity for entity in named if entity in entities), None)
    return None if entity is None else Run(tokens[0].start, tokens[-1].end, (Tag(entity),))


def _may_be_in_a_name(token: Token) -> bool:
    word = token.word
    is_babble = not word.known and _HIRAGANA.search(word.surface)
    return (word.pos in NOMINAL or word.surface in _ALSO_IN_NAMES) and not is_babble
