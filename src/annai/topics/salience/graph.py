"""The salience graph of a transcript: what is salient at each sentence, and the topics that it makes."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from scipy import sparse

from annai.corpora.transcripts import Utterance
from annai.errors import InputError
from annai.topics.labelling import telling_words
from annai.topics.salience.mentions import PART
from annai.topics.salience.model import Model
from annai.topics.salience.phrases import phrases_in
from annai.topics.salience.plsa import Plsa, fit_plsa
from annai.topics.salience.tracking import EMPTY, remember, saliences

SALIENT_WORDS = 50
"""How many are kept for each sentence."""
MAX_TOPICS = 8
_TOPIC_WORDS = 20
_LEAST_ALONE = 0.05


class Span(NamedTuple):
    """Where a sentence mentions a word, which is an index into `SalienceGraph.words`."""

    word: int
    start: int
    end: int


@dataclass(frozen=True)
class SalienceGraph:
    sentences: Sequence[Utterance]
    words: list[str]
    """Each in its commonest spelling."""
    fragments: frozenset[str]
    """The words that hardly occur outside compounds, such as the オン of オンライン."""
    spans: list[list[Span]]
    saliences: sparse.csr_array
    """Sentences by words. A row is stored with its most salient word first."""
    plsa: Plsa

    def topic_words(self) -> list[list[str]]:
        """Ranked by p(w|z) PMI(w, z), and without fragments."""
        overall = self.plsa.shares @ self.plsa.words
        ranked = (telling_words(own, overall, self.words, 3 * _TOPIC_WORDS) for own in self.plsa.words)
        return [[word for word in words if word not in self.fragments][:_TOPIC_WORDS] for words in ranked]

    def salient(self, sentence: int) -> Iterator[tuple[int, float]]:
        row = slice(*self.saliences.indptr[sentence : sentence + 2])
        return zip(self.saliences.indices[row].tolist(), self.saliences.data[row].tolist(), strict=True)

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows of utterances.jsonl. A word is spelt as it was last written."""
        written: dict[int, str] = {}
        for index, (sentence, spans) in enumerate(zip(self.sentences, self.spans, strict=True)):
            written.update((word, sentence.text[start:end]) for word, start, end in spans)
            yield {
                "text": sentence.text,
                "topics": self.plsa.mixtures[index].round(8).tolist(),
                "salient": {written[word]: round(value, 4) for word, value in self.salient(index)},
            } | {name: value for name, value in sentence._asdict().items() if value}


def salience_graph(
    sentences: Sequence[Utterance],
    *,
    topics: int = 3,
    seed: int = 0,
    model: Model | None = None,
    progress: Callable[[str, int], None] = lambda stage, count: None,
) -> SalienceGraph:
    """Each conversation starts with an empty memory, and all share the topics."""
    if not 1 <= topics <= MAX_TOPICS:
        raise InputError(f"the number of topics must be from 1 to {MAX_TOPICS}, not {topics}")
    numbers: dict[str, int] = {}
    spellings: defaultdict[int, Counter[str]] = defaultdict(Counter)
    spans, values, columns, row_ends = [], array("d"), array("i"), array("i", [0])
    alone: Counter[str] = Counter()
    memory = EMPTY
    for index, sentence in enumerate(sentences):
        progress("Following the sentences", index)
        if index and sentence.conversation != sentences[index - 1].conversation:
            memory = EMPTY
        phrases = phrases_in(sentence.text)
        spans.append(
            [
                Span(numbers.setdefault(each.mention.word, len(numbers)), each.start, each.end)
                for each in phrases
            ]
        )
        for word, start, end in spans[-1]:
            spellings[word][sentence.text[start:end]] += 1
        alone.update(each.mention.word for each in phrases if each.mention.role != PART)
        memory = remember(memory, (phrase.mention for phrase in phrases))
        for name, value in islice(saliences(memory, model).items(), SALIENT_WORDS):
            columns.append(numbers[name])
            values.append(value)
        row_ends.append(len(values))
    if not numbers:
        raise InputError("holds no nouns, so nothing in it is salient; give Japanese or English text")
    progress("Fitting the topics", 0)
    matrix = sparse.csr_array((values, columns, row_ends), shape=(len(sentences), len(numbers)))
    words = [counts.most_common(1)[0][0] for counts in spellings.values()]
    fragments = frozenset(
        words[at] for name, at in numbers.items() if alone[name] < _LEAST_ALONE * spellings[at].total()
    )
    return SalienceGraph(sentences, words, fragments, spans, matrix, fit_plsa(matrix.copy(), topics, seed))
