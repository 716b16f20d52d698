"""Times as logs and spreadsheets spell them."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from annai.errors import InputError

_DAY = 86_400
_EXCEL_EPOCH = datetime(1899, 12, 30)
_EXCEL_DAYS = range(20_000, 80_000)
_LATEST_SECONDS = 1e11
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
_ZONES = {"JST": 9 * 3600}
_ANY_DAY = datetime(2000, 1, 1)


def seconds_of(value: object) -> float | None:
    """Seconds since 1970, or None for an empty cell. A time with no zone is local."""
    text = "" if value is None else str(value).strip()
    if not text:
        return None
    try:
        if text[4:5] == "-":
            with suppress(ValueError):
                return datetime.fromisoformat(text).timestamp()
        text = unicodedata.normalize("NFKC", text)
        if _COMPACT.fullmatch(text):
            return parser.parse(text).timestamp()
        with suppress(ValueError):
            return _from_number(float(text))
        return _from_words(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise InputError(f"the time {text!r} cannot be read; write it as 2025-04-01 09:30:00") from None


def _from_number(number: float) -> float:
    """A spreadsheet's count of days, or Unix time in seconds or any finer unit."""
    if not math.isfinite(number):
        raise OverflowError
    if int(number) in _EXCEL_DAYS:
        seconds = number * _DAY + _EXCEL_EPOCH.replace(tzinfo=UTC).timestamp()
        return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None).timestamp()
    while number > _LATEST_SECONDS:
        number /= 1000
    return number


def _from_words(text: str) -> datetime:
    plain = _ERA_YEAR.sub(lambda era: str(_ERAS[era[1]] + int(era[2].replace("元", "1"))), text)
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain)
    if date := _YEAR_LAST.match(plain):
        first, second = int(date[1]), int(date[2])
        if first != second and max(first, second) <= 12:
            raise InputError(f"the time {text!r} has day and month either way round; put the year first")
    return parser.parse(plain, default=_ANY_DAY, tzinfos=_ZONES)
