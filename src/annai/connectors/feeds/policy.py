"""When to try again, after how long, and when to give up."""

import asyncio
import random
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC

import aiohttp
from aiohttp.http import HttpProcessingError

from annai.connectors.feeds.endpoints import Endpoint
from annai.corpora.times import time_of
from annai.errors import FeedError, InputError

_LONGEST_ASKED_WAIT_S = 86_400
# X asks for a start at 5 s after an HTTP error, and at a minute after a 429.
_STATUS_FACTOR = 5
_RATE_LIMIT_FACTOR = 60


@dataclass(frozen=True, kw_only=True)
class Policy:
    first_delay_s: float = 1
    longest_delay_s: float = 320
    steady_s: float = 120
    """A connection that lasts this long has worked, even without a post."""
    stall_s: float = 30
    """X sends a keep-alive every 20 s."""
    poll_s: float = 300
    attempts: int = 4
    """At an address that has never worked, or at one request for counts."""
    max_message_bytes: int = 1 << 20
    max_document_bytes: int = 16 << 20

    def delay(self, failures: int, factor: float = 1) -> float:
        delay = self.first_delay_s * factor * 2.0 ** min(failures - 1, 30)
        return min(delay, self.longest_delay_s) * random.uniform(1, 1.25)


class DropError(Exception):
    """A connection that has ended."""


class WrongServiceError(Exception):
    """An answer that the service would not give."""


@dataclass(eq=False)
class StatusError(Exception):
    status: int
    detail: str
    headers: Mapping[str, str] = field(default_factory=dict)


FAILURES = (DropError, WrongServiceError, StatusError, aiohttp.ClientError, HttpProcessingError, OSError)


def asked_wait(headers: Mapping[str, str]) -> float | None:
    """Seconds until the server takes another request, if it says."""
    moment = headers.get("Retry-After", "").strip()
    if moment.isdecimal():
        return min(float(moment), _LONGEST_ASKED_WAIT_S)
    for prefix in ("x-rate-limit", "x-ratelimit"):
        if not moment and headers.get(f"{prefix}-remaining", "0") == "0":
            moment = headers.get(f"{prefix}-reset", "")
    with suppress(InputError):
        # The server's own clock, since ours may differ.
        now = time_of(headers["Date"], UTC).timestamp() if "Date" in headers else time.time()
        return min(max(time_of(moment, UTC).timestamp() - now, 0), _LONGEST_ASKED_WAIT_S)
    return None


@dataclass
class Retries:
    """A run of failures at one endpoint."""

    name: str
    endpoint: Endpoint
    policy: Policy
    on_notice: Callable[[str], None]
    has_worked: bool = False
    is_endless: bool = True
    failures: int = 0

    def notify(self, text: str) -> None:
        self.on_notice(f"{self.name}: {self.endpoint.shown(text)}")

    async def wait_after(self, error: Exception) -> None:
        """Or raise `FeedError`. Call it outside `except`, or the error and its URL would be chained."""
        self.failures += 1
        cause = self.endpoint.shown(_cause(error))
        if fix := self._fix_if_fatal(error):
            raise FeedError(f"{self.name}: {cause}; {fix}")
        delay = self._delay(error)
        self.on_notice(f"{self.name}: {cause}; trying again in {delay:.0f} s")
        await asyncio.sleep(delay)

    def _fix_if_fatal(self, error: Exception) -> str | None:
        variable = self.endpoint.token_variable
        is_last = self.failures >= self.policy.attempts
        match error:
            case StatusError(401 | 403) if variable:
                return f"set {variable} to a valid token that may read posts"
            case StatusError(status, detail) if status == 402 or "UsageCapExceeded" in detail:
                return "add credit to the account, or raise its cap"
            case StatusError(400 | 410 | 422):
                return "correct the address or the rule"
            case StatusError(status) if status in (408, 409, 425, 429) or status >= 500:
                return "try again later" if is_last and not self.is_endless else None
            case _ if self.has_worked and self.is_endless:
                return None
            case StatusError(status) if status < 400:
                return "name the server's present address, as a token is not sent through a redirect"
            case StatusError() | WrongServiceError() | aiohttp.WSServerHandshakeError():
                return "check the address"
        suspects = f"the address, {variable}" if self.endpoint.token else "the address"
        return f"check {suspects} and the network" if is_last else None

    def _delay(self, error: Exception) -> float:
        if not isinstance(error, StatusError):
            return self.policy.delay(self.failures)
        if (asked := asked_wait(error.headers)) is not None:
            return asked + self.policy.delay(self.failures)
        return self.policy.delay(self.failures, _RATE_LIMIT_FACTOR if error.status == 429 else _STATUS_FACTOR)


def _cause(error: BaseException) -> str:
    match error:
        case StatusError(status, detail):
            return f"the server answered {status}" + (f" ({detail})" if detail else "")
        case DropError() | WrongServiceError():
            return str(error)
        case TimeoutError():
            return "the server has gone silent"
        case aiohttp.WSServerHandshakeError():
            return "the server does not stream at this address"
        case aiohttp.ClientConnectorError():
            return f"cannot connect to {error.host}:{error.port} ({error.os_error})"
    # Other messages may quote the URL.
    return f"the connection failed ({type(error).__name__})"
