"""Each query's pages into topics, and each topic into subtopics."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy import sparse

from annai.corpora.documents import Document
from annai.errors import InputError
from annai.topics.counting import Counts
from annai.topics.lda.compiling import Array
from annai.topics.lda.model import LDA
from annai.topics.refining.fitting import FitSettings, OnProgress, fit_topics
from annai.topics.subtopics.describing import Topic, describe
from annai.topics.subtopics.embedding import Embedder
from annai.topics.subtopics.linking import THRESHOLDS, Link, Links
from annai.topics.subtopics.page_words import RARITY_POWER, UNRELATED, page_words, smoothed_similarity
from annai.topics.subtopics.scoring import Gold, Pairs, PairScore, pair_score
from annai.topics.weighting import tf_idf

Similarity = Literal["words", "word2vec", "doc2vec"]

FEW_PAGES = 400
"""Up to so many pages are compared all at once, since LDA would only cut their subtopics apart."""
MOST_COMPARED = 1500
"""In a larger topic, each further page follows the one that it is most like."""
_PUBLISHED_TOPICS = 50
_PAGES_PER_TOPIC = 100


@dataclass(frozen=True, kw_only=True)
class SubtopicSettings:
    """What is left at None is chosen from the pages."""

    similarity: Similarity | None = None
    link: Link | None = None
    threshold: float | None = None
    topics: int | None = None
    vectors: Path | None = None
    """Pretrained word vectors for word2vec or doc2vec to start from."""
    published: bool = False
    """Plain LDA, word2vec (doc2vec without suggestions) and connected groups."""
    seed: int = 0
    workers: int | None = None

    def __post_init__(self) -> None:
        for value, allowed in [(self.similarity, get_args(Similarity)), (self.link, get_args(Link))]:
            if value not in (None, *allowed):
                raise InputError(f"{value} is not known; choose from {', '.join(allowed)}")
        if self.threshold is not None and not -1 <= self.threshold <= 1:
            raise InputError(f"the threshold is {self.threshold}; give a cosine from -1 to 1")
        FitSettings(topics=self.topics)


class Query(NamedTuple):
    text: str
    topics: list[Topic]
    thresholds: list[float]
    """One for each set of pages that was split."""


@dataclass(frozen=True)
class Subtopics:
    """Topics and subtopics are numbered through all queries, from each one's largest."""

    pages: list[Document]
    topics: Array
    subtopics: Array
    queries: list[Query]
    settings: SubtopicSettings
    """With the similarity and link that were used."""
    score: PairScore | None
    sweep: dict[float, PairScore]
    """By threshold. Empty without gold labels."""


def find_subtopics(
    pages: Iterable[Document],
    settings: SubtopicSettings = SubtopicSettings(),
    on_progress: OnProgress = lambda stage, count: None,
) -> Subtopics:
    pages = list(pages)
    settings = _settled(settings, any(page.suggestions for page in pages))
    embedder = None if settings.similarity == "words" else Embedder(settings.vectors, settings.seed)
    by_query = defaultdict(list)
    for row, page in enumerate(pages):
        by_query[page.query].append(row)
    topics, subtopics = np.zeros((2, len(pages)), int)
    queries: list[Query] = []
    scored: list[list[Pairs]] = []
    next_topic = next_subtopic = 0
    for query, rows in by_query.items():
        on_progress("Analysing queries", len(queries))
        own = [pages[row] for row in rows]
        words, stems = page_words(own, settings.workers)
        coarse, fine, thresholds = _split(own, words, stems, embedder, settings, scored)
        topics[rows], subtopics[rows] = coarse + next_topic, fine + next_subtopic
        next_topic, next_subtopic = topics[rows].max() + 1, subtopics[rows].max() + 1
        queries.append(Query(query, describe(own, words, topics[rows], subtopics[rows]), thresholds))
    scores = [pair_score(counts) for counts in zip(*scored, strict=True)]
    sweep = dict(zip(THRESHOLDS, scores[1:], strict=False))
    return Subtopics(pages, topics, subtopics, queries, settings, scores[0] if scores else None, sweep)


