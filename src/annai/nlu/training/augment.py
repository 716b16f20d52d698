"""Copies of training examples as a recogniser might print them, and with other names in them."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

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

    def copies(
        self, examples: Sequence[Example], background: Container[str], *, noise: bool
    ) -> Iterator[Example]:
        """Copies with unfamiliar names, others so that no intent is drowned out, and with `noise` in kana."""
        sizes = Counter(example.intent for example in examples)
        for index, example in enumerate(examples):
            is_noisy = noise and not example.text.isascii()
            if is_noisy and (example.intent not in background or index % _BACKGROUND_IN_KANA_EVERY == 0):
                yield self._copy(example, noise=True, kana=True)
            if any(span.entity in self._open_entities for span in example.spans):
                yield self._copy(example, noise=is_noisy)
            for _ in range(math.ceil(FEW_EXAMPLES / sizes[example.intent]) - 1):
                yield self._copy(example, noise=is_noisy)

    def _copy(self, example: Example, *, noise: bool, kana: bool = False) -> Example:
        """The example with other names. Noise may add a filler or a self-correction, and drop the commas."""

        def by_chance(probability: float) -> bool:
            return noise and self._random.random() < probability

        pieces: list[tuple[str, Sequence[Span]]] = (
            [(self._random.choice(_FILLERS), ())] if by_chance(0.15) else []
        )
        position = 0
        for (start, end), group in groupby(example.spans, attrgetter("start", "end")):
            labels = list(group)
            pieces.append((example.text[position:start], ()))
            if by_chance(0.06) and example.text[:start][-1:] in ("", "、"):
                pieces.append((self._random.choice(_ADVERBS), ()))
            if by_chance(0.08):
                pieces.append((self._name(labels[0].entity) + self._random.choice(_CORRECTIONS), ()))
            pieces.append((self._name(labels[0].entity), labels))
            position = end
        pieces.append((example.text[position:], ()))

        text, spans = "", []
        drop_commas = by_chance(0.5)
        for piece, own in pieces:
            if drop_commas and not own:
                piece = piece.replace("、", "")
            if kana and piece:
                piece = _in_kana(piece)
            spans += [
                Span(len(text), len(text) + len(piece), span.entity, span.role, span.group) for span in own
            ]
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
