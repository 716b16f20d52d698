"""Copies of training examples as a recogniser might print them, and with other names in them."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Sequence

from annai.corpora import Example, Span
from annai.nlu.morphemes import morphemes
from annai.nlu.normalize import normalize
from annai.nlu.understanding import FALLBACK

FEW_EXAMPLES = 40

_BACKGROUND_IN_KANA_EVERY = 4
_BABBLE_LINES = 60
_MADE_UP_SHARE = 0.5
_KANJI, _KATAKANA = re.compile("[一-鿿]"), re.compile("[ァ-ヶー]")
_FILLERS = ["えーと、", "あのー", "えっと", "あ、", "うーん、", "ねえ", "すみません、", "じゃあ", "あの、"]
_ADVERBS = ["とりあえず", "まず", "今から", "今夜", "今日", "明日", "まっすぐ", "ちょっと", "一旦", "早く"]
_CORRECTIONS = [
    "、あ、違う、", "じゃなくて", "、じゃなくて、", "、いや、", "、いややっぱり", "、あ、やっぱ",
    "、じゃない、", "ではなく", "、あ、間違えた、", "、ごめん、", "やのうて", "、ちゃうわ、",
    "、じゃないや、", "、もとい、", "、っていうか",
]  # fmt: skip
_BABBLE = [
    chr(code) for code in range(ord("あ"), ord("ん") + 1) if chr(code) not in "ぃぅぇぉっゃゅょゎゐゑを"
]


class Augmenter:
    def __init__(self, examples: Sequence[Example], open_entities: Collection[str], seed: int) -> None:
        self._random = random.Random(seed)
        self._names: dict[str, list[str]] = defaultdict(list)
        for example in examples:
            for span in example.spans:
                self._names[span.entity].append(example.text[span.start : span.end])
        self._open_entities = open_entities
        spelled = "".join(name for entity in open_entities for name in self._names[entity])
        self._alphabets = {script: script.findall(spelled) for script in (_KANJI, _KATAKANA)}

    def copies(self, examples: Sequence[Example], background: Container[str]) -> Iterator[Example]:
        """Copies in kana, copies with unfamiliar names, and enough others that no intent is drowned out."""
        sizes = Counter(example.intent for example in examples)
        for index, example in enumerate(examples):
            if example.intent not in background or index % _BACKGROUND_IN_KANA_EVERY == 0:
                yield self.copy(example, kana=True)
            if any(span.entity in self._open_entities for span in example.spans):
                yield self.copy(example)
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
            if chance() < 0.06 and example.text[: span.start][-1:] in ("", "、"):
                pieces.append((self._random.choice(_ADVERBS), None))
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
        """A name from the examples, or one made up from it, which MeCab splits as oddly as a rare one."""
        chance = self._random
        name = chance.choice(self._names[entity])
        if entity not in self._open_entities or chance.random() > _MADE_UP_SHARE:
            return name
        if _KANJI.match(name):
            head = "".join(chance.choices(self._alphabets[_KANJI], k=chance.randint(1, 3)))
            return head + chance.choice([name, name[-1], name[-2:], chance.choice(self._alphabets[_KANJI])])
        if _KATAKANA.match(name):
            head = "".join(chance.choices(self._alphabets[_KATAKANA], k=chance.randint(3, 6)))
            return head + chance.choice(["", name[-2:]])
        return name


def _in_kana(text: str) -> str:
    return "".join([word.reading for word in morphemes(normalize(text).text)])
