"""Everyday Japanese and English words in classes of like meaning. Model-written."""

from collections.abc import Iterator
from pathlib import Path

from annai.corpora.tables import read_rows

FILES = sorted(Path(__file__).parent.glob("*.tsv"))


def classified_words() -> Iterator[tuple[str, str]]:
    """Each word with the name of a class that it is in."""
    for path in FILES:
        for _, row in read_rows(path, "name"):
            for word in row["words"].split():
                yield word, row["name"]
