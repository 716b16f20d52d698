"""The webhook of LINE's Messaging API."""

import asyncio
import logging
import uuid
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import aiohttp
from aiohttp import web

from annai.agent import phrases
from annai.agent.answers import Answer
from annai.agent.conversation import Json, Message
from annai.agent.plugin import Position
from annai.agent.service import Held
from annai.connectors.access import Client, Level
from annai.connectors.hub import Hub
from annai.connectors.line.messages import PER_REQUEST, line_messages
from annai.connectors.settings import LineSettings
from annai.connectors.wire import RefusalError, decode, json_response, read_body
from annai.errors import MissingExtraError
from annai.nlu import MAX_TEXT_LENGTH

try:
    from linebot.v3 import messaging, webhooks
    from linebot.v3.webhook import SignatureValidator
except ImportError as error:
    raise MissingExtraError("LINE", "line") from error

_log = logging.getLogger(__name__)
_PREFIX = "line:"
# LINE gives up on a webhook after two seconds.
_ACKNOWLEDGE_WITHIN_S = 1.0
_REQUEST_TIMEOUT_S = 10
_RETRY_PAUSES_S = (0.5, 2.0)
_LOCATED = "現在地を受け取りました。"
_TEXT_ONLY = "すみません、文字でお願いします。"


class LineChannel:
    def __init__(self, hub: Hub, settings: LineSettings) -> None:
        self._hub = hub
        self._signatures = SignatureValidator(settings.secret)
        self._client = messaging.AsyncApiClient(messaging.Configuration(access_token=settings.access_token))
        self._api = messaging.AsyncMessagingApi(self._client)
        self._api.line_base_path = (settings.api_url or self._api.line_base_path).rstrip("/")
        hub.route("POST", "/webhooks/line/webhook", Level.UNCHECKED, self._receive)
        hub.couriers["line"] = self._push
        hub.app.on_cleanup.append(lambda app: self._client.close())

    async def _receive(self, request: web.Request, client: Client) -> web.Response:
        """Answers once the turns are saved, so that LINE sends again what a crash has cut short."""
        body, signature = await read_body(request), request.headers.get("X-Line-Signature", "")
        if not (signature.isascii() and self._signatures.validate(body.decode(errors="replace"), signature)):
            raise RefusalError(401, "X-Line-Signature does not match the body; check LINE_CHANNEL_SECRET")
        written = decode(body)
        if not (isinstance(written, dict) and isinstance(written.get("events"), list)):
            raise RefusalError(400, "the body has no list of events")
        tasks = [self._hub.spawn(self._handle(event)) for event in map(_event, written["events"]) if event]
        finished = (await asyncio.wait(tasks, timeout=_ACKNOWLEDGE_WITHIN_S))[0] if tasks else set()
        if not all(task.result() for task in finished):
            raise RefusalError(503, "an event could not be answered; deliver it again")
        return json_response({})

    async def _handle(self, event: Any) -> None:
        user, room = event.source.user_id, _room(event.source)
        # Each member of a group has a conversation of their own there.
        name = f"{_PREFIX}{room}:{user or ''}" if room else f"{_PREFIX}{user}"
        sent_key = f"{name}:sent:{event.webhook_event_id}"
        async with self._hub.service.hold(name, user) as held:
            if await self._hub.service.receipt(sent_key):
                return
            answer = await _answer(held, event)
            if answer is None:
                return
            messages = _valid(answer)
            if messages and event.reply_token:
                reply = messaging.ReplyMessageRequest.from_dict(
                    {"replyToken": event.reply_token, "messages": messages[:PER_REQUEST]}
                )
                if await _sent(lambda: self._api.reply_message(reply, _request_timeout=_REQUEST_TIMEOUT_S)):
                    await self._push(held, answer, PER_REQUEST)
            await held.keep_receipt(sent_key, {"sent": True})

    async def _push(self, held: Held, answer: Answer, skipped: int = 0) -> None:
        if not held.name.startswith(_PREFIX):
            return
        messages, recipient = _valid(answer), held.name.split(":")[1]
        for start in range(skipped, len(messages), PER_REQUEST):
            push = messaging.PushMessageRequest.from_dict(
                {"to": recipient, "messages": messages[start : start + PER_REQUEST]}
            )
            # The same for every attempt, so that LINE sends it once.
            key = uuid.uuid5(uuid.NAMESPACE_URL, f"{held.name}/{answer['time']}/{start}")
            await _sent(partial(self._api.push_message, push, str(key), _request_timeout=_REQUEST_TIMEOUT_S))


def _event(written: object) -> Any:
    """A message or a button press that is this bot's to answer."""
    if not (isinstance(written, dict) and written.get("type") in ("message", "postback")):
        return None
    try:
        event = webhooks.Event.from_dict(written)
    except (ValueError, TypeError, KeyError, AttributeError):
        _log.warning("LINE sent an event that its SDK cannot read; upgrade line-bot-sdk")
        return None
    return event if event.mode == "active" and event.source else None


def _room(source: Any) -> str | None:
    return getattr(source, "group_id", None) or getattr(source, "room_id", None)


async def _answer(held: Held, event: Any) -> Answer | None:
    key, content = event.webhook_event_id, getattr(event, "message", None)
    if content is None or content.type == "text":
        text = content.text if content else event.postback.data
        if len(text) <= MAX_TEXT_LENGTH:
            return await held.answer(Message(text, channel="line"), key)
        return await held.remark(phrases.TOO_LONG, Message("", channel="line"))
    if content.type == "location":
        return await held.remark(
            _LOCATED, Message("", Position(content.latitude, content.longitude), channel="line")
        )
    # Stickers, and whatever is shared in a group, need no answer.
    is_silent = content.type == "sticker" or _room(event.source)
    return None if is_silent else await held.remark(_TEXT_ONLY, Message("", channel="line"))


async def _sent(call: Callable[[], Awaitable[object]]) -> bool:
    """Retrying is safe: a reply token works once, and so does a push's key. A refusal is final."""
    for pause in (*_RETRY_PAUSES_S, None):
        try:
            await call()
            return True
        except messaging.ApiException as error:
            if error.status == 409:  # an earlier attempt got through
                return True
            if error.status < 500 and error.status != 429:
                _log.warning("LINE refused a message with status %s: %s", error.status, error.body)
                return False
        except (aiohttp.ClientError, TimeoutError):
            pass
        if pause:
            await asyncio.sleep(pause)
    _log.warning("LINE's API is busy or cannot be reached, so a message was not sent")
    raise RefusalError(503, "LINE did not take the message; send it again")


def _valid(answer: Answer) -> list[Json]:
    messages = []
    for message in line_messages(answer):
        try:
            messaging.Message.from_dict(message)
            messages.append(message)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            _log.warning("a message is not valid on LINE, and was left out: %s", " ".join(str(error).split()))
    return messages
