"""Fitting the reference-probability model to discourses whose references are known."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from annai.errors import ModelError
from annai.topics.salience.features import Features, Memory, features_of, published_features
from annai.topics.salience.model import INTERCEPT, Model, Regressions, Weights
from annai.topics.salience.references import Discourse
from annai.topics.salience.tracking import EMPTY, remember

# Roles and word forms are left out of the first: what they say about repetition differs between genres.
_OF_REPETITION = frozenset({"distance", "frequency", "competition", "repetition", "length", "opening"})
_NOT_OF_PROSE = ("repetition", "length")
_NOT_OF_TALK = (*_NOT_OF_PROSE, "opening")
_INVERSE_PENALTY = 0.05


class _Sample(NamedTuple):
    features: Features
    is_repeated: bool
    is_referred: bool


def train(written: Sequence[Discourse], spoken: Sequence[Discourse]) -> Model:
    """`written` are openings of texts, and `spoken` are conversations."""
    prose, talk = list(_samples(written, features_of)), list(_samples(spoken, features_of))
    in_prose = _implied(prose, _NOT_OF_PROSE, "references without the word in the written corpus")
    in_talk = _implied(talk, _NOT_OF_TALK, "references without the word in the spoken corpus")
    repeated = _fitted(
        [(_only(each.features, _OF_REPETITION.__contains__), each.is_repeated) for each in prose + talk],
        "repeated words",
        weights=[1.0] * len(prose) + [len(prose) / len(talk)] * len(talk),
    )
    published = _fitted(
        [(each.features, each.is_referred) for each in _samples([*written, *spoken], published_features)],
        "references",
    )
    return Model(Regressions(repeated, in_talk, in_prose, published))


def _samples(
    discourses: Sequence[Discourse], describe: Callable[[Memory], dict[str, Features]]
) -> Iterator[_Sample]:
    for discourse in discourses:
        memory = EMPTY
        for step, following in pairwise(discourse):
            memory = remember(memory, step.mentions)
            said = {mention.word for mention in following.mentions}
            for word, features in describe(memory).items():
                yield _Sample(features, word in said, word in following.referred)


def _implied(samples: list[_Sample], unused: tuple[str, ...], subject: str) -> Weights:
    unsaid = (each for each in samples if not each.is_repeated)
    return _fitted(
        [
            (_only(each.features, lambda name: not name.startswith(unused)), each.is_referred)
            for each in unsaid
        ],
        subject,
    )


def _only(features: Features, is_used: Callable[[str], bool]) -> Features:
    return {name: value for name, value in features.items() if is_used(name)}


def _fitted(cases: list[tuple[Features, bool]], subject: str, weights: list[float] | None = None) -> Weights:
    outcomes = [outcome for _, outcome in cases]
    if len(set(outcomes)) < 2:
        raise ModelError(f"there are too few {subject} to learn from; give a larger annotated corpus")
    vectorizer = DictVectorizer(sparse=False)
    matrix = vectorizer.fit_transform(features for features, _ in cases)
    fit = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky").fit(matrix, outcomes, weights)
    names, values = [INTERCEPT, *vectorizer.feature_names_], [*fit.intercept_, *fit.coef_[0]]
    return {name: round(float(value), 4) for name, value in zip(names, values, strict=True)}
