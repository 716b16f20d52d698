"""Reading users' files, and the bundled corpus and dictionaries."""

from annai.corpora.corpus import Corpus
from annai.corpora.dataset import Dataset
from annai.corpora.entries import Entry
from annai.corpora.examples import Example, write_examples
from annai.corpora.reading import read_dataset, read_lookup
from annai.corpora.spans import Span

__all__ = ["Corpus", "Dataset", "Entry", "Example", "Span", "read_dataset", "read_lookup", "write_examples"]
