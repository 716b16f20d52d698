"""A turn as a server stores it and its channels send it."""

from typing import TypedDict

from annai.agent.conversation import Bubble, Choice, Confirmation, Json, Message, Turn


class Answer(TypedDict):
    turn: int
    """Its number in the conversation, from 1."""
    time: float
    channel: str | None
    triggered: bool
    """Whether a program, a reminder, a move or a lull began it, and not the user."""
    text: str
    intent: str
    confidence: float
    entities: list[Json]
    messages: list[Bubble]
    commands: list[Json]


def answer_of(turn: Turn, message: Message, number: int, time: float) -> Answer:
    understanding = turn.understanding
    return {
        "turn": number,
        "time": time,
        "channel": message.channel,
        "triggered": message.is_move or message.is_lull or message.trigger is not None,
        "text": turn.text,
        "intent": turn.intent,
        "confidence": understanding.intent.confidence if understanding else 0.0,
        "entities": [entity.as_json() for entity in understanding.entities] if understanding else [],
        "messages": list(turn.bubbles) or _bubbles(turn),
        "commands": [command.as_json() for command in turn.commands],
    }


def links_of(answer: Answer) -> list[str]:
    """For a frontend that cannot act on commands."""
    return [command["url"] for command in answer["commands"] if isinstance(command.get("url"), str)]


def _bubbles(turn: Turn) -> list[Bubble]:
    """The replies, with a button for each answer to a question that the last one asks."""
    bubbles = [Bubble(text=reply) for reply in turn.replies if reply]
    question = turn.conversation.question
    if bubbles and question and question.text in bubbles[-1]["text"]:
        if isinstance(question, Confirmation):
            bubbles[-1]["buttons"] = [{"title": word, "payload": word} for word in ("はい", "いいえ")]
        elif isinstance(question, Choice):
            numbered = enumerate(question.candidates, 1)
            bubbles[-1]["buttons"] = [{"title": each.label, "payload": f"{n}番目"} for n, each in numbered]
    return bubbles
