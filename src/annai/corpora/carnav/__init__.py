"""The car agent's corpus and dictionaries."""

from pathlib import Path

from annai.corpora.corpus import Corpus

CORPUS = Corpus(Path(__file__).parent, addresses=True)
PLACES = sorted(CORPUS.folder.glob("dictionaries/place*.tsv"))
