"""What came of replaying one row. Everything that replay prints or writes is made from these."""

from typing import Any, Literal, NamedTuple

from annai.agent.replay.corrections import Correction
from annai.agent.replay.judging import Type
from annai.agent.replay.redaction import Redactor
from annai.agent.replay.rows import Label

Verdict = Literal["fixed", "broken", "changed"]


class Answer(NamedTuple):
    intent: str
    confidence: float
    queries: tuple[str, ...] = ()
    replies: tuple[str, ...] = ()
    commands: tuple[dict[str, Any], ...] = ()

    def redacted(self, redactor: Redactor) -> "Answer":
        return self._replace(
            queries=redactor.texts(self.queries),
            replies=redactor.texts(self.replies),
            commands=tuple(map(redactor.data, self.commands)),
        )


class Change(NamedTuple):
    """Another answer to the same row: the logged one, or the baseline's."""

    before: Answer
    fields: tuple[str, ...]
    """What differs."""
    verdict: Verdict = "changed"


class Outcome(NamedTuple):
    line: int
    conversation: str
    is_first: bool
    previous: str
    """The user's message before this one."""
    text: str
    answer: Answer
    entities: tuple[str, ...]
    """The entity of each of the answer's queries."""
    task: str | None
    """The real task that ran or began."""
    best: str
    """The likeliest intent, even if it was rejected."""
    margin: float
    """Its lead over the second."""
    is_answer: bool
    """Whether the message owes its meaning to an earlier turn."""
    label: Label | None
    type: Type | None
    words: tuple[str, ...] | None
    """The content words of a request that the agent has no task for."""
    corrections: tuple[Correction, ...]
    error: str
    logged_model: str | None
    since_logged: Change | None
    since_baseline: Change | None

    def as_json(self) -> dict[str, Any]:
        row = {name: getattr(self, name) for name in ("line", "conversation", "previous", "text")}
        row |= {"result": self.answer._asdict(), "task": self.task}
        if self.label:
            row |= self.label._asdict() | {"type": self.type and self.type.value}
        for name, change in (("logged", self.since_logged), ("baseline", self.since_baseline)):
            if change:
                row[name] = change.before._asdict() | {"differs": change.fields, "verdict": change.verdict}
        return row | ({"error": self.error} if self.error else {})

    def redacted(self, redactor: Redactor, alias: str) -> "Outcome":
        """The conversation gets an alias, since its id can be a phone number."""
        mask, masks, label = redactor.text, redactor.texts, self.label
        logged, baseline = (
            change and change._replace(before=change.before.redacted(redactor))
            for change in (self.since_logged, self.since_baseline)
        )
        text = mask(self.text)
        return self._replace(
            conversation=self.conversation and alias,
            previous=mask(self.previous),
            text=text,
            answer=self.answer.redacted(redactor),
            label=label
            and Label(mask(label.intent), label.queries and masks(label.queries), label.asr_error),
            words=self.words and tuple(word for word in self.words if text == self.text or word in text),
            corrections=tuple(
                each._replace(
                    text=mask(each.text), queries=masks(each.queries), then_said=mask(each.then_said)
                )
                for each in self.corrections
            ),
            error=mask(self.error),
            since_logged=logged,
            since_baseline=baseline,
        )
