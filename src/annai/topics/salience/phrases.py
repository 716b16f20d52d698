"""The noun phrases of a text, with where they stand in it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from annai.nlu.morphemes import analysis_lines, morpheme_of
from annai.nlu.normalize import Normalized, normalize
from annai.topics.salience.mentions import PART, Mention, role_after
from annai.topics.words import STOP_WORDS, content_words

_LONGEST_PHRASE = 40
_LONGEST_ACRONYM = 4
# An address is matched so as to be left out. MeCab fails on a long text.
_PASSAGE = re.compile(
    r"(?P<address>https?://[!-~]+|[\w.+-]{1,64}@[a-z0-9.-]+)"
    r"|(?P<latin>[a-zà-öø-ÿ][a-z0-9à-öø-ÿ]*(?:['’][a-z]+)?)"
    r"|[^a-zà-öø-ÿ]{1,1000}",
    re.ASCII,
)
_FRAGMENT = re.compile(r"[ぁ-ゖー]{1,2}|[ァ-ヿ]|.*\W.*")
_ENDINGS_OF_NO_NAME = re.compile("さん|ちゃん|くん|さま|たち|ごと|[君様氏達ら等さ的中後前時]")
_LIGHT_VERBS = frozenset({"為る", "出来る", "致す", "頂く", "下さる", "申し上げる"})
_KINDS = {"地名": "place", "人名": "name", "固有名詞": "name"}

# What a morpheme can be in a phrase. A phrase needs a noun; a filler (a number, a stop word) only joins one.
_NOTHING, _NOUN, _FILLER, _PREFIX, _SUFFIX, _LIGHT_VERB = range(6)


class Phrase(NamedTuple):
    mention: Mention
    """Its word is normalised, so that ＥＴＣ and etc are one."""
    start: int
    end: int


class _Piece(NamedTuple):
    place: int
    word: str
    kind: str
    start: int
    end: int


def phrases_in(text: str) -> list[Phrase]:
    """Each noun phrase, and then the nouns inside it: 丹生ダム gives 丹生ダム, 丹生 and ダム."""
    normal = normalize(text)
    phrases = []
    for run in _runs(text, normal):
        first, last = run[0], run[-1]
        if last.end - first.start > _LONGEST_PHRASE:
            continue
        nouns = [piece for piece in run if piece.place == _NOUN]
        if not nouns:
            continue
        word = first.word if len(run) == 1 else normal.text[first.start : last.end]
        kind = next((piece.kind for piece in run if piece.kind in ("place", "name")), last.kind)
        found = [(Mention(word, role_after(normal.text, last.end), kind), first.start, last.end)]
        if len(run) > 1:
            found += [(Mention(n.word, PART, n.kind), n.start, n.end) for n in nouns if len(n.word) > 1]
        phrases += [Phrase(each, normal.starts[start], normal.ends[end - 1]) for each, start, end in found]
    return phrases


def _runs(text: str, normal: Normalized) -> Iterator[list[_Piece]]:
    run: list[_Piece] = []
    for piece in _pieces(text, normal):
        if run and piece.place == _LIGHT_VERB and run[-1].kind == "action":
            run.pop()  # 検討する is a verb
        is_adjacent = bool(run) and normal.starts[piece.start] <= normal.ends[run[-1].end - 1]
        if is_adjacent and piece.place in (_NOUN, _FILLER, _SUFFIX):
            run.append(piece)
            continue
        if run:
            yield run
        run = [piece] if piece.place in (_NOUN, _FILLER, _PREFIX) else []
    if run:
        yield run


def _pieces(text: str, normal: Normalized) -> Iterator[_Piece]:
    for passage in _PASSAGE.finditer(normal.text):
        start, end = passage.span()
        if passage["latin"]:
            word = _latin_word(passage[0], text[normal.starts[start] : normal.ends[end - 1]].isupper())
            yield _Piece(_NOUN if word else _NOTHING, word, "common", start, end)
        elif not passage["address"] and not passage[0].isspace():
            for place, surface, kind in map(_classified, analysis_lines(passage[0])):
                start = normal.text.index(surface, start)
                yield _Piece(place, surface, kind, start, start + len(surface))
                start += len(surface)


@lru_cache(maxsize=30_000)
def _latin_word(word: str, is_upper: bool) -> str:
    """The singular, or nothing for a stop word. ETC and IT are not stop words."""
    is_acronym = is_upper and word.isalnum() and 1 < len(word) <= _LONGEST_ACRONYM and word != "ok"
    return word if is_acronym else "".join(content_words(word))


@lru_cache(maxsize=30_000)
def _classified(line: str) -> tuple[int, str, str]:
    surface, lemma, _, pos, kind, _, detail = morpheme_of(line)
    place = _NOTHING
    if _ENDINGS_OF_NO_NAME.fullmatch(surface):
        pass
    elif pos == "名詞" and (kind == "数詞" or surface.isdigit()):
        place = _FILLER
    elif pos == "名詞" and kind not in ("副詞可能", "助動詞語幹") and not _FRAGMENT.fullmatch(surface):
        is_counter = detail.startswith("助数詞") and surface in "年度月日円回号分時間点件名本番"
        place = _FILLER if is_counter or surface in STOP_WORDS else _NOUN
    elif pos == "接尾辞" and kind == "名詞的":
        place = _SUFFIX
    elif pos == "接頭辞" and lemma != "御":
        place = _PREFIX
    elif pos == "動詞" and lemma in _LIGHT_VERBS:
        place = _LIGHT_VERB
    return place, surface, _KINDS.get(kind, "action" if detail.startswith("サ変") else "common")
