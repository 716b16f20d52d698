"""The JSON training data of Rasa 1."""

import re
from pathlib import Path
from typing import Any

from annai.corpora.dataset import Dataset
from annai.corpora.entries import Entry
from annai.corpora.example_rows import examples_of
from annai.corpora.files import faults_at, read_text
from annai.corpora.partitions import Partition
from annai.corpora.spans import label_of
from annai.errors import InputError

ROOT_KEY = "rasa_nlu_data"


def add_rasa_json(dataset: Dataset, path: Path, line: int, data: object, partition: Partition) -> None:
    """Add the object under `rasa_nlu_data`, which starts at `line`."""
    with faults_at(path, line):
        rows = _objects(data, "common_examples")
        for synonym in _objects(data, "entity_synonyms"):
            for spelling in _list(synonym, "synonyms"):
                dataset.add_synonym(_name(spelling, "synonym"), _name(synonym.get("value"), "value"))
        for regex in _objects(data, "regex_features"):
            dataset.add_regex(_name(regex.get("name"), "regex name"), _name(regex.get("pattern"), "pattern"))
        for lookup in _objects(data, "lookup_tables"):
            category = _name(lookup.get("name"), "lookup name")
            dataset.entries += [Entry(category, _name(name, "element")) for name in _list(lookup, "elements")]
    lines = _lines_of_texts(path)
    numbered = zip(lines if len(lines) == len(rows) else [line] * len(rows), rows, strict=True)
    dataset.examples += examples_of(path, numbered, partition)


def _lines_of_texts(path: Path) -> list[int]:
    lines = enumerate(read_text(path).split("\n") if path.is_file() else (), 1)
    return [number for number, line in lines for _ in re.finditer(r'"text"\s*:', line)]


def _list(parent: object, key: str) -> list[Any]:
    items = parent.get(key, []) if isinstance(parent, dict) else None
    if not isinstance(items, list):
        raise InputError(f"{key} is not a list inside an object; write its items out in [...]")
    return items


def _objects(parent: object, key: str) -> list[dict[str, Any]]:
    items = _list(parent, key)
    if not all(isinstance(item, dict) for item in items):
        raise InputError(f"{key} holds something other than objects; write each item as {{...}}")
    return items


def _name(value: object, field: str) -> str:
    if name := label_of(value, field):
        return name
    raise InputError(f"a {field} is empty; fill it in")
