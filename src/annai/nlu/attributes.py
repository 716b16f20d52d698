"""What the encoder sees of each token: the word itself, its neighbours, and its place in the sentence."""

import re
from collections.abc import Sequence
from functools import lru_cache

from annai.nlu.discourse import clauses, is_retracted
from annai.nlu.morphemes import Morpheme
from annai.nlu.preprocess import NOMINAL, Utterance

REACH = 2
"""A word has attributes for the tokens up to this far on either side."""
CONTEXT_SIZE = 8

_SCRIPTS = {"ひ": "[ぁ-ゖ]", "カ": "[ァ-ヺー]", "漢": "[一-鿿々]", "0": "[0-9]", "a": "[a-z]"}
_SCRIPT_RUN = re.compile("|".join(f"({characters}+)" for characters in _SCRIPTS.values()))
_KANJI = re.compile(_SCRIPTS["漢"])
_PROPER = frozenset({"地名", "人名", "固有名詞", "辞書"})
_LONGEST_SPELLED = 12


def word_attributes(word: Morpheme, category: str, traits: Sequence[str]) -> list[list[str]]:
    """The attributes that a word gives to each token within `REACH`, from left to right."""
    surface = word.surface
    script = "".join(list(_SCRIPTS)[(run.lastindex or 1) - 1] for run in _SCRIPT_RUN.finditer(surface))
    marked = f"^{surface[:_LONGEST_SPELLED]}$"
    near = [
        f"w{surface}",
        f"k{category or word.pos + word.kind}{'' if word.known else '?'}",
        f"p{word.pos}{script[:3]}",
        f"d{word.pos}{word.detail}",
        f"l{word.lemma}",
        f"b{surface[0]}",
        f"e{surface[-3:] if surface.isascii() else surface[-1]}",
    ]
    own = [
        *near,
        *traits,
        "bias",
        f"R{word.reading}",
        f"r{word.reading[-2:]}",
        f"K{word.pos}{word.kind}{surface[-1]}",
        f"n{script[:3]}{min(len(surface), 6)}",
        *(f"c{kanji}" for kanji in _KANJI.findall(marked)),
        *(
            f"g{marked[start : start + size]}"
            for size in ((3, 4) if surface.isascii() else (2,))
            for start in range(len(marked) - size + 1)
        ),
    ]
    return [
        [f"++w{surface}", f"++p{word.pos}"],
        [f"+{attribute}" for attribute in near],
        own,
        [f"-{attribute}" for attribute in near],
        [f"--w{surface}", f"--p{word.pos}"],
    ]


def context_attributes(utterance: Utterance) -> list[str]:
    """`CONTEXT_SIZE` attributes for each token in turn. An empty one stands for nothing."""
    tokens = utterance.tokens
    terms = [_term(token.word, token.senses[0].category if token.senses else "") for token in tokens]
    terms += ["$", "$", "^"]  # the last is also the one before the first
    parts = clauses(utterance.key)
    attributes: list[str] = []
    phrase, phrase_end, last_name = ("", "", "", ""), 0, -1
    for index, token in enumerate(tokens):
        if token.word.kind in _PROPER:
            last_name = index
    for index, token in enumerate(tokens):
        if index >= phrase_end:
            phrase_end = index
            while phrase_end < len(tokens) and _is_noun(tokens[phrase_end].word):
                phrase_end += 1
            phrase = _phrase(terms, index, phrase_end) if phrase_end > index else ("", "", "", "")
        if index < phrase_end and is_retracted(utterance, tokens[phrase_end - 1].end):
            clause = "retracted"
        else:
            clause = "dismissed" if token.end <= parts.dismissed else "reason" * (token.end <= parts.reason)
        term = terms[index]
        attributes += (f"<{terms[index - 1]} {term}", f">{term} {terms[index + 1]}", *phrase, clause)
        attributes.append("named later" if index < phrase_end <= last_name else "")
    return attributes


def _phrase(terms: Sequence[str], first: int, stop: int) -> tuple[str, str, str, str]:
    """A run of nouns shares its head, and the words around it."""
    return (
        f"P{terms[first - 1]}",
        f"H{terms[stop - 1]}",
        f"N{terms[stop]}",
        f"N{terms[stop]} {terms[stop + 1]}",
    )


def _is_noun(word: Morpheme) -> bool:
    # MeCab calls every Latin word a noun.
    return word.pos in NOMINAL and not (word.surface.isascii() and word.surface.isalpha())


@lru_cache(maxsize=10_000)
def _term(word: Morpheme, category: str) -> str:
    """Names are masked, so that the model learns where they stand and not the names themselves."""
    return category or (word.kind if word.kind in _PROPER else word.surface)
