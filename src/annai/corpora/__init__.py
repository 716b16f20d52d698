"""Reading users' files, and the bundled corpus and dictionaries."""

from annai.corpora.corpus import Corpus
from annai.corpora.dataset import Dataset
from annai.corpora.entries import Entry
from annai.corpora.examples import Example, Span

__all__ = ["Corpus", "Dataset", "Entry", "Example", "Span"]
