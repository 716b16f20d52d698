"""Reading what clients send, and telling them what was wrong with it."""

import asyncio
import html
import logging
import re
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Annotated, Any, TypeVar

import orjson
from aiohttp import web
from aiohttp.http import HttpProcessingError
from pydantic import BaseModel, Field, ValidationError

from annai.agent.conversation import Json
from annai.agent.payloads import MAX_NESTING, is_shallow
from annai.agent.plugin import Position
from annai.agent.rasa import RASA_VERSION
from annai.agent.service import encode
from annai.errors import AnnaiError, BusyError, InputError, StoreError, TooLongError

MAX_BODY_BYTES = 1 << 20
MAX_FRAME_BYTES = 1 << 16
MAX_ID_LENGTH = 255
MAX_METADATA_BYTES = 1 << 14

_log = logging.getLogger(__name__)
_BODY_TIMEOUT_S = 30
_ESCAPE = re.compile(rb"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)
_STATUSES = {TooLongError: 413, InputError: 400, BusyError: 429}

M = TypeVar("M", bound=BaseModel)


class Point(BaseModel):
    lat: Annotated[float, Field(ge=-90, le=90)]
    lon: Annotated[float, Field(ge=-180, le=180)]

    @property
    def position(self) -> Position:
        return Position(self.lat, self.lon)


@dataclass(eq=False)
class RefusalError(AnnaiError):
    status: int
    message: str
    details: Json = field(default_factory=dict)

    @classmethod
    def of(cls, error: Exception) -> "RefusalError":
        """What the client is told. A fault on this side is only logged, since it can name files."""
        if isinstance(error, RefusalError):
            return error
        for kind, status in _STATUSES.items():
            if isinstance(error, kind):
                return cls(status, str(error))
        _log.error("%s", error, exc_info=None if isinstance(error, AnnaiError) else error)
        if isinstance(error, StoreError):
            return cls(503, "the conversation could not be read or saved; send the message again")
        return cls(500, "the server has failed; its log says why")

    def response(self, request: web.Request) -> web.Response:
        """In the shape that the route's clients expect."""
        status, phrase = self.status, HTTPStatus(self.status).phrase
        headers = {
            401: {"WWW-Authenticate": "Bearer"},
            429: {"Retry-After": "1"},
            503: {"Retry-After": "1"},
        }.get(status)
        is_unrouted = request.match_info.http_exception is not None
        body: Json
        if request.path.startswith("/v1/"):
            kind = "server_error" if status >= 500 else "invalid_request_error"
            body = {"error": {"message": self.message, "type": kind, "param": None, "code": None}}
        elif is_unrouted and "json" not in request.headers.get("Accept", "") + request.content_type:
            page = f"<!DOCTYPE html><title>{status} {phrase}</title><p>{html.escape(self.message)}"
            return web.Response(text=page, status=status, content_type="text/html")
        elif is_unrouted or request.path.startswith("/webhooks/"):
            body = {"description": phrase, "status": status, "message": self.message}
        else:
            reason = "NotAuthenticated" if status == 401 else phrase.replace(" ", "")
            body = {"version": RASA_VERSION, "status": "failure", "message": self.message, "reason": reason}
            body |= {"details": self.details, "help": None, "code": status}
        return json_response(body, status, headers)


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    return web.Response(body=encode(value), status=status, headers=headers, content_type="application/json")


async def read_body(request: web.Request) -> bytes:
    try:
        async with asyncio.timeout(None if request.content.is_eof() else _BODY_TIMEOUT_S):
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise RefusalError(413, f"the body is larger than {MAX_BODY_BYTES:,} bytes") from None
    except TimeoutError:
        raise RefusalError(408, f"the body did not arrive within {_BODY_TIMEOUT_S} seconds") from None
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError):
        raise RefusalError(400, "the body is cut short or wrongly encoded") from None


async def read_object(request: web.Request) -> Json:
    body = await read_body(request)
    value = decode(body) if body else None
    if not isinstance(value, dict):
        raise InputError("the body must be a JSON object")
    return value


def decode(data: bytes) -> Any:
    """Half a surrogate pair, which a client that cuts text can send, becomes U+FFFD."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        try:
            return orjson.loads(_ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], data))
        except orjson.JSONDecodeError:
            raise InputError("Failed when parsing body as json") from None


def validated(schema: type[M], value: object) -> M:
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, fault['loc'])) or 'the message'}: {fault['msg']}") from None


def checked_id(value: object, name: str) -> str:
    if not isinstance(value, str | int | float) or not 0 < len(str(value)) <= MAX_ID_LENGTH:
        raise InputError(f"{name} must be text of 1 to {MAX_ID_LENGTH} characters")
    return str(value).encode(errors="replace").decode()


def checked_data(value: object, name: str) -> None:
    """For what is stored as it came."""
    if not is_shallow(value):
        raise InputError(f"{name} is nested more than {MAX_NESTING} levels deep")
    if len(encode(value)) > MAX_METADATA_BYTES:
        raise RefusalError(413, f"{name} is larger than {MAX_METADATA_BYTES:,} bytes")


def metadata_of(value: object) -> Json:
    if not value:
        return {}
    if not isinstance(value, dict):
        raise InputError("metadata must be a JSON object")
    checked_data(value, "metadata")
    return value


def position_in(metadata: Json) -> Position | None:
    """A bot's own `position` of another shape is left alone."""
    value = metadata.get("position")
    return (
        validated(Point, value).position
        if isinstance(value, dict) and {"lat", "lon"} <= value.keys()
        else None
    )
