"""Rules that read the parts of a date or time, and the joining of neighbouring parts."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from annai.nlu.times.moments import Moment

_YEAR, _MONTH, _WEEK, _DAY, _WEEKDAY, _PERIOD, _HALF_DAY, _CLOCK = (1 << rank for rank in range(8))
# What each field settles. An expression settles nothing twice.
_SETTLES = {
    "year": _YEAR,
    "years": _YEAR,
    "month": _MONTH,
    "months": _YEAR | _MONTH,
    "weeks": _YEAR | _MONTH | _WEEK,
    "day": _DAY,
    "days": _YEAR | _MONTH | _WEEK | _DAY,
    "nth": _WEEK | _DAY,
    "direction": _YEAR | _MONTH | _WEEK | _DAY,
    "weekdays": _WEEKDAY,
    "period": _PERIOD,
    "is_pm": _HALF_DAY,
    "hour": _CLOCK,
    "seconds": 2 * _CLOCK - 1,
}
_LAST_HOUR = 29  # timetables carry a night on past 24時


class Rule(NamedTuple):
    pattern: str
    read: Callable[..., Moment | None]
    """Given the pattern's groups; None when they are out of range."""


class Phrase(NamedTuple):
    start: int
    end: int
    moment: Moment
    settles: int


class Grammar:
    """At any place, the first rule that matches applies."""

    def __init__(self, rules: Sequence[Rule], *, start: str, joiner: str, largest_first: bool) -> None:
        choices = "|".join(f"(?P<rule{index}>{rule.pattern})" for index, rule in enumerate(rules))
        self._pattern = re.compile(f"{start}(?:{choices})")
        self._joiner = re.compile(joiner)
        self._largest_first = largest_first
        groups = [*self._pattern.groupindex.values(), self._pattern.groups + 1]
        self._readers = {
            group: (rule.read, slice(group, following - 1))
            for rule, group, following in zip(rules, groups, groups[1:], strict=False)
        }

    def phrases(self, key: str) -> Iterator[Phrase]:
        """The longest runs of parts that together name a date or a time."""
        run = None
        for part in self._parts(key):
            if run and self._continues(key, run, part):
                moment = run.moment | part.moment
                moment["is_weak"] = "is_weak" in part.moment and run.moment.get("is_weak", False)
                run = Phrase(run.start, part.end, moment, run.settles | part.settles)
                continue
            if run and not run.moment.get("is_weak"):
                yield run
            run = part
        if run and not run.moment.get("is_weak"):
            yield run

    def _parts(self, key: str) -> Iterator[Phrase]:
        for found in self._pattern.finditer(key):
            read, groups = self._readers[found.lastindex or 0]
            moment, settles = _reading(read, found.groups()[groups])
            if moment:
                yield Phrase(*found.span(), moment, settles)

    def _continues(self, key: str, run: Phrase, part: Phrase) -> bool:
        largest_settled = part.settles & -part.settles
        if run.settles & part.settles or (self._largest_first and largest_settled < run.settles):
            return False
        return self._joiner.fullmatch(key, run.end, part.start) is not None


@lru_cache(maxsize=4096)
def _reading(read: Callable[..., Moment | None], groups: tuple[str, ...]) -> tuple[Moment | None, int]:
    moment = read(*groups)
    settles = 0
    for field in moment or ():
        settles |= _SETTLES.get(field, 0)
    return moment, settles


def words_rule(meanings: dict[str, Moment], before: str = "", after: str = "") -> Rule:
    """A rule for fixed words. Each key lists spellings of one meaning, with | between them."""
    by_word = {word: moment for words, moment in meanings.items() for word in words.split("|")}
    return Rule(f"{before}({'|'.join(sorted(by_word, key=len, reverse=True))}){after}", by_word.get)


def weak(moment: Moment | None) -> Moment | None:
    return moment and moment | Moment(is_weak=True)


def clock(hour: int, minute: int = 0, second: int = 0, *, is_before: bool = False) -> Moment | None:
    if hour > _LAST_HOUR or minute > 59 or second > 59:
        return None
    return Moment(hour=hour, past_hour=(60 * minute + second) * (-1 if is_before else 1))


def _digital_clock(hour: str, minute: str, second: str | None, half: str | None) -> Moment | None:
    moment = clock(int(hour), int(minute), int(second or 0))
    return moment and moment | Moment(is_24_hour=hour.startswith("0")) | half_day(half)


def half_day(letter: str | None) -> Moment:
    """For the group of `MERIDIEM`."""
    return Moment(is_pm=letter == "p") if letter else Moment()


def _month_and_day(month: str, day: str) -> Moment:
    return Moment(month=int(month), day=int(day))


MERIDIEM = r" ?([ap])(?:\.m\.|[. ]?m(?![a-z]))"
_MONTH_NUMBER, _DAY_NUMBER = "(1[0-2]|0?[1-9])", "(3[01]|[12][0-9]|0?[1-9])"
_MONTH_AND_DAY = f"{_MONTH_NUMBER}/{_DAY_NUMBER}(?![0-9/])"
_ALONE = r"(?=[0-9])(?<![0-9:/])(?<![0-9]\.)"

DIGIT_RULES = [
    Rule(rf"{_ALONE}([0-9]{{1,2}}):([0-9]{{2}})(?::([0-9]{{2}}))?(?![0-9])(?:{MERIDIEM})?", _digital_clock),
    Rule(
        rf"{_ALONE}(?<!-)((?:19|2[01])[0-9]{{2}})[-/.]{_MONTH_NUMBER}[-/.]{_DAY_NUMBER}(?![0-9])",
        lambda year, month, day: Moment(year=int(year)) | _month_and_day(month, day),
    ),
    Rule(
        rf"{_ALONE}{_MONTH_NUMBER}/{_DAY_NUMBER}/([0-9]{{4}})(?![0-9])",
        lambda month, day, year: Moment(year=int(year)) | _month_and_day(month, day),
    ),
    # 3/5 is a fraction unless something marks it as a date.
    Rule(rf"{_ALONE}(?:(?<=on )|(?=[0-9/]{{3,5}}(?:\Z|[にのは]|から|まで))){_MONTH_AND_DAY}", _month_and_day),
    Rule(_ALONE + _MONTH_AND_DAY, lambda month, day: weak(_month_and_day(month, day))),
]
"""Forms that every language shares."""
