"""`periods.jsonl` and the report of a stream."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from annai.reports import write_page
from annai.storage import write_json_lines
from annai.topics.labelling import without_parts
from annai.topics.streams.settings import StreamSettings

_COLUMNS = 90
_SHOWN_TOPICS = 24
_LABEL_WORDS = 4


class Band(NamedTuple):
    """A topic along the timeline."""

    topic: int
    words: list[str]
    cells: list[tuple[float, float, str]]
    """Its share of a column's words, that share beside its largest, and its words there."""


def write_results(folder: Path, rows: list[dict[str, Any]], settings: StreamSettings) -> None:
    write_json_lines(
        folder / "periods.jsonl", ({name: row[name] for name in row if name != "topics"} for row in rows)
    )
    width = -(-len(rows) // _COLUMNS)
    columns = [rows[start : start + width] for start in range(0, len(rows), width)]
    values = {
        "rows": rows,
        "settings": settings,
        "columns": columns,
        "bands": _bands(columns, settings.topics),
    }
    write_page(folder / "report.html", Path(__file__).with_name("report.html"), values)


def _bands(columns: list[list[dict[str, Any]]], topics: int) -> list[Band]:
    """The largest topics, in the order of their peaks."""
    tokens = np.zeros((topics, len(columns)))
    words = [[Counter[str]() for _ in columns] for _ in range(topics)]
    for column, rows in enumerate(columns):
        for row in rows:
            for topic, (count, frequent) in enumerate(row["topics"]):
                tokens[topic, column] += count
                words[topic][column].update(frequent)
    shares = tokens / np.maximum(tokens.sum(0), 1)
    largest = [topic for topic in np.argsort(-tokens.sum(1))[:_SHOWN_TOPICS].tolist() if tokens[topic].any()]

    totals = [sum(counts, Counter[str]()) for counts in words]
    everywhere = sum(totals, Counter[str]())

    def band(topic: int) -> Band:
        telling = Counter({word: count**2 // everywhere[word] for word, count in totals[topic].items()})
        own = shares[topic]
        cells = [
            (share, share / own.max(), " ".join(_top(counts)))
            for share, counts in zip(own, words[topic], strict=True)
        ]
        return Band(topic, _top(telling), cells)

    return [band(topic) for topic in sorted(largest, key=lambda topic: tokens[topic].argmax())]


def _top(counts: Counter[str]) -> list[str]:
    best = dict(counts.most_common(3 * _LABEL_WORDS))
    return without_parts(np.arange(len(best)), np.array([*best.values()]), list(best))[:_LABEL_WORDS]
