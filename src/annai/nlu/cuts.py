"""Labels that end inside a token: 東京都 in 東京/都庁. The extractor learns to cut such tokens in two."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from annai.corpora import Example
from annai.nlu.patterns import MEASURES
from annai.nlu.preprocess import Token, Utterance, tokenize

Cuts = Mapping[str, Sequence[str]]
"""The endings to cut off, under a word or, for quantities, under their kind."""


def learn_cuts(examples: Iterable[tuple[Example, Utterance]]) -> dict[str, list[str]]:
    endings = defaultdict(set)
    for example, utterance in examples:
        edges = {edge for span in example.spans for edge in (span.start, span.end)}
        starts, ends = utterance.normalized.starts, utterance.normalized.ends
        for token in utterance.tokens if edges else ():
            for position in range(token.start + 1, token.end):
                if starts[position] in edges or ends[position - 1] in edges:
                    endings[_key(token)].add(token.word.surface[position - token.start :])
    return {key: sorted(own) for key, own in sorted(endings.items())}


def cut(utterance: Utterance, cuts: Cuts) -> Utterance:
    if not cuts or not any(map(cuts.__contains__, map(_key, utterance.tokens))):
        return utterance
    return utterance._replace(tokens=list(_pieces(utterance, cuts)))


def _pieces(utterance: Utterance, cuts: Cuts) -> Iterator[Token]:
    for token in utterance.tokens:
        endings = [ending for ending in cuts.get(_key(token), ()) if token.word.surface[1:].endswith(ending)]
        if not endings:
            yield token
            continue
        for start, end in pairwise(
            sorted({token.start, token.end, *(token.end - len(each) for each in endings)})
        ):
            yield from tokenize(utterance.normalized.text, start, end)


def _key(token: Token) -> str:
    is_quantity = token.senses and token.senses[0].category in MEASURES
    return f"<{token.senses[0].category}>" if is_quantity else token.word.surface
