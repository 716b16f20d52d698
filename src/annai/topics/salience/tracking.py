"""Salience, an utterance at a time. The memory is an immutable value, fit for a conversation's state."""

from collections.abc import Iterable

from annai.topics.salience.features import Memory
from annai.topics.salience.mentions import Mention, role_after
from annai.topics.salience.model import Model, bundled_model

__all__ = ["EMPTY", "Memory", "Mention", "mentions_in", "remember", "role_after", "saliences"]

EMPTY: Memory = ()
MAX_UTTERANCES = 40
MAX_MENTIONS = 600


def mentions_in(text: str) -> list[Mention]:
    """The noun phrases of an utterance and the nouns inside them, each as it is written."""
    from annai.topics.salience.phrases import phrases_in

    return [Mention(text[start:end], role, kind) for (_, role, kind), start, end in phrases_in(text)]


def remember(memory: Memory, mentions: Iterable[Mention], *, utterances: int = MAX_UTTERANCES) -> Memory:
    """The memory after one more utterance. It holds so many `utterances`, and `MAX_MENTIONS` mentions."""
    kept = [tuple([(word, role, kind) for word, role, kind in mentions][-MAX_MENTIONS:])]
    room = MAX_MENTIONS - len(kept[0])
    for utterance in memory[: utterances - 1]:
        room -= len(utterance)
        if room < 0:
            break
        kept.append(utterance)
    while kept and not kept[-1]:
        kept.pop()
    return tuple(kept)


def saliences(memory: Memory, model: Model | None = None) -> dict[str, float]:
    """Each remembered word with the probability that the next utterance refers to it, highest first."""
    scored = (model or bundled_model()).probabilities(memory)
    return {word: scored[word] for word in sorted(scored, key=scored.__getitem__, reverse=True)}
