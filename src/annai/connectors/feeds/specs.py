"""A feed from the way that a user names it."""

from datetime import UTC, tzinfo

from annai.connectors.feeds.bluesky import Bluesky
from annai.connectors.feeds.fediverse import Mastodon, Misskey
from annai.connectors.feeds.following import Feed
from annai.connectors.feeds.polling import PolledFeed
from annai.connectors.feeds.x_stream import XStream
from annai.errors import InputError


def open_feed(spec: str, *, language: str | None = "ja", zone: tzinfo = UTC) -> Feed:
    """Checks the spec and the token, and connects to nothing. `zone` is for RSS times that have none."""
    service, _, argument = (part.strip() for part in spec.partition(":"))
    match service.lower():
        case "bluesky":
            return Bluesky(argument, language)
        case "mastodon":
            return Mastodon(argument, language)
        case "misskey":
            return Misskey(argument, language)
        case "x":
            return XStream(argument, language)
        case "rss":
            return PolledFeed(argument, zone)
        case "http" | "https":
            return PolledFeed(spec.strip(), zone)
    raise InputError(
        f"there is no feed called {service.partition('?')[0]!r}; give bluesky, mastodon:https://HOST, "
        "misskey:https://HOST, x:RULE or rss:URL"
    )
