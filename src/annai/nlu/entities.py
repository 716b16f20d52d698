"""Entities with their offsets and canonical values, from the CRF, the dictionaries and the patterns."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence

from annai.nlu.dictionary import Dictionary, Sense
from annai.nlu.discourse import core, is_retracted
from annai.nlu.extractor import Run
from annai.nlu.numerals import WRITTEN, value_of
from annai.nlu.patterns import MEASURES
from annai.nlu.preprocess import NOMINAL, Token, Utterance
from annai.nlu.understanding import Entity, Understanding

# Block and route numbers. Other kanji numerals belong to names: 六本木, 一番町.
_NUMBERED = re.compile(
    rf"(?<![0-9]){WRITTEN}(?=丁目|番地|番(?![町丁])|号|[の-][0-9〇一二三四五六七八九十])"
    rf"|(?:(?<=丁目)|(?<=[0-9一二三四五六七八九十][の-])){WRITTEN}$"
)
_HIRAGANA = re.compile("[ぁ-ゖ]")
_ALSO_IN_NAMES = frozenset({"の", "-", "・", "ここ", "そこ"})
_SPACE_BESIDE_JAPANESE = re.compile(r"\s+(?![0-9A-Za-z])|(?<![0-9A-Za-z])\s+|[\x00-\x1f\ud800-\udfff]")


def matched_runs(utterance: Utterance, entities: Collection[str] | None = None) -> Iterator[Run]:
    """The dictionary words and patterns that the speaker has not taken back, of these entities or of all."""
    for index, token in enumerate(utterance.tokens):
        for sense in token.senses:
            if (entities is None or sense.entity in entities) and not _is_replaced(utterance, index):
                yield Run(sense.entity, index, index + 1)
                break


def with_measures(utterance: Utterance, runs: Sequence[Run]) -> list[Run]:
    """The runs, and the numbers and quantities outside them."""
    measures = [
        measure
        for measure in matched_runs(utterance, MEASURES)
        if not any(run.first <= measure.first < run.stop for run in runs)
    ]
    return sorted([*runs, *measures], key=lambda run: run.first)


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
    if not named or MEASURES.issuperset(named):
        named = list(entities) if all(map(_may_be_in_a_name, tokens)) else []
    return next((Run(entity, indices.start, indices.stop) for entity in named if entity in entities), None)


def _may_be_in_a_name(token: Token) -> bool:
    word = token.word
    is_babble = not word.known and _HIRAGANA.search(word.surface)
    return (word.pos in NOMINAL or word.surface in _ALSO_IN_NAMES) and not is_babble


def entity_of(utterance: Utterance, run: Run, dictionary: Dictionary) -> Entity:
    tokens = utterance.tokens[run.first : run.stop]
    start, end = utterance.span(tokens[0], tokens[-1])
    return Entity(run.entity, start, end, _value(utterance, tokens, run.entity, dictionary))


def _is_replaced(utterance: Utterance, index: int) -> bool:
    tokens = utterance.tokens
    return any(token.senses for token in tokens[index + 1 :]) and is_retracted(utterance, tokens[index])


def _value(
    utterance: Utterance, tokens: Sequence[Token], entity: str, dictionary: Dictionary
) -> str | int | float:
    if len(tokens) == 1 and tokens[0].senses:
        return _preferred(tokens[0].senses, entity).value
    key = utterance.key[tokens[0].start : tokens[-1].end]
    if senses := dictionary.senses(key):
        return _preferred(senses, entity).value
    pieces = []
    position = utterance.span(tokens[0], tokens[0])[0]
    for token in tokens:
        end = utterance.span(token, token)[1]
        # Inside a compound only a reading is replaced: よこはまえき西口, but not the セブン of セブンパーク.
        is_reading = (
            token.senses
            and token.word.surface == token.word.reading
            and token.senses[0].entity not in MEASURES
        )
        pieces.append(str(token.senses[0].value) if is_reading else utterance.text[position:end])
        position = end
    spelled = _SPACE_BESIDE_JAPANESE.sub("", unicodedata.normalize("NFKC", "".join(pieces)))
    return _NUMBERED.sub(lambda numeral: str(value_of(numeral[0])), spelled)


def _preferred(senses: Sequence[Sense], entity: str) -> Sense:
    return next((sense for sense in senses if sense.entity == entity), senses[0])
