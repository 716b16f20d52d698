"""OpenAI's chat completions, for general chat frontends."""

import re
import time
from collections.abc import Iterator
from typing import Annotated, Any

from aiohttp import web
from pydantic import BaseModel, Field

from annai.agent.answers import Answer, links_of
from annai.agent.conversation import Json, Message
from annai.agent.service import encode
from annai.connectors.access import Client, Level
from annai.connectors.hub import Hub
from annai.connectors.openai import chores
from annai.connectors.openai.chats import Chat, answer_in
from annai.connectors.wire import checked_id, json_response, metadata_of, position_in, read_object, validated
from annai.errors import InputError

MODEL = "annai"
CHORE_MODEL = "annai-titles"
"""Never runs a turn."""

_CHAT_HEADERS = ("X-Conversation-Id", "X-OpenWebUI-Chat-Id")
_USER_HEADER = "X-OpenWebUI-User-Id"
_MARKUP = re.compile(r"[\\`*_\[\]<>]")


class _Message(BaseModel):
    role: str
    content: str | list[Json] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part["text"] for part in self.content if isinstance(part.get("text"), str))
        return self.content or ""


class _Request(BaseModel):
    messages: Annotated[list[_Message], Field(min_length=1)]
    model: str = MODEL
    stream: bool | None = False
    stream_options: Json | None = None
    user: str | None = None
    safety_identifier: str | None = None
    response_format: Json | None = None
    metadata: Any = None


def mount(hub: Hub) -> None:
    started = int(time.time())
    models = {
        name: {"id": name, "object": "model", "created": started, "owned_by": "annai"}
        for name in (MODEL, CHORE_MODEL)
    }

    async def list_models(request: web.Request, client: Client) -> web.Response:
        return json_response({"object": "list", "data": list(models.values())})

    async def show_model(request: web.Request, client: Client) -> web.Response:
        return json_response(models[request.match_info["name"]])

    async def complete(request: web.Request, client: Client) -> web.StreamResponse:
        body = validated(_Request, await read_object(request))
        said = [each.text.strip() for each in body.messages if each.role == "user"]
        if not said:
            raise InputError("messages must hold one whose role is user")
        instructions = [each.text for each in body.messages if each.role in ("system", "developer")]
        wants_json = (body.response_format or {}).get("type", "text") != "text"
        is_instructed = body.messages[-1].role in ("system", "developer") and chores.is_chore(
            instructions[-1:], []
        )
        if body.model == CHORE_MODEL or wants_json or is_instructed or chores.is_chore(said, instructions):
            return await _respond(
                request, body, [chores.reply(said, instructions, wants_json=wants_json)], None
            )
        chat = _chat(request, client, body, said)
        # Anonymous chats that begin alike share their first turns, so those must hold nothing private.
        metadata = metadata_of(body.metadata) if chat.user or chat.id else {}
        message = Message(said[-1], position_in(metadata), channel="openai", metadata=metadata)
        conversation, answer = await answer_in(hub.service, chat, message)
        extra = {"conversation": conversation, "turn": answer["turn"], "commands": answer["commands"]}
        return await _respond(request, body, list(_markdown(answer)), extra)

    hub.route("GET", "/v1/models", Level.CHAT, list_models)
    hub.route("GET", f"/v1/models/{{name:{MODEL}|{CHORE_MODEL}}}", Level.CHAT, show_model)
    hub.route("POST", "/v1/chat/completions", Level.CHAT, complete)


def _chat(request: web.Request, client: Client, body: _Request, said: list[str]) -> Chat:
    user = body.user or body.safety_identifier or request.headers.get(_USER_HEADER)
    named = next(filter(None, map(request.headers.get, _CHAT_HEADERS)), None)
    address = None if user or named or client.is_trusted else client.address
    return Chat(
        user and checked_id(user, "user"), named and checked_id(named, "the chat's id"), address, said
    )


def _markdown(answer: Answer) -> Iterator[str]:
    """Paragraphs. A reply can repeat what the user typed, so its markup is escaped."""
    for bubble in answer["messages"]:
        if "text" in bubble:
            yield _escaped(bubble["text"].strip())
        for element in bubble.get("elements", ()):
            yield _escaped(
                " ".join(str(element[name]) for name in ("title", "subtitle") if element.get(name))
            )
        if "buttons" in bubble:
            yield "\n".join(f"- {_escaped(str(button.get('title')))}" for button in bubble["buttons"])
        if "image" in bubble:
            yield f"![]({_url(bubble['image'])})"
    yield from (f"[地図を開く]({_url(link)})" for link in links_of(answer))


def _escaped(text: str) -> str:
    """Only a text that could make a link, an image or a tag: most frontends show backslashes nowhere else."""
    return _MARKUP.sub(r"\\\g<0>", text) if re.search(r"\][(\[:]|<\S", text) else text


def _url(address: object) -> str:
    return re.sub(
        r"[\s()<>]", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), str(address)
    )


async def _respond(
    request: web.Request, body: _Request, paragraphs: list[str], extra: Json | None
) -> web.StreamResponse:
    head = {"id": f"chatcmpl-{time.time_ns():x}", "created": int(time.time()), "model": body.model}
    # No tokens are spent, so none are counted.
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    if not body.stream:
        message = {"role": "assistant", "content": "\n\n".join(paragraphs), "refusal": None}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}
        return json_response(
            head | {"object": "chat.completion", "choices": [choice], "usage": usage, "annai": extra}
        )
    deltas = [{"role": "assistant", "content": ""}]
    deltas += [{"content": f"\n\n{each}" if index else each} for index, each in enumerate(paragraphs)]
    chunks: list[Json] = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas
    ]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "annai": extra})
    chunks += [{"choices": [], "usage": usage}] if (body.stream_options or {}).get("include_usage") else []
    lines = [*(encode(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks), b"[DONE]"]
    return web.Response(
        body=b"".join(b"data: %s\n\n" % line for line in lines), content_type="text/event-stream"
    )
