"""From a corpus to its topics: stop words, more topics than are needed, and a merge of those alike."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
from scipy import sparse

from annai.errors import InputError
from annai.nlu.normalize import normalize_prose
from annai.topics.counting import Counts, Text, count_words
from annai.topics.labelling import telling_words
from annai.topics.lda.compiling import Array
from annai.topics.lda.model import LDA
from annai.topics.refining import merging
from annai.topics.refining.settling import SMOOTHING, group_words, settle
from annai.topics.refining.stop_list import StopList, choose_stop_list, stop_above
from annai.topics.words import content_words

OnProgress = Callable[[str, int], None]
"""Hears a stage's name and how far it has got."""

_RUNS = 5
_USUAL_TOPICS = 32
_LEAST_FOR_STOP_WORDS = 20
_MOST_SAMPLE_DOCUMENTS = 100_000
_MOST_SAMPLE_TOKENS = 2_000_000
_ROWS_AT_ONCE = 100_000


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """What is left at None is chosen from the corpus."""

    topics: int | None = None
    """How many to merge down to."""
    initial_topics: int | None = None
    stop_above: float | None = None
    """Words in more than this share of the documents are stop words."""
    merge_below: float | None = None
    stop_words: frozenset[str] = frozenset()
    published: bool = False
    """One run on plain counts, merged by TF-IDF cosine, by default with the paper's thresholds."""
    predicates: bool = False
    seed: int = 0
    workers: int | None = None

    def __post_init__(self) -> None:
        if self.topics is not None and self.merge_below is not None:
            raise InputError("the number of topics follows from the merging threshold; give only one of them")
        if not 1 <= (1 if self.topics is None else self.topics) <= 500:
            raise InputError(f"topics is {self.topics}; give a number from 1 to 500")
        if not 2 <= (2 if self.initial_topics is None else self.initial_topics) <= 1000:
            raise InputError(f"initial topics is {self.initial_topics}; give a number from 2 to 1,000")
        if self.stop_above is not None and not 0 < self.stop_above <= 1:
            raise InputError(
                f"the stop threshold is {self.stop_above}; give a share of documents, such as 0.1"
            )
        if self.merge_below is not None and not self.merge_below >= 0:
            raise InputError(f"the merging threshold is {self.merge_below}; give a distance, such as 0.6")


@dataclass(frozen=True)
class Dendrogram:
    tree: Array
    """In the form of scipy's `linkage`."""
    cut: float
    leaf_words: list[list[str]]
    leaf_topics: Array
    """The topic that each leaf became, or -1 if no document stayed with it."""


@dataclass(frozen=True)
class RefinedTopics:
    """Topics are numbered from the largest."""

    model: LDA
    topics: Array
    """Each document's main topic, or -1 if it has none of the model's words."""
    shares: Array
    """That topic's share of the document."""
    counts: Counts
    """The documents in the model's words."""
    stop_words: dict[str, float]
    """Each with the share of documents that have it."""
    stop_threshold: float
    dendrogram: Dendrogram


def fit_topics(
    texts: Iterable[Text] | Counts,
    settings: FitSettings = FitSettings(),
    on_progress: OnProgress = lambda stage, count: None,
) -> RefinedTopics:
    if not isinstance(texts, Counts):
        on_count = partial(on_progress, "Reading documents")
        texts = count_words(
            texts, predicates=settings.predicates, workers=settings.workers, on_count=on_count
        )
    counts = _usable(texts, settings.stop_words)
    del texts
    run = _first_run(counts.matrix.shape[0], settings)
    shares = counts.document_frequencies() / counts.matrix.shape[0]
    stop_list = _stop_list(counts.matrix, shares, run, settings, on_progress)
    stop_words = {
        counts.words[word]: float(shares[word])
        for word in np.argsort(-shares, kind="stable")
        if stop_list.stopped[word]
    }
    counts = counts.only(~stop_list.stopped)
    if counts.matrix.getnnz(1).nonzero()[0].size < 2:
        raise InputError("hardly a word is left outside the stop list; raise its threshold, or add documents")
    table, dendrogram = _merged(counts, run, settings, on_progress)
    model = replace(run, n_topics=len(table), eta=run.eta if settings.published else SMOOTHING)
    topics, main_shares = _main_topics(model.set_topics(table, counts.words), counts.matrix)

    sizes = np.bincount(topics[topics >= 0], minlength=len(table))
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    numbers = np.full(len(table) + 1, -1)
    numbers[order] = range(len(order))
    model = replace(model, n_topics=len(order)).set_topics(table[order], counts.words)
    dendrogram = replace(dendrogram, leaf_topics=numbers[dendrogram.leaf_topics])
    if len(order) < len(table):
        topics, main_shares = _main_topics(model, counts.matrix)
    else:
        topics = numbers[topics]
    return RefinedTopics(model, topics, main_shares, counts, stop_words, stop_list.threshold, dendrogram)


