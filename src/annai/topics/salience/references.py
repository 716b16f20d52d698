"""Discourses in which it is known what each sentence refers to."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from annai.corpora.files import decode, read_blocks, split_lines
from annai.errors import DataError, MissingExtraError
from annai.topics.salience.mentions import Mention
from annai.topics.salience.phrases import phrases_in

if TYPE_CHECKING:
    from rhoknp import BasePhrase, Document

_SENTENCE_ID = re.compile(r"# S-ID:(\S+?)-\d\d?(?:-\d\d)?\s")
_PARENTHESIS = re.compile(r"括弧位置:(\d+)")
_Characters = list[tuple[str, "BasePhrase | None"]]


class Step(NamedTuple):
    """A sentence."""

    mentions: list[Mention]
    referred: frozenset[str]
    """The words of earlier sentences that it refers to."""


Discourse = list[Step]


def by_repetition(sentences: Iterable[str]) -> Discourse:
    """For text with no annotation: a repeated word stands for a reference."""
    seen: set[str] = set()
    steps = []
    for sentence in sentences:
        mentions = [phrase.mention for phrase in phrases_in(sentence)]
        words = frozenset(mention.word for mention in mentions)
        steps.append(Step(mentions, words & seen))
        seen |= words
    return steps


def read_annotated(path: Path) -> list[Discourse]:
    """A corpus in KNP format. Its text is analysed afresh; only the references come from the annotation."""
    try:
        from rhoknp import Document
    except ModuleNotFoundError as error:
        raise MissingExtraError("Reading a coreference corpus", "coreference") from error

    # rhoknp remarks on every rare case marker and unmatched name, neither of which matters here.
    logging.getLogger("rhoknp").setLevel(logging.ERROR)
    discourses = []
    for line, text in _documents(path):
        try:
            document = Document.from_knp(text)
        except (ValueError, AssertionError, IndexError) as error:
            problem = f"the document that starts here is not in KNP format ({error}); mend or remove it"
            raise DataError(path, problem, line) from error
        discourses.append(list(_steps(document)))
    if not discourses:
        raise DataError(path, "holds no sentences; give a corpus in KNP format, with # S-ID lines")
    return discourses


def _documents(path: Path) -> Iterator[tuple[int, str]]:
    name, first_line = None, 1
    lines: list[str] = []
    for number, line in enumerate(split_lines(path, decode(path, read_blocks(path))), 1):
        if (match := _SENTENCE_ID.match(line)) and match[1] != name:
            if name:
                yield first_line, "".join(lines)
            name, first_line, lines = match[1], number, []
        lines.append(line.rstrip(" \r\n") + "\n")
    if name:
        yield first_line, "".join(lines)


def _steps(document: "Document") -> Iterator[Step]:
    words_at: dict[int, set[str]] = {}
    for characters in _sentences(document):
        owners = {owner.global_index: owner for _, owner in characters if owner}
        targets = {each.global_index for owner in owners.values() for each in _referents(owner)}
        referred = frozenset(word for index in targets for word in words_at.get(index, ()))
        phrases = phrases_in("".join(character for character, _ in characters))
        for mention, _, end in phrases:
            # The head of a Japanese phrase comes last.
            if head := characters[end - 1][1]:
                words_at.setdefault(head.global_index, set()).add(mention.word)
        yield Step([phrase.mention for phrase in phrases], referred)


def _sentences(document: "Document") -> list[_Characters]:
    """The corpus keeps what stood in parentheses as a sentence of its own. Here it is put back."""
    sentences: list[_Characters] = []
    for block in document.sentences:
        characters: _Characters = [(each, phrase) for phrase in block.base_phrases for each in phrase.text]
        if sentences and (match := _PARENTHESIS.search(block.comment)):
            position = int(match[1])
            sentences[-1][position:position] = [("（", None), *characters, ("）", None)]
        else:
            sentences.append(characters)
    return sentences


def _referents(phrase: "BasePhrase") -> Iterator["BasePhrase"]:
    """What a phrase corefers with, and what it takes as arguments, omitted ones included."""
    from rhoknp.cohesion import EndophoraArgument

    yield from phrase.get_coreferents(include_nonidentical=True)
    for arguments in phrase.pas.get_all_arguments(relax=False).values():
        for argument in arguments:
            if isinstance(argument, EndophoraArgument):
                yield argument.base_phrase
                yield from argument.base_phrase.get_coreferents()
