"""Which files under a folder hold training data."""

from collections.abc import Iterator
from pathlib import Path

from annai.corpora.corpus import Corpus
from annai.corpora.files import plain_name
from annai.corpora.partitions import Partition
from annai.corpora.tables import JSON_SUFFIXES
from annai.errors import DataError

YAML_SUFFIXES = (".yml", ".yaml")
_DATA_SUFFIXES = (*YAML_SUFFIXES, *JSON_SUFFIXES, ".csv", ".tsv", ".xlsx", ".xlsm", ".xls")
_LOOKUP_FOLDERS = ("lookup", "lookups", "lookup_tables", "dictionaries")
_SKIPPED_FOLDERS = ("tests", "__MACOSX", "__pycache__", "node_modules")
_RASA_PROJECT_MARKS = ("config.yml", "config.yaml", "domain.yml", "domain.yaml", "domain")
_RASA_SETTINGS = ("config", "domain", "endpoints", "credentials")


def find_sources(paths: list[Path], partition: Partition) -> Iterator[Path | Corpus]:
    """The named files, and the data files and corpora under the named folders, each once."""
    seen: set[Path] = set()
    for path in paths:
        yield from _sources(path, partition, seen)


def is_name_list(path: Path) -> bool:
    """Whether the file is a lookup with one name a line, going by where it lies."""
    return plain_name(path).suffix == ".txt" and path.absolute().parent.name.lower() in _LOOKUP_FOLDERS


def _sources(path: Path, partition: Partition, seen: set[Path]) -> Iterator[Path | Corpus]:
    try:
        real = path.resolve()
        children = sorted(path.iterdir()) if path.is_dir() else None
    except (OSError, RuntimeError) as error:
        raise DataError(path, f"cannot be read ({error})") from error
    if real in seen:
        return
    seen.add(real)
    if children is None:
        yield path
        return
    corpus = Corpus(path)
    if files := corpus.files():
        seen.update(file.resolve() for file in files)
        yield corpus
    if (path / "data").is_dir() and any(child.name in _RASA_PROJECT_MARKS for child in children):
        children = [path / "data"]
    for child in children:
        if _may_hold_data(child) and (path.name in _LOOKUP_FOLDERS or partition.holds_file(child)):
            yield from _sources(child, partition, seen)


def _may_hold_data(path: Path) -> bool:
    if path.name.startswith((".", "~$")):  # ~$ marks Excel's lock files
        return False
    if path.is_dir():
        return path.name not in _SKIPPED_FOLDERS and not (path / "pyvenv.cfg").exists()
    name = plain_name(path)
    if name.suffix in YAML_SUFFIXES:
        return name.stem not in _RASA_SETTINGS
    return name.suffix in _DATA_SUFFIXES or is_name_list(path)
