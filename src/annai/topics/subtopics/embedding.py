"""Pages as vectors, as published: word2vec of each page's suggestion, or doc2vec of its text."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from annai.corpora.documents import Document
from annai.corpora.word_vectors import read_vectors
from annai.errors import MissingExtraError
from annai.topics.lda.compiling import Array
from annai.topics.weighting import unit_rows
from annai.topics.words import content_words

_SIZE = 100
_WORDS_TO_TRAIN_ON = 2_000_000
_COMMON_COUNT = 1000
_EPOCHS = 5, 40


class Embedder:
    """Training runs on one thread, since gensim's result varies with more."""

    def __init__(self, pretrained: Path | None, seed: int) -> None:
        try:
            from gensim import models
        except ImportError as error:
            raise MissingExtraError("word2vec or doc2vec", "vectors") from error
        self._models = models
        words, vectors = read_vectors(pretrained) if pretrained else ([], np.zeros((0, _SIZE)))
        self._vectors: Array = vectors
        self._rows = {word: row for row, word in enumerate(words)}
        self._options = {"vector_size": self._vectors.shape[1], "min_count": 1, "workers": 1, "seed": seed}

    def by_text(self, pages: Sequence[Document]) -> Array:
        """PV-DM."""
        texts = [content_words(page.whole) or [""] for page in pages]
        tagged = [self._models.doc2vec.TaggedDocument(words, [row]) for row, words in enumerate(texts)]
        model = self._models.Doc2Vec(dm=1, **self._options)
        self._train(model, tagged)
        return unit_rows(model.dv.vectors)

    def by_suggestion(self, pages: Sequence[Document], topics: Array) -> Array:
        """Of a page's suggestions, the most frequent in its topic. A page with none takes its words' mean."""
        texts = [_with_suggestions(page) for page in pages]
        model = self._models.Word2Vec(sg=1, **self._options)
        self._train(model, texts)
        placed = list(zip(pages, topics.tolist(), texts, strict=True))
        counts = Counter((topic, each) for page, topic, _ in placed for each in page.suggestions)
        vectors = []
        for page, topic, words in placed:
            ranked = sorted(page.suggestions, key=lambda each: (-counts[topic, each], each))
            vectors.append(model.wv[[_token(ranked[0], page.query)] if ranked else words].mean(0))
        return unit_rows(np.array(vectors))

    def _train(self, model: Any, corpus: list[Any]) -> None:
        # gensim thins out words above a share of the text, which in a few pages is nearly every word.
        model.build_vocab(corpus, sample=_COMMON_COUNT)
        for row, token in enumerate(model.wv.index_to_key):
            parts = [token] if token in self._rows else content_words(token)
            if known := [self._rows[part] for part in parts if part in self._rows]:
                model.wv.vectors[row] = self._vectors[known].mean(0)
        epochs = int(np.clip(_WORDS_TO_TRAIN_ON // model.corpus_total_words, *_EPOCHS))
        model.train(corpus, total_examples=len(corpus), epochs=_EPOCHS[0] if self._rows else epochs)


def _token(suggestion: str, query: str) -> str:
    """A suggestion without the focus word, as one token."""
    focus = query.lower().split()
    return " ".join(word for word in suggestion.lower().split() if word not in focus) or suggestion


def _with_suggestions(page: Document) -> list[str]:
    """The page's words, with each suggestion's token first, and wherever one of its words stands."""
    tokens = [_token(each, page.query) for each in page.suggestions]
    stands_for = {word: token for token in tokens for word in content_words(token)}
    return [*tokens, *(stands_for.get(word, word) for word in content_words(page.whole))] or [""]
