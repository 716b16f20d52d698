"""What an utterance was understood to mean."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from annai.nlu.preprocess import Utterance

FALLBACK = "nlu_fallback"
"""The intent of a rejected text. Examples with this intent teach the model what noise looks like."""


class Intent(NamedTuple):
    name: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Entity:
    """`text[start:end]` is its surface in the text as sent; `value` is its canonical form."""

    entity: str
    start: int
    end: int
    value: str | int | float


@dataclass(frozen=True, slots=True)
class Understanding:
    text: str
    intent: Intent
    ranking: tuple[Intent, ...]
    """The likeliest intents, best first, whether or not the best was rejected."""
    entities: tuple[Entity, ...]
    negated: bool
    """Whether the text ends by forbidding something: 予約しないで."""
    utterance: Utterance = field(repr=False, compare=False)

    @property
    def rejected(self) -> bool:
        return self.intent.name == FALLBACK

    def as_json(self) -> dict[str, Any]:
        """In the shape of Rasa's `/model/parse`."""
        ranking = (self.intent, *self.ranking) if self.rejected else self.ranking
        return {
            "text": self.text,
            "intent": self.intent._asdict(),
            "intent_ranking": [intent._asdict() for intent in ranking],
            "entities": [asdict(entity) for entity in self.entities],
        }
