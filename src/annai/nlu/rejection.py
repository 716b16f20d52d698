"""When the best intent gives way to `nlu_fallback`."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from annai.corpora import Example
from annai.nlu.discourse import final_predicate, is_prohibition, speaks_of_removal
from annai.nlu.preprocess import Utterance

OUT_OF_SCOPE = ("oos", "out_of_scope", "out-of-scope")
"""Intents with these names always belong to the background."""


@dataclass(frozen=True, kw_only=True)
class Rejection:
    threshold: float = 0.3
    """The lowest confidence that is accepted."""
    background: tuple[str, ...] = ()
    """Intents that stand for everything else, such as small talk and unsupported requests."""
    caution: float = 6.0
    """Any other intent must be this many times as likely as noise and the background together."""


class Endings(NamedTuple):
    """The words that an intent's examples end on."""

    requested: Collection[str]
    forbidden: Collection[str]
    """Those of its prohibitions: しゃべらないで can ask for silence."""
    removes: bool
    """Whether any example stops or removes something, so that やめて may ask for the intent."""

    def are_contradicted_by_forbidding(self, predicate: str) -> bool:
        return predicate not in self.forbidden and (predicate in self.requested or not self.forbidden)


def learn_endings(examples: Iterable[tuple[Example, Utterance]]) -> dict[str, Endings]:
    words: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    removing = set()
    for example, utterance in examples:
        if speaks_of_removal(utterance.key):
            removing.add(example.intent)
        words[example.intent][is_prohibition(utterance)].add(final_predicate(utterance))
    return {
        intent: Endings(sorted(requested), sorted(forbidden), intent in removing)
        for intent, (requested, forbidden) in sorted(words.items())
    }
