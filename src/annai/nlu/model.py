"""A trained model: text in, `Understanding` out."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from annai.corpora import Dataset, Entry
from annai.errors import InputError, TooLongError
from annai.nlu.cuts import Cuts, cut
from annai.nlu.dictionary import Dictionary
from annai.nlu.discourse import calls_off, final_predicate, is_prohibition
from annai.nlu.encoder import Encoder, Floats
from annai.nlu.entities import Run, bare_run
from annai.nlu.extractor import Extractor
from annai.nlu.features import Featurizer
from annai.nlu.judge import Judge
from annai.nlu.preprocess import Finder, Utterance, preprocess
from annai.nlu.rejection import Endings, Rejection
from annai.nlu.settings import Settings
from annai.nlu.slots import Slots
from annai.nlu.synonyms import synonym_entries
from annai.nlu.understanding import FALLBACK, Entity, Intent, Understanding
from annai.nlu.values import Values

MAX_TEXT_LENGTH = 2000
_RANKED = 10


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Model:
    id: str
    """A short hash of what was learned, which tells one model from another in logs."""
    settings: Settings
    dictionary: Dictionary
    regexes: Sequence[tuple[str, re.Pattern[str]]]
    cuts: Cuts
    featurizer: Featurizer
    encoder: Encoder
    judge: Judge
    extractor: Extractor
    slots: Slots
    values: Values
    endings: Mapping[str, Endings]
    finders: Sequence[Finder] = ()
    """They are neither trained on nor saved."""

    @property
    def rejection(self) -> Rejection:
        return self.settings.rejection

    @property
    def intents(self) -> tuple[str, ...]:
        return tuple(intent for intent in self.judge.intents if intent != FALLBACK)

    def parse(self, text: str, *, now: datetime | None = None) -> Understanding:
        """Dates and times count from `now`, in its zone; by default from this computer's clock."""
        if not isinstance(text, str):
            raise InputError(f"expected text, not {type(text).__name__}; decode or convert it first")
        if len(text) > MAX_TEXT_LENGTH:
            raise TooLongError(MAX_TEXT_LENGTH)
        utterance = preprocess(text, self.dictionary, self.regexes, self.finders)
        if all(token.word.pos == "記号" for token in utterance.tokens):
            return Understanding(text, Intent(FALLBACK, 0.0), (), (), False, utterance, now)
        pieces = cut(utterance, self.cuts)
        vectors = self.encoder(pieces)
        negated = is_prohibition(utterance)
        intent, ranking = self._judge(utterance, vectors, negated)
        runs = self._runs(utterance, pieces, vectors, ranking[0].name if ranking else FALLBACK)
        return Understanding(
            text, intent, ranking, self._entities(utterance, runs, now), negated, utterance, now
        )

    def parse_many(self, texts: Iterable[str], *, now: datetime | None = None) -> Iterator[Understanding]:
        """Each text in turn, as it is asked for."""
        if isinstance(texts, str):
            raise InputError("parse_many takes a list of texts; use parse for a single one")
        return (self.parse(text, now=now) for text in texts)

    def extract(self, understanding: Understanding, intent: str) -> tuple[Entity, ...]:
        """The entities of a parsed text, supposing that it has this intent."""
        utterance = understanding.utterance
        if not utterance.tokens:
            return ()
        pieces = cut(utterance, self.cuts)
        runs = self._runs(utterance, pieces, self.encoder(pieces), intent)
        return self._entities(utterance, runs, understanding.now)

    def answer(self, understanding: Understanding, entities: Sequence[str]) -> Entity | None:
        """The utterance as the value of one of these entities, if it is a bare name or quantity."""
        run = bare_run(understanding, entities)
        return run and self._entities(understanding.utterance, [run], understanding.now)[0]

    def with_lookups(self, entries: Iterable[Entry]) -> "Model":
        """The model with these entries in place of those it had in their categories. Nothing is trained."""
        lookups = Dataset(entries=list(entries), synonyms=dict(self.values.synonyms[""]))
        dictionary = self.dictionary.replacing(
            [*lookups.entries, *synonym_entries(lookups)], lookups.synonyms
        )
        digest = hashlib.sha256(self.id.encode() + dictionary.to_bytes()).hexdigest()
        return replace(self, id=digest[: len(self.id)], dictionary=dictionary)

    def save(self, folder: Path | str) -> None:
        """Write the model as a whole or not at all. A model already in the folder is replaced."""
        from annai.nlu import model_files

        model_files.save(self, Path(folder))

    @classmethod
    def load(cls, folder: Path | str) -> "Model":
        from annai.nlu import model_files

        return model_files.load(Path(folder))

    def _judge(
        self, utterance: Utterance, vectors: Floats, negated: bool
    ) -> tuple[Intent, tuple[Intent, ...]]:
        names, rejection = self.judge.intents, self.rejection
        array = self.judge.probabilities(self.featurizer(utterance), vectors)
        order, probabilities = array.argsort()[: -_RANKED - 2 : -1].tolist(), array.tolist()
        ranking = tuple(
            [Intent(names[index], probabilities[index]) for index in order if names[index] != FALLBACK][
                :_RANKED
            ]
        )
        if not ranking:
            return Intent(FALLBACK, 0.0), ()
        best = ranking[0]
        accepted = best.confidence >= rejection.threshold and names[order[0]] != FALLBACK
        if accepted and best.name not in rejection.background:
            if negated and self.endings[best.name].are_contradicted_by_forbidding(final_predicate(utterance)):
                return Intent(FALLBACK, 0.0), ranking
            if not self.endings[best.name].removes and calls_off(utterance.key):
                return Intent(FALLBACK, 0.0), ranking
            rest = sum([probabilities[index] for index in self._background])
            accepted = best.confidence >= rejection.caution * rest
        return best if accepted else Intent(FALLBACK, best.confidence), ranking

    def _runs(self, utterance: Utterance, pieces: Utterance, vectors: Floats, intent: str) -> list[Run]:
        tokens, labels = pieces.tokens, self.slots.labels
        spans = self.extractor.spans(vectors[:, self.judge.network.shape[1] :], self._indices[intent])
        found = [
            Run(tokens[first].start, tokens[stop - 1].end, labels[label]) for label, first, stop in spans
        ]
        return self.slots.runs(utterance, intent, found)

    def _entities(
        self, utterance: Utterance, runs: Iterable[Run], now: datetime | None
    ) -> tuple[Entity, ...]:
        _, starts, ends = utterance.normalized
        return tuple(
            [
                Entity(
                    entity,
                    starts[start],
                    ends[end - 1],
                    self.values.of(entity, utterance, start, end, self.dictionary, now),
                    role,
                    group,
                )
                for start, end, tags in runs
                for entity, role, group in tags
            ]
        )

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {intent: index for index, intent in enumerate(self.judge.intents)}

    @cached_property
    def _background(self) -> list[int]:
        others = {FALLBACK, *self.rejection.background}
        return [index for intent, index in self._indices.items() if intent in others]
