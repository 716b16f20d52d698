"""Labelled utterances, and the files that hold one a line."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from annai.corpora.files import faults_at, read_lines
from annai.corpora.markup import parse_markup
from annai.corpora.spans import Span, checked_spans
from annai.errors import DataError, InputError

MAX_EXAMPLE_LENGTH = 2_000


@dataclass(frozen=True, slots=True)
class Example:
    """An utterance with its intent and its queries. The intent is empty where only spans are labelled."""

    text: str
    intent: str
    spans: tuple[Span, ...] = ()
    source: str = field(default="", compare=False)
    """The file and line that it was read from."""

    @classmethod
    def checked(cls, text: str, spans: list[Span], intent: str, source: str = "") -> "Example":
        """An example that is fit to train on, or else an `InputError`."""
        if not text.strip():
            raise InputError("the text is empty; fill it in or remove the example")
        if len(text) > MAX_EXAMPLE_LENGTH:
            raise InputError(f"the text is longer than {MAX_EXAMPLE_LENGTH:,} characters; split it")
        return cls(text, intent, checked_spans(text, spans) if spans else (), source)

    @classmethod
    def from_markup(cls, markup: str, intent: str, source: str = "") -> "Example":
        """Read a line such as `[渋谷](place)に行きたい`, in which every bracket is markup."""
        text, spans = parse_markup(markup)
        if "[" in text or "]" in text:
            raise InputError(f"broken markup in {markup[:200]!r}; write a query as [text](entity)")
        return cls.checked(text, spans, intent, source)


def read_examples(path: Path) -> Iterator[Example]:
    """The lines of one file, whose name is their intent."""
    intent = path.stem
    for line, markup in read_lines(path):
        with faults_at(path, line) as source:
            example = Example.from_markup(markup, intent, source)
        yield example


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    """Write JSON Lines that `read_dataset` reads back, gzipped if the name says so. All or nothing."""
    import gzip

    from annai.storage import staged

    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        # A lone surrogate's backslash form is also its JSON escape.
        with (
            staged(path) as draft,
            opener(draft, "wt", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
        ):
            file.writelines(_json_line(example) for example in examples)
    except OSError as error:
        raise DataError(path, f"cannot be written ({error.strerror})") from error


def _json_line(example: Example) -> str:
    entities = [
        {name: value for name, value in asdict(span).items() if value is not None} for span in example.spans
    ]
    row = {"text": example.text, "intent": example.intent or None, "entities": entities}
    return json.dumps(row, ensure_ascii=False) + "\n"
