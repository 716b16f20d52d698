"""Everything that a model is trained from."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from annai.corpora.entries import Entry
from annai.corpora.examples import Example
from annai.errors import InputError


@dataclass
class Dataset:
    examples: list[Example] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    """Lookups: names that fill the entity which their category names."""
    synonyms: dict[str, str] = field(default_factory=dict)
    """Spellings with their canonical value, whatever the entity."""
    regexes: dict[str, list[str]] = field(default_factory=dict)
    """Patterns under the name of the entity that they match."""
    word_classes: dict[str, str] = field(default_factory=dict)
    """Words of like meaning, each with the name of its class."""

    @classmethod
    def of(cls, data: "Dataset | Iterable[Example]") -> "Dataset":
        if isinstance(data, Dataset):
            return data
        examples = [] if isinstance(data, str | Path) else list(data)
        if isinstance(data, str | Path) or not all(isinstance(example, Example) for example in examples):
            raise InputError(
                "expected a Dataset or a list of Example; read files with annai.corpora.read_dataset"
            )
        return cls(examples)

    def add_synonym(self, spelling: str, value: str) -> None:
        known = self.synonyms.setdefault(spelling, value)
        if known != value:
            raise InputError(f"{spelling} is a synonym of both {known} and {value}; remove one")

    def add_regex(self, entity: str, pattern: str) -> None:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(f"the regex does not compile ({error}); use Python's re syntax") from error
        self.regexes.setdefault(entity, []).append(pattern)

    def respelled(self, intents: Iterable[str]) -> "Dataset":
        """With each intent spelled as the first of these that differs only in case, width or spaces."""
        spellings = {_comparable(intent): intent for intent in reversed(list(intents))}
        names = {
            name: spellings.get(_comparable(name), name) for name in {each.intent for each in self.examples}
        }
        examples = [
            each if names[each.intent] == each.intent else replace(each, intent=names[each.intent])
            for each in self.examples
        ]
        return replace(self, examples=examples)

    def conflicts(self) -> list[list[Example]]:
        """Groups of examples whose texts differ only in width, case or spaces, but whose labels differ."""
        groups = defaultdict(list)
        for example in self.examples:
            groups[_comparable(example.text)].append(example)
        return [group for group in groups.values() if len(group) > 1 and _disagree(group)]


def _disagree(examples: list[Example]) -> bool:
    intents = {example.intent for example in examples if example.intent}
    return len(intents) > 1 or len(set(map(_comparable_spans, examples))) > 1


def _comparable_spans(example: Example) -> frozenset[tuple[object, ...]]:
    def offset(index: int) -> int:
        return len(_comparable(example.text[:index]))

    return frozenset(
        (offset(span.start), offset(span.end), span.entity, span.role, span.group) for span in example.spans
    )


def _comparable(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
