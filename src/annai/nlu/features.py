"""What the task judge sees of an utterance: weighted words, word classes and character n-grams."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import add
from zlib import crc32

from annai.nlu.discourse import CONTENT, Clauses, clauses, courtesy_start, is_negated, without_fillers
from annai.nlu.morphemes import morphemes
from annai.nlu.normalize import normalize
from annai.nlu.preprocess import Token, Utterance
from annai.nlu.traits import GRAMMAR, Traits

Features = dict[str, float]

_PRIVATE_USE = range(0xE000, 0xF900)
_EMPHASIS = 1.5
_CLASS_REACH = 3
_DISMISSED_WEIGHT = 0.3
_REASON_WEIGHT = 0.5
_OBJECTION_REACH = 10
_NARROW_TRAIT_WEIGHT, _BROAD_TRAIT_WEIGHT = 2.5, 1.2


@dataclass(frozen=True, kw_only=True)
class FeatureSettings:
    decay: float = 0.96
    """Morpheme i of n weighs decay^(n-i): Japanese puts the request last."""
    categories: bool = True
    """Replace dictionary words by their category."""
    names: bool = True
    """Keep such a word as a feature too, so that 照明つけて differs from エアコンつけて."""
    bigram_pos: tuple[str, ...] = tuple(sorted(CONTENT))
    """The parts of speech that bigrams join, skipping all others. With none, they join all neighbours."""
    classes: bool = True
    """Add word classes and their pairs, so that 音…上げて says something about 声…高めて."""
    characters: bool = True
    """Add character 1- to 3-grams of the text, and 2- and 3-grams of its reading."""
    discourse: bool = True
    """Mark words that are negated, dismissed or objected to, and weigh reasons less than requests."""


@dataclass(frozen=True)
class Featurizer:
    settings: FeatureSettings
    word_classes: Mapping[str, str]
    """Lemmas with the name of their class."""
    traits: Traits

    def __call__(self, utterance: Utterance) -> Features:
        """Punctuation is ignored, since one recogniser prints it and another does not.

        Word features start with a space, which keeps them apart from character n-grams.
        """
        tokens = without_fillers(utterance)
        parts = clauses(utterance.key) if self.settings.discourse else Clauses(0, 0, 0)
        features: Features = {}
        if self.settings.discourse:
            # One feature for all polite endings, whose many n-grams would otherwise outweigh a short request.
            end = courtesy_start(utterance.key)
            if tokens and tokens[0].end <= end < tokens[-1].end:
                tokens = [token for token in tokens if token.start < end]
                features[" please"] = _EMPHASIS
        if self.settings.characters:
            self._add_characters(features, utterance.key, tokens, parts.dismissed)
        weights = [self.settings.decay**distance for distance in reversed(range(len(tokens)))]
        if parts.reason or parts.dismissed:
            weights = [
                weight * _clause_weight(token, parts) for token, weight in zip(tokens, weights, strict=True)
            ]
        self._add_words(features, tokens, weights, parts)
        self._add_traits(features, tokens, weights)
        return features

    def _add_words(
        self, features: Features, tokens: Sequence[Token], weights: Sequence[float], parts: Clauses
    ) -> None:
        settings = self.settings
        previous = "^"
        earlier_classes: list[str] = []
        for index, (token, weight) in enumerate(zip(tokens, weights, strict=True)):
            term, word_class = self._term(token)
            features[" " + term] = weight
            if settings.names:
                features[" " + token.word.lemma] = weight
            if settings.bigram_pos and token.word.pos not in settings.bigram_pos and not word_class:
                continue
            if settings.discourse and is_negated(tokens, index):
                term, word_class = term + "¬", word_class and word_class + "¬"
                features[" " + term] = weight
            features[f" {previous} {term}"] = weight
            if token.senses and index and settings.classes:
                # A noun right before a dictionary word makes a name of it: 牧野植物園 is not just any 植物園.
                features[f" {tokens[index - 1].word.pos}+{term}"] = weight * _EMPHASIS
            previous = term
            if token.end <= parts.dismissed:
                features[" ✗" + term] = features[" ✗" + word_class] = weight / _clause_weight(token, parts)
            if parts.objection - _OBJECTION_REACH < token.end <= parts.objection:
                features[" !" + term] = features[" !" + word_class] = weight * _EMPHASIS
            if word_class:
                features[" " + word_class] = weight * _EMPHASIS
                for earlier in earlier_classes[-_CLASS_REACH:]:
                    features[f" {earlier}…{word_class}"] = weight * _EMPHASIS
                earlier_classes.append(word_class)
        features[f" {previous} $"] = 1.0

    def _add_traits(self, features: Features, tokens: Sequence[Token], weights: Sequence[float]) -> None:
        """Each word's traits, and pairs of words' first traits."""
        earlier: list[str] = []
        before = None
        for (_, _, word, senses), weight in zip(tokens, weights, strict=True):
            traits = (before and self.traits.of_compound(before, word)) or self.traits.of(word)
            before = None if word.pos in GRAMMAR else word
            if not traits or (senses and not self.settings.names):
                continue
            for feature, strength in _trait_features(traits):
                features[feature] = weight * strength
            first = traits[0]
            for other in earlier[-2:]:
                features[f" #{first} {other}" if first < other else f" #{other} {first}"] = weight
            earlier.append(first)

    def _term(self, token: Token) -> tuple[str, str]:
        """The word as the judge knows it, and its class if it has one."""
        settings, word = self.settings, token.word
        if settings.categories and token.senses:
            term = f"<{token.senses[0].category}>"
            word_class = f"<{token.senses[0].entity}>"
        elif settings.categories and word.kind == "地名":
            term, word_class = "<地名>", "<place>"
        else:
            term, word_class = word.lemma, self.word_classes.get(word.lemma, "")
        return term, word_class if settings.classes else ""

    def _add_characters(self, features: Features, key: str, tokens: Sequence[Token], dismissed: int) -> None:
        spelled, read = ["^"], ["^"]
        for start, end, word, senses in tokens:
            if end <= dismissed:
                continue
            if senses and self.settings.categories and senses[0].category != "number":
                spelled.append(placeholder := _placeholder(senses[0].category))
                read.append(placeholder)
            else:
                spelled.append(key[start:end])
                read.append(word.reading)
        _add_ngrams(features, "".join(read) + "$", range(2, 4), self.settings.decay)
        _add_ngrams(features, "".join(spelled) + "$", range(1, 4), self.settings.decay)


def _clause_weight(token: Token, parts: Clauses) -> float:
    weight = _REASON_WEIGHT if token.end <= parts.reason else 1
    return weight * (_DISMISSED_WEIGHT if token.end <= parts.dismissed else 1)


@lru_cache(maxsize=10_000)
def _trait_features(traits: tuple[str, ...]) -> list[tuple[str, float]]:
    return [(" #" + trait, _NARROW_TRAIT_WEIGHT if "." in trait else _BROAD_TRAIT_WEIGHT) for trait in traits]


def lemmatized(word_classes: Mapping[str, str]) -> dict[str, str]:
    """Word classes as a `Featurizer` takes them: under each word as written, and under its lemma."""
    classes = {}
    for word, name in word_classes.items():
        normalized = normalize(word).text
        parts = morphemes(normalized)
        for spelling in (normalized, parts[0].lemma if len(parts) == 1 else normalized):
            classes[spelling] = f"{{{name}}}"
    return classes


def _add_ngrams(features: Features, text: str, sizes: range, decay: float) -> None:
    # Text and reading share their n-grams, so that a line in kana meets the examples written in kanji.
    weights = _character_weights(len(text), decay)
    grams: str | list[str] = text
    for size in range(1, sizes.stop):
        if size > 1:
            grams = list(map(add, grams, text[size - 1 :]))
        if size in sizes:
            features.update(zip(grams, weights[size - 1 :], strict=True))


@lru_cache(maxsize=256)
def _character_weights(length: int, decay: float) -> list[float]:
    """The same decay as for morphemes, which are about two characters long."""
    return [decay ** (distance / 2) for distance in reversed(range(length))]


@cache
def _placeholder(category: str) -> str:
    """One character that stands for every word of a category."""
    return chr(_PRIVATE_USE[crc32(category.encode()) % len(_PRIVATE_USE)])
