"""Labelled utterances and their `[text](entity)` markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from annai.corpora.files import read_text
from annai.errors import DataError, InputError

_MARK = re.compile(r"\[([^\[\]]+)\]\((\w+)\)")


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


@dataclass(frozen=True, slots=True)
class Example:
    """An utterance with its intent and its queries. The intent is empty where only spans are labelled."""

    text: str
    intent: str
    spans: tuple[Span, ...] = ()
    source: str = field(default="", compare=False)
    """The file and line that it was read from."""

    @classmethod
    def from_markup(cls, markup: str, intent: str) -> "Example":
        """Read a line such as `[渋谷](place)に行きたい`."""
        text, *marked = _MARK.split(markup)
        spans = []
        for surface, entity, following in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
            spans.append(Span(len(text), len(text) + len(surface), entity))
            text += surface + following
        if "[" in text or "]" in text:
            raise InputError(f"broken markup in {markup!r}; write a query as [text](entity)")
        return cls(text, intent, tuple(spans))


def read_examples(path: Path) -> Iterator[Example]:
    """The lines of one file, whose name is their intent."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        markup = line.strip()
        if markup and not markup.startswith("#"):
            try:
                yield Example.from_markup(markup, path.stem)
            except InputError as error:
                raise DataError(path, str(error), number) from error
