"""How a server is set up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from annai.agent.service import DEFAULT_EXPIRY_S
from annai.errors import InputError


@dataclass(frozen=True)
class LineSettings:
    secret: str = field(repr=False)
    access_token: str = field(repr=False)
    api_url: str | None = None

    @classmethod
    def of(cls, environment: Mapping[str, str]) -> "LineSettings | None":
        names = ("LINE_CHANNEL_SECRET", "LINE_CHANNEL_ACCESS_TOKEN")
        secret, token = (environment.get(name, "").strip() for name in names)
        if bool(secret) != bool(token):
            raise InputError(f"LINE needs both {' and '.join(names)}; set the other too")
        return cls(secret, token, environment.get("LINE_API_URL")) if secret else None


@dataclass(frozen=True, kw_only=True)
class ServerSettings:
    """See `annai serve --help`."""

    store: str = field(repr=False)
    host: str = "127.0.0.1"
    port: int = 5005
    expiry: float = DEFAULT_EXPIRY_S
    lull: float = 180
    log: Path | None = None
    open_page: bool = False
    token: str | None = field(default=None, repr=False)
    public: bool = False
    origins: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    rate_limit: float | None = None
    max_connections: int = 10_000
    tls_cert: Path | None = None
    tls_key: Path | None = None
    line: LineSettings | None = None
