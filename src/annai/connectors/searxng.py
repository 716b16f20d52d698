"""Search results from a SearXNG server: a word's suggestions, and then each one's pages."""

import html
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import orjson
import urllib3

from annai.corpora.documents import Document
from annai.corpora.tables import read_rows
from annai.errors import FeedError, InputError
from annai.storage import write_json_lines

_KANA = (
    "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわ"
    "がぎぐげござじずぜぞだでどばびぶべぼぱぴぷぺぽ"
)
# SearXNG takes a word that starts so for an engine, a language or a timeout.
_DIRECTIVE = re.compile(r"(?<!\S)[!:<]+")
_MOST_BYTES = 8_000_000
_RETRY = urllib3.Retry(
    4, redirect=False, backoff_factor=1, status_forcelist=(429, 502, 503, 504), raise_on_status=False
)


class SearXNG:
    def __init__(self, url: str, pause: float = 1) -> None:
        """`pause` is the seconds between requests."""
        try:
            address = urllib3.util.parse_url(url)
        except urllib3.exceptions.LocationParseError:
            address = urllib3.util.Url()
        if address.scheme not in ("http", "https") or not address.host:
            raise InputError("give a SearXNG server's address, as in http://localhost:8888")
        path = (address.path or "").rstrip("/").removesuffix("/search")
        self._url = urllib3.util.Url(address.scheme, None, address.host, address.port, path).url
        headers = urllib3.make_headers(user_agent="annai", basic_auth=address.auth)
        self._pool = urllib3.PoolManager(headers=headers, retries=_RETRY, timeout=30)
        self._pause, self._due = pause, 0.0

    def suggestions(self, focus: str) -> Iterator[str]:
        """For the word alone, and followed by each kana or letter. Each comes once."""
        seen = {focus}
        for start in ("", *(ascii_lowercase if focus.isascii() else _KANA)):
            match self._get("autocompleter", f"{focus} {start}"):
                case [str(), list(found), *_] | [*found]:
                    fresh = dict.fromkeys(html.unescape(str(each)).strip() for each in found)
                    yield from (each for each in fresh if each and each not in seen)
                    seen.update(fresh)

    def search(self, text: str) -> list[dict[str, str]]:
        """The first page of results, each with `url`, `title` and `text`."""
        match self._get("search", text, format="json"):
            case {"results": [], "unresponsive_engines": [failure, *_]}:
                raise FeedError(f"the engines behind {self._url} do not answer ({failure}); try again later")
            case {"results": list(results)}:
                return [
                    {"url": each["url"], "title": each.get("title") or "", "text": each.get("content") or ""}
                    for each in results
                    if isinstance(each, dict) and isinstance(each.get("url"), str)
                ]
        raise self._not_searxng()

    def _get(self, path: str, text: str, **fields: str) -> Any:
        time.sleep(max(0, self._due - time.monotonic()))
        fields["q"] = _DIRECTIVE.sub("", text)
        try:
            response = self._pool.request("GET", f"{self._url}/{path}", fields=fields, preload_content=False)
            body = response.read(_MOST_BYTES)
            response.close()
        except urllib3.exceptions.HTTPError as error:
            raise FeedError(
                f"cannot reach {self._url} ({getattr(error, 'reason', error)}); check the address"
            ) from error
        self._due = time.monotonic() + self._pause
        if response.status != 200:
            advice = {403: "add json to search.formats in its settings.yml", 429: "use a longer --pause"}
            fix = advice.get(response.status, "check the address")
            raise FeedError(f"{self._url}/{path} answered {response.status}; {fix}")
        try:
            return orjson.loads(body)
        except ValueError:
            raise self._not_searxng() from None

    def _not_searxng(self) -> FeedError:
        return FeedError(f"{self._url} does not answer as SearXNG does; check the address")


def collect(
    server: SearXNG, focus: str, journal: Path, most_suggestions: int, on_progress: Callable[[str, int], None]
) -> list[Document]:
    """Each page once, with all suggestions that found it. Searches that `journal` has are not made again."""
    done = (
        {row["search"]: row["results"] for _, row in read_rows(journal, "search")} if journal.exists() else {}
    )
    searches = [focus]
    suggested = server.suggestions(focus)
    while len(searches) <= most_suggestions and (suggestion := next(suggested, None)):
        on_progress("Collecting suggestions", len(searches))
        searches.append(suggestion)
    try:
        for count, search in enumerate(searches):
            on_progress(f"Making {len(searches):,} searches", count)
            if search not in done:
                done[search] = server.search(search)
    finally:
        write_json_lines(
            journal, ({"search": search, "results": results} for search, results in done.items())
        )
    pages: dict[str, Document] = {}
    for search in searches:
        for result in done[search]:
            page = pages.get(result["url"]) or Document(result["url"], query=focus, **result)
            pages[page.url] = (
                page._replace(suggestions=(*page.suggestions, search)) if search != focus else page
            )
    if not pages:
        raise FeedError(f"the server found nothing for {focus}; try another word")
    return list(pages.values())
