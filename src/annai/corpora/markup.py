"""Spans marked inside a text, the way Rasa and MASSIVE write them."""

import json
import re

from annai.corpora.spans import Span, span_from_json
from annai.errors import InputError

# Full-width parentheses around a name are matched only to be refused: they are a slip of the input method.
_MARKED = re.compile(r"\[([^\[\]]*)\](?=[({]|\[\s*\{|（[a-z_]+[）)])")
_ENTITY_AND_VALUE = re.compile(r"\(\s*([^:()\[\s][^:()\[]*)(?::([^)]+))?\)")
_MASSIVE_SLOT = re.compile(r"\[\s*([^\[\]:\s]+)\s*:([^\[\]]*)\]")


def parse_markup(markup: str) -> tuple[str, list[Span]]:
    """The text and spans of `[text](entity)`, `[text](entity:value)`, `[text]{...}` and `[text][{...}]`.

    Brackets that no annotation follows are text.
    """
    pieces: list[str] = []
    spans: list[Span] = []
    length = position = 0
    while marked := _MARKED.search(markup, position):
        pieces += markup[position : marked.start()], marked[1]
        start = length + marked.start() - position
        length = start + len(marked[1])
        annotations, position = _annotations(markup, marked)
        spans += [span_from_json(fields, (start, length)) for fields in annotations]
    return "".join([*pieces, markup[position:]]), spans


def _annotations(markup: str, marked: re.Match[str]) -> tuple[list[object], int]:
    if short := _ENTITY_AND_VALUE.match(markup, marked.end()):
        return [{"entity": short[1], "value": short[2]}], short.end()
    try:
        fields, end = json.JSONDecoder().raw_decode(markup, marked.end())
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"broken markup after {marked[0][:40]}; "
            'write [text](entity) or [text]{"entity": "...", "role": "..."}, with half-width signs'
        ) from error
    return fields if isinstance(fields, list) else [fields], end


def massive_spans(text: str, annotated: str) -> list[Span]:
    """Where each `[slot : words]` lies in the text. Spaces do not count: Japanese gets extra ones."""
    plain, *marked = ("".join(part.split()) for part in _MASSIVE_SLOT.split(annotated))
    visible = [index for index, character in enumerate(text) if not character.isspace()]
    if plain + "".join(part for index, part in enumerate(marked) if index % 3) != "".join(text.split()):
        raise InputError("annot_utt does not spell utt; make them agree, and write slots as [slot : words]")
    spans = []
    count = len(plain)
    for slot, words, following in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
        if not words:
            raise InputError(f"the slot {slot} is blank; make it cover some text, or remove it")
        spans.append(Span(visible[count], visible[count + len(words) - 1] + 1, slot))
        count += len(words) + len(following)
    return spans
