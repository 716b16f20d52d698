"""Synonyms as dictionary entries, so that they are found with no labelled example."""

from collections.abc import Iterator
from itertools import chain

from annai.corpora import Dataset, Entry
from annai.nlu.normalize import key_of


def synonym_entries(dataset: Dataset) -> Iterator[Entry]:
    """A synonym is a name for each entity that its value, or another of its spellings, is a name for."""
    if not dataset.synonyms:
        return
    values = {
        key_of(name): value for spelling, value in dataset.synonyms.items() for name in (value, spelling)
    }
    names = chain(
        ((entry.category, entry.name) for entry in dataset.entries),
        (
            (span.entity, span.value or example.text[span.start : span.end])
            for example in dataset.examples
            for span in example.spans
        ),
    )
    categories: dict[str, dict[str, None]] = {value: {} for value in values.values()}
    for category, name in names:
        if value := values.get(key_of(name)):
            categories[value][category] = None
    for spelling, value in dataset.synonyms.items():
        # A value such as "2" or "yes" is a code, which users say with other meanings.
        for name in (spelling,) if value.isascii() else (spelling, value):
            yield from (Entry(category, name) for category in categories[value])
