"""The word segmentation that all peers share: fugashi with unidic-lite."""

from functools import cache
from typing import NamedTuple

import fugashi


class Token(NamedTuple):
    text: str
    start: int
    end: int
    pos: str


tagger = cache(fugashi.Tagger)


def words(text):
    return [node.surface for node in tagger()(text) if not node.surface.isspace()]


def tokens(text):
    """The words with their parts of speech and their offsets into `text`."""
    found, end = [], 0
    for node in tagger()(text):
        start = text.index(node.surface, end)
        end = start + len(node.surface)
        if not node.surface.isspace():
            found.append(Token(node.surface, start, end, "-".join(node.feature_raw.split(",", 3)[:3])))
    return found
