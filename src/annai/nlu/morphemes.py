"""Morphemes, from fugashi and UniDic."""

import shlex
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import fugashi
import unidic_lite

from annai.nlu.normalize import fold

# MeCab prints surface, three levels of part of speech, lemma and reading. One string for a whole text is
# several times faster than fugashi's nodes, and cannot be overwritten by the next call as they can.
_KNOWN = r"%m\t%f[0]\t%f[1]\t%f[2]\t%f[7]\t%f[17]\t%f[2]%f[3]%f[5]%f[12]\n"
_UNKNOWN = r"%m\t%f[0]\t%f[1]\t%f[2]\t\t\t\n"
_SYMBOLS = frozenset({"補助記号", "空白"})


class Morpheme(NamedTuple):
    surface: str
    lemma: str
    reading: str
    """In hiragana; the folded surface where UniDic has none."""
    pos: str
    """UniDic's part of speech: 名詞, 動詞, 助詞 and so on, with 記号 for all punctuation."""
    kind: str
    """Its subdivision: 普通名詞, 格助詞 and so on, refined to 地名, 人名 or 副詞可能 where it can be."""
    known: bool = True
    detail: str = ""
    """The finest part of speech, the inflected form and the word's origin: 人名姓固, 連用形-一般和."""


def morphemes(normalized: str) -> list[Morpheme]:
    """The morphemes of normalised text. Spaces yield none."""
    return [morpheme_of(line) for line in analysis_lines(normalized)]


def analysis_lines(normalized: str) -> list[str]:
    """A line for each morpheme. It is a far cheaper key for a cache than the `Morpheme` is."""
    lines: list[str] = _tagger().parse(normalized).split("\n")[:-1]
    return lines


@lru_cache(maxsize=4096)
def readings_of(word: str) -> tuple[str, ...]:
    """The ways in which UniDic can read a word by itself."""
    analyses = (text.split("\n")[:-1] for text in _tagger().nbest(word, 12).split("EOS\n") if text)
    return tuple(dict.fromkeys("".join([morpheme_of(line).reading for line in lines]) for lines in analyses))


@cache
def _tagger() -> fugashi.GenericTagger:
    # By explicit path: left to itself, fugashi prefers the `unidic` package even when its data is missing.
    folder = Path(unidic_lite.DICDIR)
    options = ["-r", str(folder / "mecabrc"), "-d", str(folder), "-O", "", "-F", _KNOWN, "-U", _UNKNOWN]
    return fugashi.GenericTagger(shlex.join(options))


@lru_cache(maxsize=30_000)
def morpheme_of(line: str) -> Morpheme:
    surface, pos, kind, refined, lemma, reading, detail = line.split("\t")
    if refined in ("地名", "人名", "副詞可能"):
        kind = refined
    if pos in _SYMBOLS:
        # MeCab also calls a long-vowel mark or a small kana a symbol.
        pos = "感動詞" if surface.isalnum() else "記号"
    elif pos == "記号":
        pos = "名詞" if surface.isalnum() else pos
    return Morpheme(
        surface, lemma.partition("-")[0] or surface, fold(reading or surface), pos, kind, bool(lemma), detail
    )
