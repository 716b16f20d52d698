"""Training data and lookups from files of any format."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from annai.corpora.corpus import Corpus
from annai.corpora.dataset import Dataset
from annai.corpora.entries import NAME_COLUMNS, Entry, entries_of, read_entries
from annai.corpora.example_rows import INTENT_COLUMNS, TEXT_COLUMNS, examples_of
from annai.corpora.examples import read_examples
from annai.corpora.files import plain_name, read_lines
from annai.corpora.folders import YAML_SUFFIXES, find_sources, is_name_list
from annai.corpora.partitions import Partition
from annai.corpora.rasa_json import ROOT_KEY, add_rasa_json
from annai.corpora.tables import read_rows
from annai.errors import DataError, InputError


def read_dataset(*paths: Path | str, partition: str | Sequence[str] = "train") -> Dataset:
    """Everything in these files and folders; see docs/data-formats.md.

    Rows that name another partition are left out, as are files in a folder that are named after one.
    Of several partitions, the first that has examples is read.
    """
    if not paths:
        raise InputError("no data was given; name a file or a folder")
    names = [partition] if isinstance(partition, str) else partition
    for name in names:
        dataset = _read(paths, wanted := Partition(name))
        if dataset.examples:
            uses = Counter(example.intent for example in dataset.examples)
            return dataset.respelled(intent for intent, _ in uses.most_common())
    if others := " and ".join(sorted(wanted.passed_over)):
        problem = f"has no examples in the partition {names[0]}, only in {others}; ask for one that it has"
    else:
        problem = "has no examples; give Rasa YAML, JSON Lines, MASSIVE, or a table of text and intent"
    raise DataError(Path(paths[0]), problem)


def read_lookup(path: Path | str) -> Iterator[Entry]:
    """The names in a table or a one-name-a-line .txt, under the file's name; or a Rasa YAML's lookups."""
    path = Path(path)
    name = plain_name(path)
    if name.suffix in YAML_SUFFIXES:
        dataset = Dataset()
        _add_yaml(dataset, path)
        if not dataset.entries:
            raise DataError(path, "has no lookups; add an item - lookup: under nlu:")
        yield from dataset.entries
    elif name.suffix == ".txt" and not any("\t" in line for _, line in read_lines(path)):
        yield from (Entry(name.stem, line) for _, line in read_lines(path))
    else:
        yield from read_entries(path)


def _read(paths: Sequence[Path | str], partition: Partition) -> Dataset:
    dataset = Dataset()
    for source in find_sources(list(map(Path, paths)), partition):
        if isinstance(source, Corpus):
            dataset.examples += source.examples()
            dataset.entries += source.entries()
            dataset.word_classes |= source.word_classes()
        else:
            _add_file(dataset, source, partition)
    return dataset


def _add_file(dataset: Dataset, path: Path, partition: Partition) -> None:
    suffix = plain_name(path).suffix
    if suffix in YAML_SUFFIXES:
        _add_yaml(dataset, path)
    elif is_name_list(path):
        dataset.entries += read_lookup(path)
    elif path.suffix.lower() == ".txt" and path.absolute().parent.name == "utterances":
        dataset.examples += read_examples(path)
    else:
        _add_rows(dataset, path, partition)


def _add_yaml(dataset: Dataset, path: Path) -> None:
    from annai.corpora.rasa_yaml import add_rasa_yaml

    add_rasa_yaml(dataset, path)


def _add_rows(dataset: Dataset, path: Path, partition: Partition) -> None:
    rest = read_rows(path, TEXT_COLUMNS + NAME_COLUMNS, trim=False)
    if (first := next(rest, None)) is None:
        return
    rows = chain([first], rest)
    columns = first[1].keys()
    if ROOT_KEY in columns:
        for line, row in rows:
            add_rasa_json(dataset, path, line, row.get(ROOT_KEY), partition)
    elif columns & NAME_COLUMNS and columns.isdisjoint(TEXT_COLUMNS + INTENT_COLUMNS):
        dataset.entries += entries_of(path, rows)
    else:
        dataset.examples += examples_of(path, rows, partition)
