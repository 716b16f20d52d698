"""Squid's native access log, and the common and combined logs of Apache, nginx and Squid."""

import re
from collections.abc import Callable
from functools import partial

import polars as pl

from annai.corpora.logs.blocks import lines_of

_FORMATS = {
    # %ts.%03tu %6tr %>a %Ss/%03>Hs %<st %rm %ru %[un %Sh/%<a %mt
    "Squid": (
        r"^ *(?P<time>[0-9]+(?:\.[0-9]+)?) +-?[0-9]+ +(?P<client>[^ ]+) +[A-Z_]+/(?P<status>[0-9]+) +[0-9]+"
        r" +[^ ]+ +(?P<url>[^ ]+) +(?P<user>[^ ]+) +[^ ]"
    ),
    # %h %l %u %t "%r" %>s, after %v:%p in vhost_combined
    "Apache or nginx": (
        r"^(?:(?P<site>[^ :]+):[0-9]+ )?(?P<client>[^ ]+) [^ ]+ (?P<user>[^\[]+) \[(?P<time>[^\]]+)\]"
        r' "[A-Z-]+ (?P<url>[^ ]+)(?: HTTP/[0-9.]+)?" (?P<status>[0-9]{3})'
    ),
}
# Such a request is sent again with credentials, and its user name may be a mistyped password.
_CHALLENGES = ["401", "407"]
_SAMPLED_LINES = 1000


def access_parser(block: bytes) -> Callable[[bytes], pl.DataFrame] | None:
    """The parser of the format that most of the first lines have, if any has one."""
    lines = [line.decode()[:4096] for line in block.split(b"\n", _SAMPLED_LINES)[:_SAMPLED_LINES]]
    fits = {name: sum(bool(re.match(form, line)) for line in lines) for name, form in _FORMATS.items()}
    best = max(fits, key=fits.__getitem__)
    return partial(_requests, best) if fits[best] else None


def _requests(name: str, block: bytes) -> pl.DataFrame:
    lines = lines_of(block)
    fields = lines.hstack(lines["text"].str.extract_groups(_FORMATS[name]).struct.unnest())
    url = pl.col("url")
    if "site" in fields.columns:
        url = pl.when(url.str.starts_with("/")).then(pl.col("site").fill_null("") + url).otherwise(url)
    return fields.select(
        "line",
        "text",
        "time",
        url=url,
        user=pl.when(pl.col("user").is_in(["-", '""'])).then("client").otherwise("user"),
        problem=pl.when(pl.col("time").is_null()).then(pl.lit(f"is not a request in the {name} format")),
        is_challenge=pl.col("status").is_in(_CHALLENGES).fill_null(False),
    )
