"""X's filtered stream."""

import os
from contextlib import aclosing

from annai.connectors.feeds.endpoints import Endpoint, address_of, as_http
from annai.connectors.feeds.following import Events
from annai.connectors.feeds.link import Json, Link, detail_of
from annai.connectors.feeds.policy import DropError, StatusError
from annai.connectors.feeds.selection import kept_post
from annai.corpora.posts import Post
from annai.corpora.x_archive import ID_PREFIX, own_text
from annai.errors import InputError

_DEFAULT_URL = "https://api.x.com"
_STREAM_PATH = "2/tweets/search/stream"
_FIELDS = {"tweet.fields": "created_at,lang,note_tweet"}


def x_endpoint() -> Endpoint:
    url = address_of(os.environ.get("ANNAI_X_URL") or _DEFAULT_URL, "ANNAI_X_URL=https://HOST")
    return Endpoint.with_token(as_http(url), "ANNAI_X_TOKEN", required="the bearer token of an X app")


class XStream:
    def __init__(self, rule: str, language: str | None) -> None:
        if not rule:
            raise InputError("the X feed has no rule; write it as 'x:台風 lang:ja -is:retweet'")
        self.name = f"x:{rule}"
        self.endpoint = x_endpoint()
        self._rule = rule
        self._rules_url = self.endpoint.url / _STREAM_PATH / "rules"
        self._language = language

    async def events(self, link: Link, cursor: str | None) -> Events:
        rule_id = await self._listed_rule(link) or await self._added_rule(link)
        url = (self.endpoint.url / _STREAM_PATH).with_query(_FIELDS)
        async with aclosing(link.lines(url, self.endpoint.bearer)) as lines:
            async for line in lines:
                if "data" not in line and (detail := detail_of(line)):
                    raise DropError(f"the server ended the stream ({detail})")
                yield self._post(line, rule_id), None

    async def _listed_rule(self, link: Link) -> str | None:
        query: dict[str, str] = {}
        while True:
            _, page = await link.fetch_json(self._rules_url.with_query(query), self.endpoint.bearer)
            for rule in objects(page, "data"):
                if rule.get("value") == self._rule:
                    return str(rule.get("id"))
            if not (query := next_page(page, query)):
                return None

    async def _added_rule(self, link: Link) -> str:
        body = {"add": [{"value": self._rule, "tag": "annai"}]}
        _, answer = await link.fetch_json(self._rules_url, self.endpoint.bearer, body)
        match answer:
            case {"data": [{"id": rule_id}]}:
                link.notify("added the rule to the X app, where it stays until you delete it")
                return str(rule_id)
            case {"errors": [{"title": "DuplicateRule", "id": rule_id}]}:
                return str(rule_id)
        # X reports a rule that it has refused with a status of success.
        raise StatusError(400, detail_of(answer))

    def _post(self, line: Json, rule_id: str) -> Post | None:
        # The stream carries the matches of all the app's rules.
        if not any(str(rule.get("id")) == rule_id for rule in objects(line, "matching_rules")):
            return None
        post: Json = line.get("data", {})
        match post:
            case {"id": number, "text": str(text)} if own_text(text):
                match post.get("note_tweet") or post.get("note_post"):
                    case {"text": str(whole)}:
                        text = whole
                time, tag = post.get("created_at"), post.get("lang")
                return kept_post(f"{ID_PREFIX}{number}", own_text(text), time, tag, self._language)
        return None


def objects(answer: Json, name: str) -> list[Json]:
    """X leaves out a list that would be empty."""
    items = answer.get(name)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def next_page(page: Json, query: dict[str, str]) -> dict[str, str]:
    """The query for the page after this one. It is empty after the last."""
    match page:
        case {"meta": {"next_token": str(token)}} if token and token != query.get("pagination_token"):
            return query | {"pagination_token": token}
    return {}
