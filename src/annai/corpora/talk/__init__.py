"""The utterances of small talk about topics, and topics that are always in season."""

from pathlib import Path

from annai.corpora.corpus import Corpus

CORPUS = Corpus(Path(__file__).parent)
EVERGREEN = CORPUS.folder / "evergreen.tsv"