def _usable(counts: Counts, stop_words: frozenset[str]) -> Counts:
    """Without the words that are too rare to tie documents together."""
    documents = int(np.count_nonzero(counts.matrix.getnnz(1)))
    if documents < 2:
        raise InputError("topics need two documents or more with words in them; check the text column")
    least: int = 1 if documents < 50 else 2 if documents < 1000 else max(3, documents // 100_000)
    # A listed compound is dropped, but not its parts.
    listed = {
        word for each in stop_words for word in (each, normalize_prose(each), *content_words(each)[-1:])
    }
    is_listed = np.array([word in listed for word in counts.words])
    return counts.only((counts.document_frequencies() >= least) & ~is_listed)


def _first_run(documents: int, settings: FitSettings) -> LDA:
    usual = int(np.clip(documents**0.5, 2, _USUAL_TOPICS))
    topics = settings.initial_topics or max(usual, (settings.topics or 0) * 3 // 2)
    run = LDA(topics, seed=settings.seed, predicates=settings.predicates, workers=settings.workers)
    # Counting a word once keeps a name that one article repeats from becoming a topic.
    return run if settings.published else replace(run, eta=0.05, sweeps=60, binary=True)


def _sample(counts: sparse.csr_matrix, seed: int) -> Array:
    """The rows of enough documents to find the topics in, shuffled."""
    lengths = counts.getnnz(1)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(lengths))[:_MOST_SAMPLE_DOCUMENTS]
    return rows[: np.searchsorted(np.cumsum(lengths[rows]), _MOST_SAMPLE_TOKENS) + 2]


def _stop_list(
    counts: sparse.csr_matrix, shares: Array, run: LDA, settings: FitSettings, on_progress: OnProgress
) -> StopList:
    if settings.stop_above is not None or settings.published:
        return stop_above(settings.stop_above or 0.1, shares)
    if counts.shape[0] < _LEAST_FOR_STOP_WORDS:
        return stop_above(1, shares)
    on_progress("Finding stop words", 0)
    presence = counts[_sample(counts, settings.seed)].sign()
    return choose_stop_list(presence, replace(run).fit_transform(presence))


def _merged(
    counts: Counts, run: LDA, settings: FitSettings, on_progress: OnProgress
) -> tuple[Array, Dendrogram]:
    """The merged topics' word counts. Topics of several runs are pooled, so that no run's luck decides."""
    rows = _sample(counts.matrix, settings.seed)
    sample = counts.matrix if settings.published else counts.matrix[rows]
    runs = [
        replace(run, seed=run.seed * _RUNS + number) for number in range(1 if settings.published else _RUNS)
    ]
    for number, each in enumerate(runs, 1):
        on_sweep = partial(on_progress, f"Sampling, run {number} of {len(runs)}")
        each.fit(sample, words=counts.words, on_sweep=on_sweep)
    on_progress("Merging topics", 0)
    if settings.published:
        tree = merging.tree_by_words(runs[0].topic_words_, sample)
    else:
        mixtures = _pooled(runs, sample)
        tree = merging.tree_by_documents(mixtures, sample)
    if settings.topics:
        cut = merging.height_for(tree, settings.topics)
    elif settings.merge_below is not None:
        cut = settings.merge_below
    else:
        cut = 0.6 if settings.published else merging.choose_height(tree, mixtures)
    groups = merging.groups_below(tree, cut)
    overall = runs[0].topic_words_.sum(0)
    leaves = [telling_words(own, overall, counts.words, 5) for each in runs for own in each.topic_words_]
    dendrogram = Dendrogram(tree, cut, leaves, groups)
    if settings.published:
        return merging.membership(groups).T @ runs[0].topic_words_, dendrogram
    # The documents that were sampled come first, since their mixtures are known.
    rest = np.setdiff1d(np.flatnonzero(counts.matrix.getnnz(1)), rows)
    presence = counts.matrix[np.append(rows, rest)].sign()
    pooled = chain([mixtures], (_pooled(runs, block) for block in _blocks(presence[len(rows) :])))
    first = [merging.main_groups(each, groups) for each in pooled]
    return group_words(presence, settle(presence, np.concatenate(first)), groups.max() + 1), dendrogram


def _pooled(runs: list[LDA], counts: sparse.csr_matrix) -> Array:
    return np.asarray(np.hstack([run.transform(counts) for run in runs]) / len(runs))


def _main_topics(model: LDA, counts: sparse.csr_matrix) -> tuple[Array, Array]:
    topics, shares = zip(
        *((each.argmax(1), each.max(1)) for each in map(model.transform, _blocks(counts))), strict=True
    )
    has_words = counts.getnnz(1) > 0
    return np.where(has_words, np.concatenate(topics), -1), np.concatenate(shares) * has_words


def _blocks(counts: sparse.csr_matrix) -> Iterable[sparse.csr_matrix]:
    return (counts[start : start + _ROWS_AT_ONCE] for start in range(0, counts.shape[0], _ROWS_AT_ONCE))
