"""Finding the rule or story whose steps so far are the end of the conversation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annai.agent.rasa import names
from annai.agent.rasa.domain import Domain
from annai.agent.rasa.scripts import ANYTHING
from annai.agent.rasa.tracker import Situation


class Pattern(NamedTuple):
    """What one step asks of a situation. What it does not mention can be anything."""

    previous: str | None
    intent: str | None = None
    labels: frozenset[str] = frozenset()
    slots: tuple[tuple[str, object], ...] = ()
    loop: str | None = None
    """Empty if no form may be active."""

    @classmethod
    def of(cls, situation: Situation, domain: Domain) -> "Pattern":
        previous, (_, intent, entities), slots, loop = situation
        if previous is None:
            return cls(None)
        features = tuple(
            (name, value if value == ANYTHING else slot.feature(value))
            for name, value in sorted(slots.items())
            if (slot := domain.slots[name]).is_influential
        )
        return cls(previous, intent, domain.labels(intent, entities), features, loop and loop.name)

    @property
    def demands(self) -> int:
        return (self.intent is not None) + len(self.labels) + len(self.slots) + (self.loop is not None)


@dataclass(eq=False)
class Node:
    """A pattern, after those of its parents."""

    pattern: Pattern
    parent: "Node | None"
    rank: tuple[int, int]
    """How many steps lead here, and how much they ask for. The highest match wins."""
    action: str | None = None
    script: str = ""
    goes_on: bool = False


class Patterns:
    """Scripts that begin alike share their nodes, so a match costs the same for any number of copies."""

    def __init__(self, domain: Domain, *, same_entities: bool) -> None:
        self._domain = domain
        self._same_entities = same_entities
        self._nodes: dict[tuple[Node | None, Pattern], Node] = {}
        self._ending: dict[tuple[str | None, str | None], list[Node]] = defaultdict(list)
        self.longest = 0

    def add(self, parent: Node | None, pattern: Pattern) -> Node:
        if (parent, pattern) not in self._nodes:
            length, demands = parent.rank if parent else (0, 0)
            node = self._nodes[parent, pattern] = Node(
                pattern, parent, (length + 1, demands + pattern.demands)
            )
            self._ending[pattern.previous, pattern.intent].append(node)
            if parent:
                parent.goes_on = True
            self.longest = max(self.longest, length + 1)
        return self._nodes[parent, pattern]

    def best(self, situations: Sequence[Situation], enough: int | None = None) -> Node | None:
        """The best match that has an action."""
        found = [(length, node) for length, node in self.matches(situations, enough) if node.action]
        return max(found, key=lambda pair: (pair[0], pair[1].rank[1]))[1] if found else None

    def matches(
        self, situations: Sequence[Situation], enough: int | None = None
    ) -> Iterator[tuple[int, Node]]:
        """Each node that matches back to its first step, or for `enough` steps, with how many."""
        last = situations[-1]
        for intent in dict.fromkeys([last.heard.intent, None]):
            for node in self._ending.get((last.previous, intent), ()):
                step: Node | None = node
                length = 0
                while step and length < len(situations) and self._fits(step.pattern, situations[~length]):
                    step, length = step.parent, length + 1
                if step is None or (enough and length >= enough):
                    yield length, node

    def _fits(self, pattern: Pattern, situation: Situation) -> bool:
        previous, heard, slots, loop = situation
        if pattern.previous != previous or pattern.intent not in (None, heard.intent):
            return False
        if pattern.loop is not None and pattern.loop != (loop.name if loop else ""):
            return False
        if pattern.labels:
            labels = self._domain.labels(heard.intent, heard.entities)
            if not (pattern.labels == labels if self._same_entities else pattern.labels <= labels):
                return False
        for name, wanted in pattern.slots:
            slot = self._domain.slots[name]
            feature = slot.feature(slots.get(name, slot.initial_value))
            if feature is None if wanted == ANYTHING else feature != wanted:
                return False
        return True


def story_pattern(situation: Situation, domain: Domain) -> Pattern:
    """A story names a message only at the step that answers it."""
    pattern = Pattern.of(situation, domain)
    return pattern if pattern.previous == names.LISTEN else pattern._replace(intent=None, labels=frozenset())
