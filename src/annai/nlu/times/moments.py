"""What an expression says about a date or a time, and the calendar arithmetic that completes it."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, TypedDict

Period = Literal["morning", "day", "evening", "night"]
WEEKEND = (5, 6)
_DAY = timedelta(days=1)


class Moment(TypedDict, total=False):
    """Plural fields count from now; singular ones are as on a calendar or a clock."""

    year: int
    years: int
    month: int
    months: int
    weeks: int
    keeps_day: bool
    """Whether `weeks` or `months` lands on today's day (in two weeks), not on a whole span (next week)."""
    day: int
    """-1 is the last of the month."""
    days: int
    weekdays: tuple[int, ...]
    """Monday is 0."""
    nth: int
    """Which of these weekdays in the month; -1 is the last."""
    direction: int
    """1 for the first match after today, -1 for the last one before it."""
    period: Period
    is_pm: bool
    hour: int
    is_24_hour: bool
    past_hour: int
    """Seconds; negative for ten to eight."""
    seconds: int
    is_weak: bool
    """Whether the words only name a date or time beside others that do."""


def has_time(moment: Moment) -> bool:
    return "hour" in moment or "seconds" in moment


def occurrence(moment: Moment, now: datetime) -> date | datetime | None:
    """The first match that is not past, or else the first of all in the span that the moment names."""
    now = now.replace(microsecond=0)
    if "seconds" in moment:
        return _after(now, timedelta(seconds=moment["seconds"]))
    first = None
    for day in _days(moment, now.date()):
        if "hour" not in moment:
            if day >= now.date():
                return day
            first = first or day
            continue
        for hour in _hours(moment):
            on_clock = timedelta(hours=hour, seconds=moment.get("past_hour", 0))
            instant = _after(datetime.combine(day, time(), now.tzinfo) + on_clock, timedelta())
            if instant >= now:
                return instant
            first = first or instant
    return first


def _after(start: datetime, elapsed: timedelta) -> datetime:
    """Counted in UTC, since clocks may change in between."""
    return (start.astimezone(UTC) + elapsed).astimezone(start.tzinfo) if start.tzinfo else start + elapsed


def _hours(moment: Moment) -> tuple[int, ...]:
    """What the hour may mean, counted from the start of the day: the small hours of a night pass 24."""
    hour, period, is_pm = moment["hour"], moment.get("period"), moment.get("is_pm")
    if hour > 12:
        return () if hour < 24 and (is_pm is False or period == "morning") else (hour,)
    if period == "night" and not is_pm and (hour % 12 < 5 or is_pm is False):
        return (hour % 12 + 24,)
    if is_pm is not None:
        return (hour % 12 + 12 * is_pm,)
    if period in ("evening", "night") or (period == "day" and hour < 7):
        return (hour % 12 + 12,)
    return (hour,) if period or hour == 0 or moment.get("is_24_hour") else (hour, hour + 12)


def _days(moment: Moment, today: date) -> Iterator[date]:
    day, last = _span(moment, today)
    while day <= last:
        if day.month != moment.get("month", day.month):
            day = _month_start(day, 1)
            continue
        if _fits(moment, day):
            yield day
        day += _DAY


def _fits(moment: Moment, day: date) -> bool:
    if day.weekday() not in moment.get("weekdays", range(7)):
        return False
    if nth := moment.get("nth"):
        return (day + 7 * _DAY).month != day.month if nth < 0 else (day.day + 6) // 7 == nth
    wanted = moment.get("day", day.day)
    return (day + _DAY).day == 1 if wanted < 0 else day.day == wanted


def _span(moment: Moment, today: date) -> tuple[date, date]:
    """The first and last day on which the moment may fall."""
    if "days" in moment:
        return (today + moment["days"] * _DAY,) * 2
    if "year" in moment or "years" in moment:
        year = moment.get("year", today.year + moment.get("years", 0))
        return date(year, 1, 1), date(year, 12, 31)
    if "weeks" in moment or "months" in moment:
        return _week_or_month(moment, today)
    if direction := moment.get("direction"):
        return (today + _DAY, today + 7 * _DAY) if direction > 0 else (today - 7 * _DAY, today - _DAY)
    if moment.keys().isdisjoint(("month", "day", "weekdays")):
        return today - _DAY, today + _DAY  # yesterday's 25時 may still be ahead
    if "month" not in moment:
        return today, today + 430 * _DAY  # the longest wait for a Friday the 13th
    is_leap_day = (moment["month"], moment.get("day")) == (2, 29)
    return today, today + (8 if is_leap_day else 1) * 372 * _DAY


def _week_or_month(moment: Moment, today: date) -> tuple[date, date]:
    if "weeks" in moment:
        same_day = today + 7 * moment["weeks"] * _DAY
        first = same_day - today.weekday() * _DAY
        last = first + 6 * _DAY
    else:
        first = _month_start(today, moment["months"])
        last = _month_start(first, 1) - _DAY
        same_day = first.replace(day=min(today.day, last.day))
    if moment.get("keeps_day") and moment.keys().isdisjoint(("day", "weekdays")):
        return same_day, same_day
    return first, last


def _month_start(day: date, months_later: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month + 1, 1)
