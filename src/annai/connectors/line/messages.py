"""An answer as LINE's message objects, within the Messaging API's limits."""

from collections.abc import Iterator

from annai.agent.answers import Answer, links_of
from annai.agent.conversation import Json

PER_REQUEST = 5
_TEXT_UNITS = 5000
_QUICK_REPLIES = 13
_LABEL_LENGTH = 20
_DATA_LENGTH = 300


def line_messages(answer: Answer) -> list[Json]:
    """Texts are joined where that saves a push, which LINE charges for."""
    messages = list(_messages(answer))
    if len(messages) > PER_REQUEST:
        messages = _joined(messages)
    # LINE shows only the last message's buttons.
    buttons: list[Json] = next(
        (each["buttons"] for each in reversed(answer["messages"]) if "buttons" in each), []
    )
    items = [{"type": "action", "action": action} for action in map(_action, buttons) if action]
    if items:
        messages = messages or [{"type": "text", "text": "お選びください。"}]
        messages[-1]["quickReply"] = {"items": items[:_QUICK_REPLIES]}
    return messages


def _messages(answer: Answer) -> Iterator[Json]:
    for bubble in answer["messages"]:
        yield from _texts(bubble.get("text", "").strip())
        for element in bubble.get("elements", ()):
            yield from _texts(
                "\n".join(str(element[name]) for name in ("title", "subtitle") if element.get(name))
            )
        if (image := str(bubble.get("image", ""))).startswith("https://"):
            yield {"type": "image", "originalContentUrl": image, "previewImageUrl": image}
        else:
            yield from _texts(image)
        if isinstance(custom := bubble.get("custom"), dict) and isinstance(custom.get("line"), dict):
            yield dict(custom["line"])
    for link in links_of(answer):
        yield from _texts(link)


def _texts(text: str) -> Iterator[Json]:
    """LINE counts in UTF-16, where a character takes up to two units."""
    step = _TEXT_UNITS if _units(text) == len(text) else _TEXT_UNITS // 2
    return ({"type": "text", "text": text[start : start + step]} for start in range(0, len(text), step))


def _joined(messages: list[Json]) -> list[Json]:
    joined = messages[:1]
    for message in messages[1:]:
        text = f"{joined[-1].get('text')}\n\n{message.get('text')}"
        if joined[-1].get("type") == message.get("type") == "text" and _units(text) <= _TEXT_UNITS:
            joined[-1] = {"type": "text", "text": text}
        else:
            joined.append(message)
    return joined


def _action(button: Json) -> Json | None:
    title = str(button.get("title") or "")
    label, data = title[:_LABEL_LENGTH], str(button.get("payload") or title)
    if label and isinstance(button.get("url"), str):
        return {"type": "uri", "label": label, "uri": button["url"]}
    if label and _units(data) <= _DATA_LENGTH:
        return {"type": "postback", "label": label, "data": data, "displayText": title[: _DATA_LENGTH // 2]}
    return None


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