def _settled(settings: SubtopicSettings, has_suggestions: bool) -> SubtopicSettings:
    similarity = settings.similarity
    if similarity is None and has_suggestions and (settings.published or settings.vectors):
        similarity = "word2vec"
    similarity = similarity or ("doc2vec" if settings.published else "words")
    if similarity == "word2vec" and not has_suggestions:
        raise InputError(
            "word2vec compares suggestions, and no page has any; add them, or choose another similarity"
        )
    if similarity == "words" and settings.vectors:
        raise InputError("pretrained vectors are for word2vec or doc2vec; choose one as the similarity")
    link = settings.link or ("connected" if settings.published else "average")
    return replace(settings, similarity=similarity, link=link)


def _split(
    pages: list[Document],
    words: Counts,
    stems: sparse.csr_matrix,
    embedder: Embedder | None,
    settings: SubtopicSettings,
    scored: list[list[Pairs]],
) -> tuple[Array, Array, list[float]]:
    """Topics, subtopics and thresholds. Adds each set's pairs, as split and along the sweep, to `scored`."""
    is_few = len(pages) <= FEW_PAGES and not settings.topics
    topics = np.zeros(len(pages), int) if is_few else _lda_topics(words, settings)
    vectors = None
    if embedder:
        vectors = (
            embedder.by_text(pages)
            if settings.similarity == "doc2vec"
            else embedder.by_suggestion(pages, topics)
        )
    subtopics, thresholds = np.zeros(len(pages), int), []
    for rows in _members(topics):
        links = _links(tf_idf(stems[rows], RARITY_POWER) if vectors is None else vectors[rows], settings)
        thresholds.append(
            links.own_threshold(None if embedder else UNRELATED)
            if settings.threshold is None
            else settings.threshold
        )
        groups = links.groups_at(thresholds[-1])
        subtopics[rows] = subtopics.max() + 1 + groups
        if (gold := Gold([pages[row].labels for row in rows])).pairs:
            scored.append([gold.count(each) for each in (groups, *map(links.groups_at, THRESHOLDS))])
        if is_few:
            topics = links.groups_at(min(thresholds[-1], thresholds[-1] / 2))
    return _by_size(topics), _by_size(subtopics), thresholds


def _lda_topics(words: Counts, settings: SubtopicSettings) -> Array:
    if np.count_nonzero((words.matrix[:, words.document_frequencies() > 2]).getnnz(1)) < 2:
        return np.zeros(words.matrix.shape[0], int)
    if not settings.published:
        return fit_topics(
            words, FitSettings(topics=settings.topics, seed=settings.seed, workers=settings.workers)
        ).topics
    count = settings.topics or min(_PUBLISHED_TOPICS, words.matrix.shape[0] // _PAGES_PER_TOPIC)
    model = LDA(count, alpha=50 / count, eta=0.1, seed=settings.seed, workers=settings.workers)
    return model.fit(words).predict(words)


def _links(vectors: sparse.csr_matrix | Array, settings: SubtopicSettings) -> Links:
    count = vectors.shape[0]
    compared = vectors[np.sort(np.random.default_rng(settings.seed).permutation(count)[:MOST_COMPARED])]
    stand_ins = np.arange(count)
    if count > MOST_COMPARED:
        products = (
            vectors[start : start + MOST_COMPARED] @ compared.T for start in range(0, count, MOST_COMPARED)
        )
        stand_ins = np.concatenate(
            [(each.toarray() if sparse.issparse(each) else each).argmax(1) for each in products]
        )
    similarity = smoothed_similarity(compared) if sparse.issparse(compared) else compared @ compared.T
    return Links(similarity.astype(float), settings.link or "average", stand_ins)


def _members(groups: Array) -> Iterator[Array]:
    return (np.flatnonzero(groups == group) for group in np.unique(groups))


def _by_size(groups: Array) -> Array:
    _, firsts, inverse, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    return np.asarray(np.argsort(np.lexsort((firsts, -sizes)))[inverse])
