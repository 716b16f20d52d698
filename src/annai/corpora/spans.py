"""Labelled stretches of a text, and their JSON form."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from reprlib import repr as abridged

from annai.errors import InputError


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch of a text, in code points with the end excluded."""

    start: int
    end: int
    entity: str
    role: str | None = None
    group: str | None = None
    value: str | None = None
    """The canonical form, where the annotation gives one."""


def span_from_json(fields: object, extent: tuple[int, int] | None = None) -> Span:
    """The span that a JSON object describes. It needs `start` and `end` unless `extent` is given."""
    if not isinstance(fields, dict) or not (entity := label_of(fields.get("entity"), "entity")):
        raise InputError(f'{abridged(fields)} names no entity; write an object with "entity": "..."')
    start, end = extent or (_offset(fields.get(name), name) for name in ("start", "end"))
    role, group, value = (label_of(fields.get(name), name) or None for name in ("role", "group", "value"))
    return Span(start, end, entity, role, group, value)


def label_of(value: object, field: str) -> str:
    """A cell or JSON value as trimmed text; null is empty."""
    if isinstance(value, list | dict):
        raise InputError(f"the {field} is {abridged(value)}; give a single string")
    return "" if value is None else str(value).strip()


def checked_spans(text: str, spans: Iterable[Span]) -> tuple[Span, ...]:
    """The spans in order. Only those of exactly the same extent may overlap, as in Rasa."""
    ordered = sorted(dict.fromkeys(spans), key=lambda span: (span.start, span.end))
    for span in ordered:
        if span.start > span.end:
            raise InputError(f"{_described(span)} ends before it starts; swap its start and end")
        if span.start < 0 or span.end > len(text):
            raise InputError(
                f"{_described(span)} lies outside the text of {len(text)} characters; "
                "count code points from 0, with the end excluded"
            )
        if not text[span.start : span.end].strip():
            raise InputError(f"{_described(span)} is blank; make it cover some text, or remove it")
    for first, second in pairwise(ordered):
        if second.start < first.end and (first.start, first.end) != (second.start, second.end):
            raise InputError(f"{_described(first)} overlaps {_described(second)}; shorten or remove one")
    return tuple(ordered)


def _offset(value: object, field: str) -> int:
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise InputError(f"an entity's {field} is {abridged(value)}; give a whole number, without quotes")


def _described(span: Span) -> str:
    return f"the span {span.start}-{span.end} ({span.entity})"
