"""Keeping training, development and test data apart."""

from pathlib import Path

from annai.corpora.files import plain_name
from annai.errors import InputError

_PARTITIONS = {
    spelling: name
    for name, spellings in {
        "train": "train training train_data training_data",
        "dev": "dev val valid validation",
        "test": "test test_data",
        "mmnlu-22": "mmnlu-22",  # MASSIVE's held-out rows
    }.items()
    for spelling in spellings.split()
}


class Partition:
    """The partition that is being read. Data that names none belongs to every partition."""

    def __init__(self, name: str) -> None:
        self.name = _PARTITIONS.get(name.lower(), name.lower())
        self.passed_over: set[str] = set()

    def holds_file(self, path: Path) -> bool:
        return self._is(_PARTITIONS.get(plain_name(path).stem.lower(), self.name))

    def holds_row(self, partition: str) -> bool:
        if partition.lower() in ("", self.name):
            return True
        if partition.lower() not in _PARTITIONS:
            raise InputError(f"the partition is {partition[:40]!r}; write train, dev or test")
        return self._is(_PARTITIONS[partition.lower()])

    def _is(self, name: str) -> bool:
        if name != self.name:
            self.passed_over.add(name)
        return name == self.name
