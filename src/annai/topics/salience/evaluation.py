"""evalSal: the correlation between a word's salience and its being referred to in the next sentence."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from math import sqrt

from annai.topics.salience.model import Model
from annai.topics.salience.references import Discourse
from annai.topics.salience.tracking import EMPTY, remember

Method = Callable[[Discourse], Iterator[Mapping[str, float]]]
"""Gives the saliences after each sentence. A word that it leaves out has none."""


def by_model(model: Model) -> Method:
    def method(discourse: Discourse) -> Iterator[Mapping[str, float]]:
        memory = EMPTY
        for step in discourse:
            memory = remember(memory, step.mentions)
            yield model.probabilities(memory)

    return method


def by_window(sentences: int) -> Method:
    """The baseline: a word's mentions in the last so many sentences."""

    def method(discourse: Discourse) -> Iterator[Mapping[str, float]]:
        counts: Counter[str] = Counter()
        for index, step in enumerate(discourse):
            counts.update(mention.word for mention in step.mentions)
            if index >= sentences:
                counts -= Counter(mention.word for mention in discourse[index - sentences].mentions)
            yield counts

    return method


def eval_sal(discourses: Iterable[Discourse], method: Method) -> float:
    """Over each sentence but the last, paired with every word so far, whether remembered or not."""
    pairs = references = 0
    total = squares = at_references = 0.0
    for discourse in discourses:
        seen: set[str] = set()
        for (step, following), salience in zip(pairwise(discourse), method(discourse), strict=False):
            seen.update(mention.word for mention in step.mentions)
            pairs += len(seen)
            references += len(following.referred)
            total += sum(salience.values())
            squares += sum(value * value for value in salience.values())
            at_references += sum(salience.get(word, 0.0) for word in following.referred)
    spread = (pairs * squares - total**2) * (pairs * references - references**2)
    return (pairs * at_references - total * references) / sqrt(spread) if spread > 0 else 0.0
