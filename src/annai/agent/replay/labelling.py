"""Choosing the rows that are most worth labelling."""

import json
import math
from collections import defaultdict
from collections.abc import Container
from itertools import islice
from typing import NamedTuple

from annai.agent.replay.cells import located, queries_cell
from annai.agent.replay.counting import Tally, utterance_key
from annai.agent.replay.outcomes import Outcome
from annai.nlu import FALLBACK

COLUMNS = ("text", "intent", "queries", "asr_error", "suggestion", "confidence", "count", "line", "entities")

_POOL_FACTOR = 20
_LARGEST_POOL = 20_000
# Even a confident reading deserves a look when it is frequent enough.
_LEAST_DOUBT = 0.05
_SAME_SUGGESTION = 0.15


class Doubt(NamedTuple):
    text: str
    suggestion: str
    queries: tuple[str, ...]
    entities: tuple[str, ...]
    confidence: float
    line: int
    doubt: float


def add_doubt(doubts: Tally[Doubt], outcome: Outcome) -> None:
    """Rows are labelled out of context, so an answer to a question is of no use."""
    if outcome.label or outcome.is_answer or outcome.error or not (key := utterance_key(outcome.text)):
        return
    answer = outcome.answer
    doubt = max(_LEAST_DOUBT, 1 - outcome.margin)
    # A rejection that nearly passed is a likelier mistake than noise, which is near to no intent.
    doubt *= min(1.0, 0.5 + answer.confidence) if answer.intent == FALLBACK else 1
    doubts.add(
        key,
        Doubt(
            outcome.text,
            outcome.best,
            answer.queries,
            outcome.entities,
            answer.confidence,
            outcome.line,
            doubt,
        ),
        doubt,
    )


def worth_labelling(doubts: Tally[Doubt], count: int, listed: Container[str]) -> list[dict[str, object]]:
    """Uncertain and frequent rows, each discounted by its likeness to those chosen before it."""
    import numpy as np

    ranked = (each for each in doubts.ranked() if utterance_key(each[0].text) not in listed)
    pool = list(islice(ranked, max(count, min(count * _POOL_FACTOR, _LARGEST_POOL))))
    bigrams = [_bigrams(each.text) for each, _ in pool]
    holders = defaultdict(list)
    for index, grams in enumerate(bigrams):
        for gram in grams:
            holders[gram].append(index)
    sizes = np.array([len(grams) for grams in bigrams])
    suggestions = np.array([each.suggestion for each, _ in pool])
    worth = np.array([each.doubt * math.log1p(rows) for each, rows in pool])
    likeness, crowding = np.zeros(len(pool)), np.ones(len(pool))
    chosen = []
    for _ in range(min(count, len(pool))):
        best = int(np.argmax(worth * (1.01 - likeness) / crowding))
        chosen.append(_sheet_row(*pool[best]))
        shared = np.bincount(
            [index for gram in bigrams[best] for index in holders[gram]], minlength=len(pool)
        )
        likeness = np.maximum(likeness, 2 * shared / (sizes + sizes[best]))
        crowding += _SAME_SUGGESTION * (suggestions == suggestions[best])
        worth[best] = -1
    return chosen


def _bigrams(text: str) -> set[str]:
    key = f"^{utterance_key(text)}"
    return {key[start : start + 2] for start in range(len(key))}


def _sheet_row(doubt: Doubt, count: int) -> dict[str, object]:
    # `annai train` reads the queries from `entities`.
    extents = zip(located(doubt.queries, doubt.text), doubt.entities, strict=True)
    spans = [{"start": extent[0], "end": extent[1], "entity": entity} for extent, entity in extents if extent]
    to_fill = (doubt.text, "", queries_cell(doubt.queries), "")
    hints = (doubt.suggestion, doubt.confidence, count, doubt.line, json.dumps(spans, ensure_ascii=False))
    return dict(zip(COLUMNS, (*to_fill, *hints), strict=True))
