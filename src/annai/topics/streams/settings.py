"""What a run is set up with. It cannot change once the run has begun."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, get_args

from annai.corpora.posts import zone_named
from annai.errors import InputError

Every = Literal["day", "week", "month"]

_DAYS = {"day": 1, "week": 7, "month": 30}


@dataclass(frozen=True, kw_only=True)
class StreamSettings:
    every: Every = "day"
    timezone: str = "Asia/Tokyo"
    topics: int = 48
    rho: float | None = None
    """How much of the past each period forgets. By default the particle filter picks it."""
    vocabulary: tuple[str, ...] | None = None
    """The only words to learn. By default the vocabulary grows."""
    published: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.every not in get_args(Every):
            raise InputError(f"there is no period {self.every}; choose day, week or month")
        if not 1 <= self.topics <= 1000:
            raise InputError(f"topics is {self.topics}; give a number from 1 to 1,000")
        if self.rho is not None and not 0 < self.rho <= 1:
            raise InputError(f"rho is {self.rho}; give a share above 0, up to 1")
        zone_named(self.timezone)

    @property
    def days(self) -> int:
        return _DAYS[self.every]

    def period_of(self, day: date) -> int:
        """Periods are numbered consecutively. A week starts on Monday."""
        return day.year * 12 + day.month - 1 if self.every == "month" else (day - date.min).days // self.days

    def first_day(self, period: int) -> date:
        if self.every == "month":
            return date(period // 12, period % 12 + 1, 1)
        return date.min + timedelta(period * self.days)
