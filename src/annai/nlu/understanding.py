"""What an utterance was understood to mean."""

from dataclasses import dataclass, field
from datetime import datetime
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
    role: str | None = None
    group: str | None = None

    def as_json(self) -> dict[str, Any]:
        fields = {"entity": self.entity, "start": self.start, "end": self.end, "value": self.value}
        return fields | {name: label for name, label in [("role", self.role), ("group", self.group)] if label}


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
    now: datetime | None = field(default=None, repr=False, compare=False)
    """The clock that the text was parsed with, if one was given."""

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
            "entities": [entity.as_json() for entity in self.entities],
        }
