"""Copies of training examples as a recogniser might print them, and with other names in them."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence

from annai.corpora import Example, Span
from annai.nlu.morphemes import morphemes
from annai.nlu.normalize import normalize
from annai.nlu.understanding import FALLBACK

FEW_EXAMPLES = 40

_BACKGROUND_IN_KANA_EVERY = 4
_BABBLE_LINES = 60
_FILLERS = [
    "えーと、",
    "あのー",
    "えっと",
    "あ、",
    "うーん、",
    "ねえ",
    "すみません、",
    "じゃあ",
    "あの、",
    "んー、",
]
_CORRECTIONS = [
    "、あ、違う、", "じゃなくて", "、じゃなくて、", "、いや、", "、いややっぱり", "、あ、やっぱ", "、じゃない、",
    "ではなく", "、あ、間違えた、", "、ごめん、", "やのうて", "、ちゃうわ、", "、じゃないや、", "、もとい、",
]  # fmt: skip
_BABBLE = "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわんがぎぐげござずぞばびぶべぼぱぴぷぺぽ"


class Augmenter:
    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        self._random = random.Random(seed)
        self._names: dict[str, list[str]] = defaultdict(list)
        for example in examples:
            for span in example.spans:
                self._names[span.entity].append(example.text[span.start : span.end])

    def copies(self, examples: Sequence[Example], background: Container[str]) -> Iterator[Example]:
        """A copy in kana of most examples, and enough other copies that no intent is drowned out."""
        sizes = Counter(example.intent for example in examples)
        for index, example in enumerate(examples):
            if example.intent not in background or index % _BACKGROUND_IN_KANA_EVERY == 0:
                yield self.copy(example, kana=True)
            for _ in range(math.ceil(FEW_EXAMPLES / sizes[example.intent]) - 1):
                yield self.copy(example)

    def copy(self, example: Example, *, kana: bool = False) -> Example:
        """The example with other names, perhaps a filler or a self-correction, and in kana if asked."""
        chance = self._random.random
        pieces: list[tuple[str, str | None]] = (
            [(self._random.choice(_FILLERS), None)] if chance() < 0.15 else []
        )
        position = 0
        for span in example.spans:
            pieces.append((example.text[position : span.start], None))
            if chance() < 0.08:
                pieces.append((self._name(span.entity) + self._random.choice(_CORRECTIONS), None))
            pieces.append((self._name(span.entity), span.entity))
            position = span.end
        pieces.append((example.text[position:], None))

        text, spans = "", []
        drop_commas = chance() < 0.5
        for piece, entity in pieces:
            if drop_commas and not entity:
                piece = piece.replace("、", "")
            if kana and piece:
                piece = _in_kana(piece)
            if entity:
                spans.append(Span(len(text), len(text) + len(piece), entity))
            text += piece
        return Example(text, example.intent, tuple(spans))

    def babble(self) -> Iterator[Example]:
        """Syllables that mean nothing, for the model to reject."""
        for _ in range(_BABBLE_LINES):
            yield Example("".join(self._random.choices(_BABBLE, k=self._random.randint(2, 9))), FALLBACK)

    def _name(self, entity: str) -> str:
        return self._random.choice(self._names[entity])


def _in_kana(text: str) -> str:
    return "".join([word.reading for word in morphemes(normalize(text).text)])
