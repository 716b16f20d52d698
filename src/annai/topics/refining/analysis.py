"""`annai topics fit` as a function: documents in, a folder of results out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from annai.corpora.documents import Document
from annai.model_folders import check_replaceable
from annai.reports import write_page
from annai.storage import write_json_lines
from annai.topics.labelling import excerpt, telling_words
from annai.topics.refining.drawing import draw
from annai.topics.refining.fitting import FitSettings, OnProgress, RefinedTopics, fit_topics
from annai.topics.refining.scoring import ClassScore, class_score

_WORDS = 12
_EXAMPLES = 3
_MOST_LISTED = 3000
_EXCERPT_LENGTH = 90
_TYPICAL_LENGTH = 20


class Summary(NamedTuple):
    documents: int
    without_topic: int
    topics: list[dict[str, Any]]
    stop_words: list[str]
    score: ClassScore | None


class _Kept(NamedTuple):
    """What the results need of a document, so that its text can go."""

    id: str | int
    excerpt: str
    url: str
    label: str | None


def analyse(
    documents: Iterable[Document], folder: Path, settings: FitSettings, on_progress: OnProgress
) -> Summary:
    check_replaceable(folder / "model")
    kept: list[_Kept] = []

    def texts() -> Iterator[str]:
        for each in documents:
            label = each.labels[0] if each.labels else None
            kept.append(_Kept(each.id, excerpt(each.title or each.text, _EXCERPT_LENGTH), each.url, label))
            yield each.whole

    found = fit_topics(texts(), settings, on_progress)
    on_progress("Writing the results", 0)
    numbers = found.topics.tolist()
    labelled = [(each.label, topic) for each, topic in zip(kept, numbers, strict=True) if each.label]
    score = class_score(*zip(*labelled, strict=True)) if labelled else None
    summary = Summary(len(kept), numbers.count(-1), _described(found), list(found.stop_words), score)
    found.model.save(folder / "model")
    write_json_lines(folder / "topics.jsonl", summary.topics)
    write_json_lines(
        folder / "documents.jsonl",
        (
            {"id": each.id, "topic": topic, "share": round(share, 3)}
            for each, topic, share in zip(kept, numbers, found.shares.tolist(), strict=True)
        ),
    )
    values = {
        "summary": summary,
        "found": found,
        "settings": settings,
        "drawing": draw(found.dendrogram),
        "listed": [[(kept[row], found.shares[row]) for row in rows] for rows in _typical(found)],
        "classes": Counter(labelled).most_common(),
        "examples": _EXAMPLES,
    }
    write_page(folder / "report.html", Path(__file__).with_name("report.html"), values)
    return summary


def _described(found: RefinedTopics) -> list[dict[str, Any]]:
    table = found.model.topic_words_
    overall = table.sum(0)
    sizes = np.bincount(found.topics[found.topics >= 0], minlength=len(table))
    return [
        {
            "topic": topic,
            "documents": int(sizes[topic]),
            "words": telling_words(own, overall, found.counts.words, _WORDS),
        }
        for topic, own in enumerate(table)
    ]


def _typical(found: RefinedTopics) -> list[list[int]]:
    """Each topic's documents, with those that are most its own first. A length counts only up to a point."""
    lengths = np.minimum(found.counts.matrix.getnnz(1), _TYPICAL_LENGTH)
    order = np.argsort(-found.shares * lengths, kind="stable")
    topics = range(found.model.n_topics)
    most = len(order) if len(order) <= _MOST_LISTED else _MOST_LISTED // len(topics)
    return [order[found.topics[order] == topic][:most].tolist() for topic in topics]
