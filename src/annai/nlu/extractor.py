"""The query extractor: a B/I/O CRF over tokens, which is told the intent."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pycrfsuite

from annai.corpora import Example
from annai.nlu.discourse import clauses, is_retracted
from annai.nlu.morphemes import Morpheme
from annai.nlu.preprocess import NOMINAL, Token, Utterance

_EPOCHS = 8
_PROPER = frozenset({"地名", "人名", "固有名詞", "辞書"})
_SCRIPTS = {"ひ": "[ぁ-ゖ]", "カ": "[ァ-ヺー]", "漢": "[一-鿿々]", "0": "[0-9]", "a": "[a-z]"}
_SCRIPT_RUN = re.compile("|".join(f"({characters}+)" for characters in _SCRIPTS.values()))


class Run(NamedTuple):
    """`tokens[first:stop]` make one entity."""

    entity: str
    first: int
    stop: int


class Extractor:
    def __init__(self, crfsuite_model: bytes) -> None:
        self.crfsuite_model = crfsuite_model  # the tagger reads from this buffer, so it must stay alive
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(crfsuite_model)

    def __reduce__(self) -> tuple[type["Extractor"], tuple[bytes]]:
        return Extractor, (self.crfsuite_model,)

    @classmethod
    def fit(cls, examples: Iterable[tuple[Example, Utterance]]) -> "Extractor":
        trainer = pycrfsuite.Trainer("ap", {"max_iterations": _EPOCHS}, verbose=False)
        for example, utterance in examples:
            trainer.append(_attributes(utterance, example.intent), list(_tags(example, utterance)))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model")
            trainer.train(str(path))
            return cls(path.read_bytes())

    def runs(self, utterance: Utterance, intent: str) -> list[Run]:
        tokens = utterance.tokens
        runs: list[Run] = []
        for index, tag in enumerate(self._tagger.tag(_attributes(utterance, intent))):
            if tag == "O":
                continue
            if runs and runs[-1].stop == index and (tag[0] == "I" or _go_together(runs[-1], tag, tokens)):
                runs[-1] = runs[-1]._replace(stop=index + 1)
            else:
                runs.append(Run(tag[2:], index, index + 1))
        return [_trimmed(run, tokens) for run in runs]


def _go_together(run: Run, tag: str, tokens: Sequence[Token]) -> bool:
    """Touching entities of one kind are one: a prefecture and its city."""
    before, after = (
        {sense.entity for sense in token.senses} for token in tokens[run.stop - 1 : run.stop + 1]
    )
    return run.entity == tag[2:] or not before.isdisjoint(after)


def _trimmed(run: Run, tokens: Sequence[Token]) -> Run:
    """The run without a closing particle. After hiragana, what looks like one may be part of the name."""
    if run.stop - run.first > 1:
        inner, last = tokens[run.stop - 2].word, tokens[run.stop - 1].word
        if last.surface in "、。" or (last.pos == "助詞" and not "ぁ" <= inner.surface[-1] <= "ゖ"):
            return run._replace(stop=run.stop - 1)
    return run


def _tags(example: Example, utterance: Utterance) -> Iterator[str]:
    previous = None
    for token in utterance.tokens:
        start, end = utterance.span(token, token)
        span = next((span for span in example.spans if span.start < end and start < span.end), None)
        yield "O" if span is None else f"{'I' if span is previous else 'B'}-{span.entity}"
        previous = span


class _Description(NamedTuple):
    """A word's attributes, for its own position and for its neighbours'."""

    term: bytes
    type: bytes
    own: list[bytes]
    as_previous: list[bytes]
    as_next: list[bytes]


def _attributes(utterance: Utterance, intent: str) -> list[list[bytes]]:
    tokens = utterance.tokens
    edge = _describe(Morpheme("$", "$", "", "", ""), "")
    words = [_describe(token.word, token.senses[0].category if token.senses else "") for token in tokens]
    padded = [edge, edge, *words, edge, edge]
    task = intent.encode()
    parts = clauses(utterance.key)
    named_later: set[str] = set()
    sequence = []
    for index in reversed(range(len(tokens))):
        token = tokens[index]
        second_previous, previous, word, following, second_following = padded[index : index + 5]
        attributes = [
            *word.own,
            *previous.as_previous,
            *following.as_next,
            task + word.type,
            task + word.term,
            b"-|+" + previous.term + following.term,
            b"--" + second_previous.term,
            b"++" + second_following.term,
            b"-|" + previous.type + word.type,
            b"|+" + word.type + following.term,
            b"+|+" + following.term + second_following.term,
        ]
        if token.end <= parts.dismissed:
            attributes.append(b"dismissed")
        if token.end <= parts.reason:
            attributes.append(b"reason" + word.type)
        if token.word.pos in NOMINAL and is_retracted(utterance, token):
            attributes.append(b"retracted")
        if token.word.kind in _PROPER:
            if named_later:
                attributes.append(b"named later" + word.type)
            named_later.add(token.word.kind)
        sequence.append(attributes)
    return sequence[::-1]


@lru_cache(maxsize=10_000)
def _describe(word: Morpheme, category: str) -> _Description:
    kind = f"={category or word.pos + word.kind}{'' if word.known else '?'}"
    # Proper nouns are masked, so that the model learns where names stand and not the names themselves.
    term = kind if word.kind in _PROPER or not word.known else f"/{word.surface}"
    script = "".join(
        list(_SCRIPTS)[run.lastindex - 1] for run in _SCRIPT_RUN.finditer(word.surface) if run.lastindex
    )
    shared = [term, f"k{kind}", f"p{word.pos}{script}"]
    own = [
        *shared,
        f"e{word.surface[-1]}",
        f"r{word.reading[-2:]}",
        f"n{script}{min(len(word.surface), 5)}",
        "bias",
    ]
    return _Description(
        term.encode(),
        kind.encode(),
        [attribute.encode() for attribute in own],
        [f"-{attribute}".encode() for attribute in shared],
        [f"+{attribute}".encode() for attribute in shared],
    )
