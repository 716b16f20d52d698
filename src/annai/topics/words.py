"""The content words of a text, Japanese or English."""

import re
from functools import lru_cache
from pathlib import Path

from annai.corpora.files import read_lines
from annai.nlu.morphemes import analysis_lines, morpheme_of
from annai.nlu.normalize import normalize_prose

_JAPANESE = re.compile("[ぁ-ヿ㐀-鿿]")
_ADDRESSES = re.compile(r"https?://[!-~]+|www\.[!-~]+|@[a-z0-9_.-]+|</?[a-z][^<>]{0,500}>|&#?[a-z0-9]{2,7};")
_LATIN_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
# MeCab slows down on a long run of one script, and fails on a long text.
_PASSAGE = re.compile(r".{1,2000}(?:[。、]|$)|.{1,2000}")
_KANA_OR_SYMBOL = re.compile(r"[ぁ-ゖー]{1,2}|[ァ-ヿ]|.*\W.*")
_LONGEST_WORD = 40
_LONGEST_COMPOUND = 4
_HONORIFICS = re.compile("さん|ちゃん|くん|君|様|さま|氏|たち|達|ら|等|さ|ごと")
STOP_WORDS = frozenset(
    word for _, line in read_lines(Path(__file__).with_name("stop_words.txt")) for word in line.split()
)

# What a morpheme can be in a compound.
_NOTHING, _NOUN, _PREFIX, _SUFFIX = range(4)


def content_words(text: str, *, predicates: bool = False) -> list[str]:
    """Nouns and compounds: 携帯電話 gives 携帯, 電話 and 携帯電話. English loses stop words and plurals.

    `predicates` adds Japanese verbs and adjectives in their base forms.
    """
    text = _ADDRESSES.sub(" ", normalize_prose(text))
    if not _JAPANESE.search(text):
        return list(filter(None, map(_english, _LATIN_WORD.findall(text))))
    words: list[str] = []
    run: list[str] = []
    has_noun = False
    # MeCab would drop a space, and the nouns on its two sides would seem one compound.
    for passage in _PASSAGE.findall(text.replace(" ", "、")):
        for role, surface, noun, predicate in map(_parts, analysis_lines(passage)):
            if role and (role == _NOUN or (role == _SUFFIX and has_noun) or (role == _PREFIX and not run)):
                run.append(surface)
                if noun:
                    words.append(noun)
                    has_noun = True
                continue
            if run:
                if has_noun and len(run) > 1:
                    words += _compound(run)
                run, has_noun = [surface] if role == _PREFIX else [], False
            if predicate and predicates:
                words.append(predicate)
    return words + _compound(run) if has_noun else words


def _compound(run: list[str]) -> list[str]:
    word = "".join(run)
    return [word] if 1 < len(run) <= _LONGEST_COMPOUND and len(word) <= _LONGEST_WORD else []


@lru_cache(maxsize=200_000)
def _parts(line: str) -> tuple[int, str, str, str]:
    """A morpheme's place in a compound, its surface, and the noun or predicate that it is by itself."""
    surface, lemma, _, pos, kind, _, detail = morpheme_of(line)
    role, noun = _NOTHING, ""
    if pos == "名詞" and kind not in ("数詞", "助動詞語幹") and not surface.isdigit():
        if surface.isascii():
            noun = _english(surface)
            role = _NOUN if noun else _NOTHING
        elif detail.startswith("助数詞") and len(surface) == 1:
            role = _SUFFIX
        elif kind != "副詞可能" and not _KANA_OR_SYMBOL.fullmatch(surface) and len(surface) <= _LONGEST_WORD:
            role, noun = _NOUN, "" if surface in STOP_WORDS else surface
    elif pos == "接尾辞" and kind == "名詞的" and not _HONORIFICS.fullmatch(surface):
        role = _SUFFIX
    elif pos == "接頭辞" and lemma != "御":
        role = _PREFIX
    is_predicate = pos in ("動詞", "形容詞", "形状詞") and kind == "一般" and lemma not in STOP_WORDS
    return role, surface, noun, lemma if is_predicate else ""


@lru_cache(maxsize=100_000)
def _english(word: str) -> str:
    """The singular, or nothing for a stop word or a number."""
    word = word.replace("’", "'")
    if word.endswith("n't"):
        return ""
    word = re.sub("'(?:s|re|ve|ll|d|m)$", "", word)
    if word in STOP_WORDS or word.isdigit() or not 1 < len(word) <= _LONGEST_WORD:
        return ""
    for plural, singular in _PLURALS:
        if plural.search(word):
            word = plural.sub(singular, word)
            break
    return "" if word in STOP_WORDS else word


_PLURALS = [
    (re.compile(plural), singular)
    for plural, singular in [
        (r"^(news|series|species|diabetes|measles|mumps|rabies|herpes|aids|mars|lens|texas|windows)$", r"\1"),
        (r"^(christmas|wales|vegas|angeles|james|charles|sars|mers|canvas|alias|bias|atlas|chaos)$", r"\1"),
        (r"^(movie|cookie|calorie|zombie|selfie|rookie|cache|headache|niche)s$", r"\1"),
        (r"(?<=..[^aeiou])ies$", "y"),
        (r"(ss|x|ch|sh|virus)es$", r"\1"),
        (r"(?<=..[^sui])(?<!ic)s$", ""),
    ]
]
