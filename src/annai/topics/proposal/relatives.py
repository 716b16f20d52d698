"""Each word's relatives, from WordNet, Wikipedia's leads, search snippets and word vectors."""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from annai.corpora.documents import Document, read_documents
from annai.corpora.files import plain_name, read_blocks, read_lines
from annai.corpora.tables import read_rows
from annai.corpora.word_vectors import read_vectors
from annai.errors import DataError
from annai.nlu.normalize import normalize_prose
from annai.topics.proposal.expansion import MOST_RELATED
from annai.topics.proposal.interests import words_of

Relatives = Iterator[tuple[str, dict[str, float]]]

_MOST_VECTOR_WORDS = 50_000
_LEAST_COSINE = 0.4
_VECTORS_AT_ONCE = 1000


def from_wordnet(path: Path) -> Relatives:
    """Synonyms. A word with many senses, or a sense with many words, says less."""
    synsets = defaultdict(set)
    for synset, lemma in _senses(path):
        synsets[synset].add(normalize_prose(lemma))
    senses = Counter(word for words in synsets.values() for word in words)
    related: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for words in map(sorted, synsets.values()):
        for word in words:
            for other in words:
                if other != word:
                    related[word][other] += 1 / len(words) / senses[other]
    return iter(related.items())


def _senses(path: Path) -> Iterator[tuple[str, str]]:
    if next(read_blocks(path), b"").startswith(b"SQLite format 3"):
        query = "SELECT synset, lemma FROM sense JOIN word USING (wordid) WHERE word.lang = 'jpn'"
        try:
            with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
                yield from database.execute(query)
        except sqlite3.Error as error:
            raise DataError(path, f"is not Japanese WordNet's database ({error}); give wnjpn.db") from error
    elif plain_name(path).suffix == ".tab":
        for _, line in read_lines(path):
            match line.split("\t"):
                case [synset, "lemma" | "jpn:lemma", lemma]:
                    yield synset, lemma
                case [synset, lemma, *_] if ":" not in lemma:
                    yield synset, lemma
    else:
        for number, row in read_rows(path, "lemmas"):
            yield from ((str(number), str(lemma)) for lemma in row.get("lemmas") or ())


def from_wikipedia(path: Path) -> Relatives:
    """The links in an article's lead, the first counting most. In a search dump, those that it names."""
    for _, row in read_rows(path, "title"):
        opening = row.get("opening_text") or ""
        named = (_title(link) for link in row.get("outgoing_link") or ())
        links = row.get("lead_links") or sorted(
            (link for link in named if link in opening), key=opening.index
        )
        title = normalize_prose(str(row.get("title", "")))
        if title and isinstance(links, list) and "(" not in title:
            others = dict.fromkeys(normalize_prose(_title(link)) for link in links)
            yield (
                title,
                {other: 1 / math.log(rank + 3) for rank, other in enumerate(others) if other != title},
            )


def _title(link: object) -> str:
    return str(link).replace("_", " ").partition(" (")[0]


def from_snippets(path: Path) -> Relatives:
    return snippet_relatives(read_documents([path]))


def snippet_relatives(results: Iterable[Document]) -> Relatives:
    """For each query, the words that recur in its results and are rare in the others'."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        found[normalize_prose(result.query)].update(words_of(result.whole))
    found.pop("", None)
    spread = Counter(word for counts in found.values() for word in counts)
    for query, counts in found.items():
        recurring = [(word, count) for word, count in counts.items() if count > 1 and word != query]
        yield query, {word: count * math.log((len(found) + 1) / spread[word]) for word, count in recurring}


def from_vectors(path: Path) -> Relatives:
    """The nearest among the most frequent words."""
    words, vectors = read_vectors(path)
    words, vectors = list(map(normalize_prose, words[:_MOST_VECTOR_WORDS])), vectors[:_MOST_VECTOR_WORDS]
    vectors = vectors - vectors.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    count = min(MOST_RELATED + 1, len(words))
    for start in range(0, len(words), _VECTORS_AT_ONCE):
        for word, cosines in zip(
            words[start:], vectors[start : start + _VECTORS_AT_ONCE] @ vectors.T, strict=False
        ):
            near = np.flatnonzero(cosines >= _LEAST_COSINE)
            nearest = near[np.argsort(-cosines[near])[:count]].tolist()
            yield word, {words[other]: float(cosines[other]) for other in nearest if words[other] != word}


READERS: dict[str, Callable[[Path], Relatives]] = {
    "wordnet": from_wordnet,
    "wikipedia": from_wikipedia,
    "snippets": from_snippets,
    "vectors": from_vectors,
}
