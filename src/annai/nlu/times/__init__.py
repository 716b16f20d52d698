"""Dates and times in Japanese and English: finding them in a folded key, and resolving them."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from importlib import import_module
from typing import Literal, NamedTuple

from annai.nlu.durations import DURATION, duration_seconds
from annai.nlu.english_numerals import ENGLISH_NUMBER, english_number
from annai.nlu.normalize import key_of
from annai.nlu.times.clues import language_of
from annai.nlu.times.grammar import Grammar, Phrase
from annai.nlu.times.moments import has_time, occurrence

__all__ = [
    "DURATION",
    "ENGLISH_NUMBER",
    "TimeMatch",
    "duration_seconds",
    "english_number",
    "find_times",
    "resolve",
]

_PREPOSITION = re.compile("(?:(?:at|on|in) )?")


class TimeMatch(NamedTuple):
    start: int
    end: int
    kind: Literal["date", "time"]
    """A date with a time of day is a time."""


def find_times(key: str) -> Iterator[TimeMatch]:
    """The longest expressions in a folded key, in order and without overlap."""
    for start, end, moment, _ in _phrases(key):
        yield TimeMatch(start, end, "time" if has_time(moment) else "date")


def resolve(expression: str, now: datetime) -> str | None:
    """ISO 8601 for a date or time, in now's zone. What the words leave open means the next occurrence.

    None if they are not wholly one expression, or name no real date.
    """
    key = key_of(expression)
    for start, end, moment, _ in _phrases(key):
        if end == len(key) and _PREPOSITION.fullmatch(key, 0, start):
            try:
                found = occurrence(moment, now)
            except (OverflowError, ValueError):  # outside the years 1 to 9999
                return None
            return found.isoformat() if found else None
    return None


def _phrases(key: str) -> Iterable[Phrase]:
    language = language_of(key)
    return _grammar(language).phrases(key) if language else ()


@cache
def _grammar(language: str) -> Grammar:
    """Compiled on first use, to keep start-up short."""
    grammar: Grammar = import_module(f"{__name__}.{language}").GRAMMAR
    return grammar
