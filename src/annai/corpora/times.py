"""Times as people, programs and spreadsheets spell them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from annai.errors import InputError

_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_EXCEL_DAYS = range(20_000, 80_000)
_EARLIEST_SECONDS = 1e8
_LATEST_SECONDS = 1e11
_YEARS = range(1800, 3000)
_ERAS = {"令和": 2018, "平成": 1988, "R": 2018, "H": 1988}
_ERA_YEAR = re.compile(r"^(令和|平成|R|H) ?(元|\d\d?)(?=[年./])")
_COMPACT = re.compile(r"(?:19|20)\d{6}(?:\d{4}|\d{6})?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d{2,4}")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\([月火水木金土日]\)|[月火水木金土日]曜日?", " "),
        (r"^(\d\d?)\.(\d\d?)\.(\d{4})", r"\3/\2/\1"),  # with dots, the day always comes first
        (r"(\d+) ?[年.] ?(\d+) ?[月.] ?(\d+) ?日?", r"\1/\2/\3 "),
        (r"(\d+)時(\d+)分(\d+)秒", r"\1:\2:\3"),
        (r"(\d+)時(\d+)分", r"\1:\2"),
        (r"(\d+)時", r"\1:00"),
        (r"午前 ?([\d:]+)", r"\1 AM"),
        (r"午後 ?([\d:]+)", r"\1 PM"),
    ]
]
_COMMON_ZONES = {"UTC": UTC, "JST": timezone(timedelta(hours=9))}
_ANY_DAY = datetime(2000, 1, 1)
_ANOTHER_DAY = datetime(2004, 3, 3)

# The spellings that come by the million, and for which dateutil is too slow.
_NUMBER = re.compile(r"\d+(?:\.\d*)?")
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?: ?\([月火水木金土日]\))?"
    r"(?: *(?<!\d)([0-2]?\d)[:時]([0-5]?\d)(?:[:分]([0-5]?\d)(\.\d+)?秒?|分)?(?: (UTC|JST))?)?"
)
_MAIL_OR_TWITTER = re.compile(
    r"\w{3}, \d\d? \w{3} \d{4} [\d:]{5,8} (?:[-+]\d{4}|GMT|[ECMP][SD]T)"
    r"|\w{3} \w{3} \d\d [\d:]{8} [-+]\d{4} \d{4}"
)

ROUNDED_NUMBER = re.compile(r"[\d.]+[eE]\+\d+")
_SHORT_YEAR_EITHER_END = re.compile(r"\d\d[-/.年](?:0?\d|1[0-2])[-/.月](?:[0-2]?\d|3[01])(?!\d)")
# dateutil takes GMT+9 to be west of Greenwich, and JavaScript appends the zone's name in brackets.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([-+][\d:]+)(?: \(.*\))?")
_OFFSET = re.compile(r"(?:GMT|UTC)?([-+])([01]?\d)(?::?([0-5]\d))?")


def zone_named(name: str) -> tzinfo:
    """A zone from its IANA name, from JST, or from an offset such as +09:00."""
    spelled = name.strip().upper()
    if spelled in _COMMON_ZONES:
        return _COMMON_ZONES[spelled]
    if offset := _OFFSET.fullmatch(spelled):
        sign, hours, minutes = offset.groups("0")
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    try:
        return ZoneInfo(name.strip())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"there is no time zone called {name!r}; give a name such as Asia/Tokyo or UTC, or +09:00"
        ) from None


def time_of(text: str, zone: tzinfo) -> datetime:
    """An aware time from a text that names its day. Where the text gives no zone, it is read in `zone`."""
    try:
        time = _iso_time(text) or _dated_time(unicodedata.normalize("NFKC", text).strip())
    except (ValueError, ArithmeticError):
        raise unreadable_time(text) from None
    if time.year not in _YEARS:
        raise unreadable_time(text)
    return time if time.tzinfo else datetime.combine(time, time.time(), zone)


def loose_time(text: str) -> datetime:
    """A time that may lack its day or its zone. Any number counts from 1970."""
    if time := _iso_time(text):
        return time
    text = unicodedata.normalize("NFKC", text)
    if _COMPACT.fullmatch(text):
        return parser.parse(text)
    with suppress(ValueError):
        return _from_number(float(text))
    return parser.parse(
        _plain_words(_NAMED_OFFSET.sub(r" \1", text)), default=_ANY_DAY, tzinfos=_COMMON_ZONES
    )


def unreadable_time(text: str) -> InputError:
    return InputError(f"the time {text!r} cannot be read; write it as 2025-04-01 09:30:00")


def _iso_time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if text[4:5] == "-" else None
    except ValueError:
        return None


def _dated_time(text: str) -> datetime:
    if parts := _YEAR_FIRST.fullmatch(text):
        year, month, day, hour, minute, second, fraction, _ = parts.groups("0")
        midnight = datetime(int(year), int(month), int(day), 0, 0, 0, 0, _COMMON_ZONES.get(parts[8]))
        # Japanese timetables run on past midnight: 25:30.
        return midnight + timedelta(0, int(hour) * 3600 + int(minute) * 60 + int(second) + float(fraction))
    if _NUMBER.fullmatch(text) and not _COMPACT.fullmatch(text):
        number = float(text)
        if number < _EARLIEST_SECONDS and int(number) not in _EXCEL_DAYS:
            raise unreadable_time(text)
        return _from_number(number)
    if _MAIL_OR_TWITTER.fullmatch(text):
        return parsedate_to_datetime(text.replace("-0000", "+0000"))
    return _dated_words(text)


@lru_cache(maxsize=4096)
def _dated_words(text: str) -> datetime:
    if ROUNDED_NUMBER.fullmatch(text):
        raise InputError(f"the time {text!r} has lost digits; export the column as text or as dates")
    if _SHORT_YEAR_EITHER_END.match(text):
        raise InputError(f"the time {text!r} could start or end with its year; write the year in full, first")
    plain = _plain_words(_NAMED_OFFSET.sub(r" \1", text))
    time = parser.parse(plain, default=_ANY_DAY, tzinfos=_known_offset)
    if time != parser.parse(plain, default=_ANOTHER_DAY, tzinfos=_known_offset):
        raise InputError(f"the time {text!r} lacks a year, month or day; write it as 2025-04-01 09:30:00")
    return time


def _known_offset(name: str | None, offset: int | None) -> timezone | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in _COMMON_ZONES:
        raise InputError(f"the time zone {name!r} is not clear; write it as an offset, such as +09:00")
    return _COMMON_ZONES[name] if name else None


def _from_number(number: float) -> datetime:
    """A spreadsheet's count of days, or Unix time in seconds or any finer unit."""
    if int(number) in _EXCEL_DAYS:
        return _EXCEL_EPOCH + timedelta(0, round(number * 86_400, 3))
    while number > _LATEST_SECONDS:
        number /= 1000
    return _UNIX_EPOCH + timedelta(0, number)


def _plain_words(text: str) -> str:
    plain = _ERA_YEAR.sub(lambda era: str(_ERAS[era[1]] + int(era[2].replace("元", "1"))), text)
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain)
    if date := _YEAR_LAST.match(plain):
        first, second = int(date[1]), int(date[2])
        if first != second and max(first, second) <= 12:
            raise InputError(f"the time {text!r} has day and month either way round; put the year first")
    return plain
