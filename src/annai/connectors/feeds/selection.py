"""Which of a service's posts are kept."""

import re
from datetime import UTC, datetime

from annai.corpora.posts import Post
from annai.corpora.times import time_of
from annai.errors import InputError

_JAPANESE_LETTER = re.compile(r"[ぁ-ヿ㐀-鿿ｦ-ﾟ]")


def kept_post(identity: str, text: str, time: object, tags: object, language: str | None) -> Post | None:
    """The post, if it has text in the language. Without a readable time, it is dated as it arrives."""
    text = text.strip()
    if not text or (language and not _is_in(language, tags, text)):
        return None
    try:
        return Post(time_of(str(time), UTC), text, identity)
    except InputError:
        return Post(datetime.now(UTC), text, identity)


def _is_in(language: str, tags: object, text: str) -> bool:
    wanted = _primary(language)
    if tags:
        return any(_primary(str(tag)) == wanted for tag in (tags if isinstance(tags, list) else [tags]))
    return wanted != "ja" or bool(_JAPANESE_LETTER.search(text))


def _primary(tag: str) -> str:
    return tag.partition("-")[0].lower()
