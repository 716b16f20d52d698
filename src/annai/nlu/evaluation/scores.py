"""How well a model's answers agree with labelled examples."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from annai.corpora import Dataset, Example
from annai.errors import InputError, TooLongError
from annai.nlu.model import Model
from annai.nlu.rejection import OUT_OF_SCOPE
from annai.nlu.understanding import FALLBACK

_CONFUSIONS_LISTED = 20

Slot = tuple[str, int, int, str | None]
"""Entity, start, end and role."""


class Answer(NamedTuple):
    """What a model made of an example."""

    example: Example
    intent: str
    """The top intent, before rejection."""
    confidence: float
    rejected: bool
    slots: frozenset[Slot]
    in_background: bool
    """Whether the top intent stands for everything else, as out_of_scope does."""
    can_be_right: bool
    """False for an example with no intent, and for an out-of-scope one whose label the model lacks."""

    @property
    def gold_slots(self) -> frozenset[Slot]:
        return frozenset((span.entity, span.start, span.end, span.role) for span in self.example.spans)

    @property
    def is_right(self) -> bool:
        return self.slots == self.gold_slots and (self.intent == self.example.intent or not self.can_be_right)

    def as_json(self) -> dict[str, Any]:
        def listed(slots: frozenset[Slot]) -> list[dict[str, Any]]:
            ordered = sorted(slots, key=lambda slot: (slot[1], repr(slot)))
            return [dict(zip(("entity", "start", "end", "role"), slot, strict=True)) for slot in ordered]

        return {
            "source": self.example.source,
            "text": self.example.text,
            "intent": self.example.intent or None,
            "predicted": self.intent,
            "confidence": self.confidence,
            "missed": listed(self.gold_slots - self.slots),
            "added": listed(self.slots - self.gold_slots),
        }


@dataclass(frozen=True)
class Figures:
    precision: float
    recall: float
    f1: float
    support: int

    @classmethod
    def of(cls, right: int, predicted: int, gold: int) -> "Figures":
        return cls(
            right / max(predicted, 1), right / max(gold, 1), 2 * right / max(predicted + gold, 1), gold
        )


@dataclass(frozen=True)
class RejectionFigures:
    in_scope: int
    in_scope_accuracy: float | None
    """The share that get the right intent and are not rejected."""
    in_scope_rejected: float | None
    out_of_scope: int
    out_of_scope_recall: float | None
    """The share that are rejected, or given a background intent."""


@dataclass(frozen=True)
class Evaluation:
    """Shares are between 0 and 1, or None where no example counts towards them."""

    examples: int
    intent_accuracy: float | None
    slot_f1: float | None
    exact_match: float | None
    rejection: RejectionFigures
    intents: dict[str, Figures]
    entities: dict[str, Figures]
    confusions: list[dict[str, Any]]
    errors: list[Answer]

    def as_json(self, errors: int = 0) -> dict[str, Any]:
        """With this many of the errors."""
        return vars(self) | {
            "rejection": asdict(self.rejection),
            "intents": {name: asdict(figures) for name, figures in self.intents.items()},
            "entities": {name: asdict(figures) for name, figures in self.entities.items()},
            "errors": [answer.as_json() for answer in self.errors[:errors]],
        }


def evaluate(model: Model, data: Dataset | Iterable[Example]) -> Evaluation:
    return scored(
        answers(model, Dataset.of(data).respelled([*model.intents, FALLBACK, *OUT_OF_SCOPE]).examples)
    )


def answers(model: Model, examples: list[Example]) -> list[Answer]:
    """Only the entities that the examples label somewhere, or that the model was taught, are scored."""
    scored_entities = {span.entity for example in examples for span in example.spans}
    if scored_entities:
        scored_entities.update(*model.slots.entities.values())
    return [_answer(model, example, scored_entities) for example in examples]


def _answer(model: Model, example: Example, scored_entities: set[str]) -> Answer:
    try:
        understanding = model.parse(example.text)
    except TooLongError as error:
        raise InputError(f"{example.source or 'an example'}: {error}") from error
    best = understanding.ranking[0] if understanding.ranking else understanding.intent
    slots = frozenset(
        (entity.entity, entity.start, entity.end, entity.role)
        for entity in understanding.entities
        if entity.entity in scored_entities
    )
    is_unanswerable = example.intent in ("", FALLBACK, *OUT_OF_SCOPE) and example.intent not in model.intents
    in_background = best.name in model.rejection.background
    return Answer(example, *best, understanding.rejected, slots, in_background, not is_unanswerable)


def scored(every: list[Answer]) -> Evaluation:
    if not every:
        raise InputError("there are no examples to evaluate")
    judged = [answer for answer in every if answer.can_be_right]
    pairs = Counter((answer.example.intent, answer.intent) for answer in judged)
    right, predicted, gold = _counts(([answer.intent], [answer.example.intent]) for answer in judged)
    slot_counts = _counts((answer.slots, answer.gold_slots) for answer in every)
    return Evaluation(
        examples=len(every),
        intent_accuracy=_share([answer.intent == answer.example.intent for answer in judged]),
        slot_f1=Figures.of(*(counts.total() for counts in slot_counts)).f1 if slot_counts[2] else None,
        exact_match=_share(
            [answer.is_right for answer in every if answer.can_be_right or not answer.example.intent]
        ),
        rejection=_rejection(every),
        intents={name: Figures.of(right[name], predicted[name], gold[name]) for name in sorted(gold)},
        entities={
            name: Figures.of(*(counts[name] for counts in slot_counts))
            for name in sorted(slot_counts[1] + slot_counts[2])
        },
        confusions=[
            {"intent": intent, "predicted": other, "count": count}
            for (intent, other), count in pairs.most_common()
            if intent != other
        ][:_CONFUSIONS_LISTED],
        errors=[answer for answer in every if _is_error(answer)],
    )


def _counts(
    pairs: Iterable[tuple[Iterable[Any], Iterable[Any]]],
) -> tuple[Counter[str], Counter[str], Counter[str]]:
    """The right, predicted and gold labels under each name. A label is a name, or starts with one."""
    counts: tuple[Counter[str], Counter[str], Counter[str]] = Counter(), Counter(), Counter()
    for predicted, gold in pairs:
        for counter, labels in zip(counts, (set(predicted).intersection(gold), predicted, gold), strict=True):
            counter.update(label if isinstance(label, str) else label[0] for label in labels)
    return counts


def _rejection(every: list[Answer]) -> RejectionFigures:
    outside = [answer for answer in every if _is_out_of_scope(answer)]
    inside = [answer for answer in every if answer.example.intent and not _is_out_of_scope(answer)]
    return RejectionFigures(
        in_scope=len(inside),
        in_scope_accuracy=_share(
            [answer.intent == answer.example.intent and not answer.rejected for answer in inside]
        ),
        in_scope_rejected=_share([answer.rejected for answer in inside]),
        out_of_scope=len(outside),
        out_of_scope_recall=_share([answer.rejected or answer.in_background for answer in outside]),
    )


def _is_out_of_scope(answer: Answer) -> bool:
    return answer.example.intent in (FALLBACK, *OUT_OF_SCOPE)


def _is_error(answer: Answer) -> bool:
    if _is_out_of_scope(answer):
        return not (answer.rejected or answer.in_background)
    return not answer.is_right


def _share(outcomes: list[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
