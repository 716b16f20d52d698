"""A service's address, and the token that may be sent there but never shown."""

import os
import re
from dataclasses import dataclass, field

from yarl import URL

from annai.connectors.access import is_loopback
from annai.errors import InputError

_SECURE_SCHEMES = ("https", "wss")
_SCHEMES = ("http", "ws", *_SECURE_SCHEMES)
_TOKEN = re.compile(r"[!-~]*")
_MAX_SHOWN = 400


@dataclass(frozen=True)
class Endpoint:
    url: URL = field(repr=False)
    token_variable: str = ""
    token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if self.token and self.url.scheme not in _SECURE_SCHEMES and not is_loopback(self.url.host or ""):
            raise InputError(
                f"{self.token_variable} would go to {self.url.host} in clear text; use an https address"
            )

    @classmethod
    def with_token(cls, url: URL, variable: str, *, required: str = "") -> "Endpoint":
        """With the token in the environment. `required` says what kind of token must be there."""
        token = os.environ.get(variable, "").strip()
        if required and not token:
            raise InputError(f"{variable} is not set; set it to {required}")
        if not _TOKEN.fullmatch(token):
            raise InputError(
                f"{variable} holds a space or a character outside ASCII; set it to the token alone"
            )
        return cls(url, variable, token)

    @property
    def bearer(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def shown(self, text: str) -> str:
        """A short line with no secret in it. Servers and libraries quote requests in their errors."""
        secrets = [self.token, URL.build(query={"i": self.token}).raw_query_string.removeprefix("i=")]
        for secret in filter(None, [*secrets, self.url.raw_query_string, self.url.query_string]):
            text = text.replace(secret, "[hidden]")
        return "".join(each if each.isprintable() else " " for each in text[:_MAX_SHOWN])


def address_of(text: str, example: str, *, has_query: bool = False) -> URL:
    """A host or a URL. A fault does not quote it, since a secret may have been typed into it."""
    try:
        url = URL(text if "://" in text else f"https://{text}")
        is_valid = url.scheme in _SCHEMES and re.fullmatch(r"[\w.:-]+", url.host or "") and url.port
        (url.raw_host or "").encode("idna")
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError(f"the address is not valid; write it as {example}")
    if url.user or url.password or (url.query_string and not has_query):
        raise InputError(
            f"the address of {url.host} has a user name or parameters; write it as {example}, "
            "and put any token in the environment"
        )
    return url.with_fragment(None)


def as_http(url: URL) -> URL:
    """aiohttp opens WebSockets at http addresses too."""
    return url.with_scheme("https" if url.scheme in _SECURE_SCHEMES else "http")
