"""Everything that a model is trained from."""

from dataclasses import dataclass, field

from annai.corpora.entries import Entry
from annai.corpora.examples import Example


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
