"""How well topics match gold classes."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple


class ClassScore(NamedTuple):
    precision: float
    recall: float
    f: float


def class_score(classes: Iterable[Hashable], topics: Iterable[int]) -> ClassScore:
    """Each class takes the topic that holds most of it. Documents with no topic count against recall."""
    cells = Counter(zip(classes, topics, strict=True))
    sizes = Counter[int]()
    best: dict[Hashable, tuple[int, int]] = {}
    for (name, topic), count in cells.most_common():
        sizes[topic] += count
        if topic >= 0:
            best.setdefault(name, (topic, count))
    recall = sum(count for _, count in best.values()) / cells.total()
    precision = sum(count**2 / sizes[topic] for topic, count in best.values()) / cells.total()
    return ClassScore(precision, recall, 2 * precision * recall / (precision + recall) if best else 0)
