"""Rasa's REST channel."""

from collections.abc import Iterator

from aiohttp import web

from annai.agent.answers import Answer
from annai.agent.conversation import Bubble, Json, Message, paragraphs
from annai.agent.service import encode
from annai.connectors.access import Client, Level
from annai.connectors.hub import Hub
from annai.connectors.wire import checked_id, json_response, metadata_of, position_in, read_object


def mount(hub: Hub) -> None:
    async def receive(request: web.Request, client: Client) -> web.StreamResponse:
        body = await read_object(request)
        named = body.get("sender")
        sender = client.sender("default" if named in (None, "") else named)
        messages: list[Json] = []
        if isinstance(text := body.get("message"), str):
            metadata = metadata_of(body.get("metadata"))
            channel = checked_id(body.get("input_channel") or "rest", "input_channel")
            message = Message(text, position_in(metadata), sender=sender, channel=channel, metadata=metadata)
            key = request.headers.get("Idempotency-Key") or body.get("message_id")
            answer = await hub.service.answer(
                message, None if key in (None, "") else checked_id(key, "message_id")
            )
            messages = rest_messages(answer, sender)
        if not request.query_string or request.query.get("stream", "").lower() != "true":
            return json_response(messages)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for each in messages:
            await response.write(encode(each) + b"\n")
        return response

    hub.route("POST", "/webhooks/rest/webhook", Level.CHAT, receive)
    for path in ("/webhooks/rest", "/webhooks/rest/"):
        hub.route("GET", path, Level.OPEN, say_ok)


async def say_ok(request: web.Request, client: Client) -> web.Response:
    return json_response({"status": "ok"})


def rest_messages(answer: Answer, recipient: str) -> list[Json]:
    parts = [part for bubble in answer["messages"] for part in _parts(bubble)]
    parts += [{"custom": {"command": command}} for command in answer["commands"]]
    return [{"recipient_id": recipient, **part} for part in parts]


def _parts(bubble: Bubble) -> Iterator[Json]:
    if "buttons" in bubble:
        yield {name: bubble.get(name) for name in ("text", "buttons") if name in bubble}
    else:
        yield from ({"text": paragraph} for paragraph in paragraphs(bubble))
    for name in ("custom", "image", "attachment"):
        if name in bubble:
            yield {name: bubble.get(name)}
    for element in bubble.get("elements", ()):
        text = f"{element.get('title', '')} : {element.get('subtitle', '')}"
        yield {"text": text, "buttons": element.get("buttons", [])}
