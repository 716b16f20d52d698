"""Finding the conversation behind a request that carries only its transcript.

Each turn leaves a receipt under the hash of the user's messages so far. A transcript with a receipt is a
regeneration. Otherwise its last message continues the state that the messages before it led to: in the same
conversation if that was its last turn, and else in a branch, as after an edit.
"""

import hashlib
import time
from typing import NamedTuple

import orjson

from annai.agent.answers import Answer
from annai.agent.conversation import Json, Message
from annai.agent.service import Held, Service

REOPENING_S = 3600
"""With no chat id, the same first message this much later opens a new chat."""
_HAS_HISTORY = "has_history"


class Chat(NamedTuple):
    user: str | None
    id: str | None
    said: list[str]

    def key(self, count: int) -> str:
        """Of the transcript up to that many of the user's messages."""
        return _digest(self.user, self.id, self.said[:count])


async def answer_in(service: Service, chat: Chat, message: Message) -> tuple[str, Answer]:
    """The conversation, and its answer."""
    key = chat.key(len(chat.said))
    parent = await _receipt(service, chat.key(len(chat.said) - 1)) if len(chat.said) > 1 else None
    if parent:
        async with service.hold(parent["conversation"]) as held:
            if held.stored.turns == parent["answer"]["turn"]:
                return await _answer(held, chat, message, parent)
            if repeated := await _repeated(held, chat, parent):
                return repeated
        name = _digest(key, parent["conversation"])
    elif chat.id:
        name = _digest(chat.user, chat.id)
    else:
        # A chat that reopens follows the receipt that it replaces, so two requests at once agree on its name.
        earlier = await _receipt(service, key)
        name = _digest(key, earlier and earlier["conversation"])
    async with service.hold(f"chat:{name}", chat.user) as held:
        if parent:
            held.continue_from(parent["saved"] | {"reminders": []})
        elif len(chat.said) == 1 and held.saved.get(_HAS_HISTORY) and not await _repeated(held, chat, None):
            held.continue_from({})  # the first message has been edited
        return await _answer(held, chat, message, parent)


async def _answer(held: Held, chat: Chat, message: Message, parent: Json | None) -> tuple[str, Answer]:
    if repeated := await _repeated(held, chat, parent):
        return repeated
    offered = (
        [button for bubble in parent["answer"]["messages"] for button in bubble.get("buttons", ())]
        if parent
        else []
    )
    payload = next((button.get("payload") for button in offered if button.get("title") == message.text), None)
    message = message._replace(text=payload) if isinstance(payload, str) else message
    held.saved = held.saved | {_HAS_HISTORY: len(chat.said) > 1}
    return held.name, await held.take(message, chat.key(len(chat.said)), branchable=True)


async def _repeated(held: Held, chat: Chat, parent: Json | None) -> tuple[str, Answer] | None:
    """The answer that this transcript has had, unless that was in an earlier chat."""
    receipt = await held.receipt(chat.key(len(chat.said)))
    if receipt and chat.id and len(chat.said) == 1 and not held.saved.get(_HAS_HISTORY):
        # This client sends each message alone, so only the latest can be a regeneration.
        receipt = receipt if receipt["answer"]["turn"] == held.stored.turns else None
    since = parent["answer"]["time"] if parent else 0 if chat.id else time.time() - REOPENING_S
    return (
        (receipt["conversation"], receipt["answer"])
        if receipt and receipt["answer"]["time"] >= since
        else None
    )


async def _receipt(service: Service, key: str) -> Json | None:
    value = await service.store.receipt(key)
    receipt: Json | None = None if value is None else orjson.loads(value)
    return receipt


def _digest(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()[:32]
