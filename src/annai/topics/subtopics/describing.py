"""Labels and summaries for a query's topics and subtopics."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from annai.corpora.documents import Document
from annai.topics.counting import Counts
from annai.topics.labelling import excerpt, telling_words
from annai.topics.lda.compiling import Array
from annai.topics.subtopics.lexrank import summarise
from annai.topics.weighting import tf_idf

_LABEL_WORDS = 3
_TOPIC_WORDS = 6
_SUGGESTIONS = 12
_SUMMARISED_PAGES = 12


class Subtopic(NamedTuple):
    number: int
    label: str
    summary: list[str]
    suggestions: list[str]
    pages: list[Document]
    """The most typical first."""


class Topic(NamedTuple):
    number: int
    words: list[str]
    suggestions: list[str]
    subtopics: list[Subtopic]

    @property
    def size(self) -> int:
        return sum(len(each.pages) for each in self.subtopics)


def describe(pages: list[Document], words: Counts, topics: Array, subtopics: Array) -> list[Topic]:
    presence, vectors = words.matrix.sign(), tf_idf(words.matrix)
    overall = presence.sum(0).A1

    def top_words(rows: Array, count: int) -> list[str]:
        return telling_words(presence[rows].sum(0).A1, overall, words.words, count)

    def suggestions(rows: Array) -> list[str]:
        counts = Counter(each for row in rows for each in pages[row].suggestions)
        return [each for each, _ in counts.most_common(_SUGGESTIONS)]

    def subtopic(number: int, rows: Array) -> Subtopic:
        own = vectors[rows]
        members = [pages[row] for row in rows[np.argsort(-(own @ own.sum(0).A1), kind="stable")]]
        # One page has no shared words to be named by.
        label = " / ".join(top_words(rows, _LABEL_WORDS)) if len(rows) > 1 else ""
        summary = summarise(page.text or page.title for page in members[:_SUMMARISED_PAGES])
        name = label or excerpt(members[0].title or members[0].text, 60) or "(no text)"
        return Subtopic(number, name, summary, suggestions(rows), members)

    described = []
    for number in np.unique(topics).tolist():
        rows = np.flatnonzero(topics == number)
        parts = [
            subtopic(each, rows[subtopics[rows] == each]) for each in np.unique(subtopics[rows]).tolist()
        ]
        described.append(Topic(number, top_words(rows, _TOPIC_WORDS), suggestions(rows), parts))
    return described
