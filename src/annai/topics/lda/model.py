"""Latent Dirichlet allocation, with scikit-learn's verbs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from annai.cores import available_cores
from annai.errors import InputError, ModelError
from annai.model_folders import DESCRIPTION, loading, saving, write_json
from annai.topics.counting import Counts
from annai.topics.lda import scores
from annai.topics.lda.compiling import Array
from annai.topics.lda.inference import infer, probabilities_of
from annai.topics.lda.inputs import Corpus, read_corpus
from annai.topics.lda.sampling import sample

FORMAT_VERSION = 1
MAX_TOPICS = 10_000
MAX_CELLS = 2_000_000_000
"""Topics times words."""

_KIND = "topics"
_TABLE_FILE = "annai.topic_words.npy"


@dataclass(eq=False)
class LDA:
    """The same seed gives the same topics, whatever the number of workers."""

    n_topics: int = 24
    _: KW_ONLY
    alpha: float = 0.1
    eta: float = 0.01
    sweeps: int = 200
    seed: int = 0
    binary: bool = False
    """Count a word once in a document, however often it is repeated."""
    predicates: bool = False
    """Keep the verbs and adjectives of Japanese texts too."""
    workers: int | None = None
    """By default, one for each core."""

    def fit(
        self,
        corpus: Corpus,
        y: object = None,
        *,
        words: Sequence[str] | Mapping[int, str] | None = None,
        prior: Array | None = None,
        on_sweep: Callable[[int], None] = lambda done: None,
    ) -> Self:
        """`words` names the columns of a numbered corpus. `prior` is topics × words, in pseudo-counts."""
        self._check_settings()
        if words is None:
            read = read_corpus(corpus, predicates=self.predicates, workers=self.workers)
            counts, names = read if isinstance(read, Counts) else (read, None)
            counts = self._tokens(counts)
        else:
            names = [str(words[index]) for index in range(len(words))]
            counts = self._counts(corpus, names, len(names))
        if not counts.nnz:
            raise InputError("the corpus has no words to make topics of")
        if counts.shape[1] * self.n_topics > MAX_CELLS:
            raise InputError(f"topics times words is over {MAX_CELLS:,}; drop rare words or fit fewer topics")
        if prior is not None:
            prior = _checked_table(prior, (self.n_topics, counts.shape[1]), "the prior").T
        options = {"sweeps": self.sweeps, "seed": self.seed, "workers": self._threads}
        drawn = sample(counts, self.n_topics, self.alpha, self.eta, prior, on_sweep=on_sweep, **options)
        self.log_likelihood_ = drawn.log_likelihood
        self.document_counts_ = drawn.documents
        return self.set_topics(drawn.table.T, names)

    def set_topics(self, topic_words: Array, words: list[str] | None) -> Self:
        """Take topics that were found elsewhere, as topics × words of counts."""
        self.topic_words_, self.words_ = topic_words, words
        totals = topic_words.sum(1, dtype=float) + self.eta * topic_words.shape[1]
        self._probabilities = probabilities_of(topic_words.T, self.eta, totals)
        return self

    @property
    def components_(self) -> Array:
        """Topics × words: each word's probability in each topic."""
        if not hasattr(self, "_probabilities"):
            raise _NotFittedError("the model has no topics yet; call fit first")
        return self._probabilities[:, : len(self.topic_words_)].T

    def transform(self, corpus: Corpus) -> Array:
        """Documents × topics: each document's mixture. Words that the model has not seen are ignored."""
        return self._mixtures(self._known(corpus))

    def fit_transform(self, corpus: Corpus, y: object = None, **options: Any) -> Array:
        read = read_corpus(corpus, predicates=self.predicates, workers=self.workers)
        return self.fit(read, **options).transform(read)

    def predict(self, corpus: Corpus) -> Array:
        """Each document's main topic, or -1 if the model knows none of its words."""
        counts = self._known(corpus)
        return np.where(np.diff(counts.indptr), self._mixtures(counts).argmax(1), -1)

    def score(self, corpus: Corpus, y: object = None) -> float:
        """The mean log probability of half of each document's known words, given the other half."""
        seen, scored = scores.halves(self._known(corpus))
        if not scored.nnz:
            raise InputError("the documents have too few of the model's words to be scored")
        chances = scores.chances(scored, self._mixtures(seen), self._probabilities)
        return float(np.average(np.log(chances), weights=scored.data))

    def perplexity(self, corpus: Corpus) -> float:
        return math.exp(-self.score(corpus))

    def coherence(self, corpus: Corpus, top: int = 10) -> scores.Coherence:
        return scores.coherence(self._known(corpus), self._tops(top), self._names)

    def top_words(self, top: int = 10) -> list[list[str]]:
        """Each topic's most probable words. Those with no names are given by number."""
        names = self._names
        return [[names[word] for word in words] for words in self._tops(top)]

    def save(self, folder: str | Path) -> None:
        settings = {
            name: np.array(value).item() for name, value in self.get_params().items() if name != "workers"
        }
        description = {
            "format": FORMAT_VERSION,
            "kind": _KIND,
            "settings": settings,
            "topics": len(self.components_),
        }
        with saving(Path(folder)) as draft:
            write_json(draft / DESCRIPTION, description | {"words": self.words_})
            np.save(draft / _TABLE_FILE, self.topic_words_, allow_pickle=False)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with loading(Path(folder), FORMAT_VERSION, _KIND) as description:
            model, words = cls(**description["settings"]), description["words"]
            table = np.load(Path(folder, _TABLE_FILE), allow_pickle=False)
            try:
                model._check_settings()
                shape = description["topics"], len(table.T if words is None else words)
                return model.set_topics(_checked_table(table, shape, _TABLE_FILE), words)
            except InputError as error:
                raise ValueError(error) from error

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def set_params(self, **settings: Any) -> Self:
        if unknown := settings.keys() - (known := self.get_params()).keys():
            raise InputError(f"LDA has no setting {min(unknown)}; it has {', '.join(known)}")
        vars(self).update(settings)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            None, TargetTags(False), TransformerTags(), input_tags=InputTags(sparse=True, string=True)
        )

    @property
    def _threads(self) -> int:
        return self.workers or available_cores()

    @property
    def _names(self) -> list[str]:
        width = self.components_.shape[1]
        return self.words_ or list(map(str, range(width)))

    def _mixtures(self, counts: sparse.csr_matrix) -> Array:
        return infer(counts, self._probabilities, np.full(len(self.components_), self.alpha), self._threads)

    def _tops(self, top: int) -> list[Array]:
        return [np.argsort(-row, kind="stable")[:top] for row in self.components_]

    def _known(self, corpus: Corpus) -> sparse.csr_matrix:
        width = self.components_.shape[1]
        return self._counts(corpus, self.words_, width)

    def _counts(self, corpus: Corpus, words: list[str] | None, width: int) -> sparse.csr_matrix:
        read = read_corpus(corpus, predicates=self.predicates, workers=self.workers)
        if isinstance(read, Counts):
            if words is None and read.words:
                raise InputError("the model knows words by number only; give counts, or fit with words=")
            return self._tokens(read.under(words or [], width))
        # A gensim corpus has no width of its own, and a later one may have newer ids.
        if hasattr(corpus, "shape") and read.shape[1] != width:
            raise InputError(
                f"the matrix has {read.shape[1]:,} columns for {width:,} words; use one vocabulary"
            )
        read.resize(read.shape[0], width)
        return self._tokens(read)

    def _tokens(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        return counts.sign() if self.binary else counts

    def _check_settings(self) -> None:
        limits = {"n_topics": (1, MAX_TOPICS), "sweeps": (1, 10**6), "seed": (0, 2**64), "workers": (1, 1024)}
        for name, (least, most) in limits.items():
            value = self._threads if name == "workers" else getattr(self, name)
            if not isinstance(value, Integral) or not least <= int(value) <= most:
                raise InputError(f"{name} is {value}; give a whole number from {least} to {most:,}")
        for name in ("alpha", "eta"):
            if (
                not isinstance(value := getattr(self, name), float | Integral)
                or not 1e-4 <= float(value) <= 1e4
            ):
                raise InputError(f"{name} is {value}; give a number from 0.0001 to 10,000")


class _NotFittedError(ModelError, AttributeError):
    """Also an AttributeError, so that `hasattr` answers for an unfitted model."""


def _checked_table(table: Array, shape: tuple[int, int], name: str) -> Array:
    table = np.asarray(table.toarray() if sparse.issparse(table) else table, np.float32)  # type: ignore[attr-defined]
    if table.shape != shape or not np.all(np.isfinite(table) & (table >= 0)):
        raise InputError(f"{name} must hold {shape[0]:,} topics × {shape[1]:,} words, with none below zero")
    return table
