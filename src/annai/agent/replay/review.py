"""The review file, where a person accepts or edits candidate examples."""

from collections.abc import Container
from itertools import islice

from annai.agent.replay.cells import queries_cell
from annai.agent.replay.corrections import Correction
from annai.agent.replay.counting import Tally, utterance_key

COLUMNS = ("accept", "text", "intent", "queries", "count", "reason", "understood_as", "then_said", "line")
_MOST_CANDIDATES = 5000


def candidates(corrections: Tally[Correction], listed: Container[str]) -> list[dict[str, object]]:
    """The most frequent first. None is accepted yet."""
    unlisted = (each for each in corrections.ranked() if utterance_key(each[0].text) not in listed)
    return [
        {"accept": "", **each._asdict(), "queries": queries_cell(each.queries), "count": count}
        for each, count in islice(unlisted, _MOST_CANDIDATES)
    ]
