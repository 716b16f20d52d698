"""Who may do what: Host, Origin, the token and the rate limit."""

import hmac
import ipaddress
import secrets
import socket
import time
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from aiohttp import web
from yarl import URL

from annai import storage
from annai.connectors.settings import ServerSettings
from annai.connectors.wire import RefusalError, checked_id
from annai.errors import BusyError, InputError

PUBLIC_RATE = 50.0
_BURST_S = 5
_PROXY_HEADERS = ("X-Forwarded-For", "Forwarded", "X-Real-IP")
_OWN_PREFIXES = ("ws:", "line:", "chat:")


class Level(Enum):
    OPEN = auto()
    CHAT = auto()
    ADMIN = auto()
    UNCHECKED = auto()
    """The handler checks a signature itself, or tells nothing."""


class Client(NamedTuple):
    address: str
    is_trusted: bool

    def sender(self, value: object) -> str:
        """The conversation that a client names. The public cannot name another channel's."""
        sender = checked_id(value, "the sender")
        if sender.startswith(_OWN_PREFIXES) and not self.is_trusted:
            raise RefusalError(403, f"a sender may not start with {', '.join(_OWN_PREFIXES)}")
        return sender


class Gate:
    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        self._origins = {_origin(each) for each in settings.origins}
        self._hosts = {socket.gethostname().lower(), f"{socket.gethostname().lower()}.local"}
        self._hosts |= {_hostname(each.rpartition("://")[2]) for each in (*settings.hosts, settings.host)}
        self._trusts_locals = is_loopback(settings.host) and not settings.token
        self.token_file: Path | None = None
        self._token = settings.token
        if not (self._token or (self._trusts_locals and not settings.hosts)):
            self.token_file = storage.home() / "token"
            self._token = _kept_token(self.token_file)
        self._buckets: dict[str, tuple[float, float]] = {}

    def admit(self, request: web.Request, level: Level) -> Client:
        """Or else raise."""
        if level is Level.UNCHECKED:
            return Client("", is_trusted=False)
        headers, host = request.headers, _hostname(request.host)
        has_token = self._has_token(request)
        # A page that has pointed its own name at this address shows in the Host header.
        if not (has_token or is_loopback(host) or _is_address(host) or host in self._hosts):
            raise RefusalError(403, f"this server is not known as {host}; start it with --allow-host {host}")
        is_foreign = self._is_foreign(request)
        is_proxied = any(name in headers for name in _PROXY_HEADERS)
        is_local = self._trusts_locals and is_loopback(host) and not is_proxied
        client = Client(_address(request), has_token or is_local)
        if level is Level.OPEN:
            return client
        self.count(client)
        may_enter = has_token or (is_local and not is_foreign)
        if not (may_enter or (level is Level.CHAT and (is_local or self._settings.public))):
            raise RefusalError(
                401, "send the server's token as Authorization: Bearer TOKEN, or as ?token=TOKEN"
            )
        return Client(client.address, may_enter) if is_foreign else client

    def allows(self, origin: str) -> bool:
        return "*" in self._origins or origin in self._origins

    def count(self, client: Client) -> None:
        """Count a message against its address's rate."""
        rate = self._settings.rate_limit
        if not (rate := (0 if client.is_trusted else PUBLIC_RATE) if rate is None else rate):
            return
        now, burst = time.monotonic(), max(rate * _BURST_S, 1)
        left, then = self._buckets.get(client.address, (burst, now))
        left = min(burst, left + (now - then) * rate)
        if left < 1:
            raise BusyError(f"more than {rate:g} messages a second have come from this address; slow down")
        self._buckets[client.address] = left - 1, now

    def forget_quiet(self) -> None:
        since = time.monotonic() - 60
        self._buckets = {address: bucket for address, bucket in self._buckets.items() if bucket[1] > since}

    def _is_foreign(self, request: web.Request) -> bool:
        """Whether an allowed site's page sent it. Any other site's is refused."""
        headers = request.headers
        if (origin := headers.get("Origin")) is None:
            # A script or image tag sends no Origin.
            is_embedded = headers.get("Sec-Fetch-Dest", "document") != "document"
            if is_embedded and headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
                raise RefusalError(403, "another site may not embed this server")
            return False
        if origin.partition("://")[2].lower() == request.host.lower():
            return False
        if not self.allows(origin):
            raise RefusalError(
                403, f"pages of {origin} may not use this server; start it with --allow-origin"
            )
        return True

    def _has_token(self, request: web.Request) -> bool:
        if not self._token:
            return False
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        shown = [bearer.strip() if scheme.lower() == "bearer" else "", request.query.get("token", "")]
        return any(hmac.compare_digest(each.encode(errors="replace"), self._token.encode()) for each in shown)


@lru_cache(maxsize=256)
def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ipaddress.ip_address(host).is_loopback)


def _is_address(host: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(host))
    return False


@lru_cache(maxsize=256)
def _hostname(authority: str) -> str:
    with suppress(ValueError):
        return authority if _is_address(authority) else URL(f"//{authority}").host or ""
    return ""


def _address(request: web.Request) -> str:
    """A proxy on this computer is believed about where a request came from."""
    peer = request.remote or ""
    forwarded = request.headers.getall("X-Forwarded-For", [""])[-1].rpartition(",")[2].strip()
    return forwarded if forwarded and is_loopback(peer) else peer


def _origin(written: str) -> str:
    """As a browser spells it."""
    with suppress(ValueError):
        url = URL(written)
        if written == "*" or (url.scheme and url.host):
            return written if written == "*" else f"{url.scheme}://{url.host_port_subcomponent}"
    raise InputError(f"--allow-origin {written}: give a site's address, as in https://example.com")


def _kept_token(path: Path) -> str:
    if not (path.is_file() and path.stat().st_size):
        with storage.private_file(path) as draft:
            draft.write_text(secrets.token_urlsafe(32) + "\n", "ascii")
    return path.read_text("utf-8").strip()
