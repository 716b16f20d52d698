"""A mention of something, and the grammatical role that its particle gives it."""

import re
from typing import NamedTuple

PART = "part"
"""The role of a noun inside a compound."""
_ROLE = re.compile(
    r"""[\s」』”"’】]{0,9} (?:[(（][^()（）]{0,100}[)）])? (?:
      (?P<wa>(?:に|で|と|へ|から|まで|について|として)?は|って|なら)
    | (?P<mo>(?:に|で|と)?も)
    | (?P<copula>です|でし|であ|でござ|だ(?!け)|だけど|[。.!?！？]|$)
    | (?P<ga>が) | (?P<wo>を) | (?P<ni>に|へ|まで) | (?P<de>で|から|より) | (?P<no>の) | (?P<to>と|や|・)
    )""",
    re.VERBOSE,
)


class Mention(NamedTuple):
    word: str
    role: str = "other"
    """wa, mo, ga, wo, ni, de, no, to, copula, part or other."""
    kind: str = "common"
    """common, name, place or action (a noun that takes する)."""


def role_after(text: str, end: int) -> str:
    """The role of the phrase that ends at `text[end]`: `role_after("横浜駅に行く", 3)` is "ni"."""
    match = _ROLE.match(text, end)
    return (match.lastgroup if match else None) or "other"
