"""What a user can choose about the analysis of a browsing log."""

from dataclasses import dataclass
from typing import Literal

from annai.errors import InputError

Holdout = Literal["period", "last-session"]
CUTOFF = 10
"""Recommendations that are scored, and the fewest that are given."""


@dataclass(frozen=True, kw_only=True)
class BrowseSettings:
    topics: int = 24
    top: int = CUTOFF
    published: bool = False
    """The paper's prior and recommender, fitted on every visit however large the log."""
    holdout: Holdout = "period"
    """What is predicted: the latest quarter of the sessions, or each user's last one."""
    seed: int = 0
    workers: int | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.topics <= 200:
            raise InputError(f"topics is {self.topics}; give a whole number from 1 to 200")
        if not CUTOFF <= self.top <= 200:
            raise InputError(f"top is {self.top}; give a whole number from {CUTOFF} to 200")
