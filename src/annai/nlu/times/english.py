"""Everyday English dates and times."""

from annai.nlu.durations import ENGLISH_AMOUNT, ENGLISH_DURATION, duration_seconds, english_amount
from annai.nlu.english_numerals import BELOW_HUNDRED, ONES, TEENS
from annai.nlu.times.clues import ENGLISH_CLUES, MONTHS, ORDINALS, WEEKDAYS
from annai.nlu.times.grammar import DIGIT_RULES, MERIDIEM, Grammar, Rule, clock, half_day, weak, words_rule
from annai.nlu.times.moments import WEEKEND, Moment

_WORDS: dict[str, Moment] = {
    "today": {"days": 0},
    "tomorrow|next day|the next day": {"days": 1},
    "day after tomorrow|the day after tomorrow": {"days": 2},
    "yesterday": {"days": -1},
    "day before yesterday|the day before yesterday": {"days": -2},
    "this morning": {"days": 0, "period": "morning"},
    "this afternoon": {"days": 0, "period": "day"},
    "this evening": {"days": 0, "period": "evening"},
    "tonight": {"days": 0, "period": "night"},
    "last night": {"days": -1, "period": "night"},
    "this week": {"weeks": 0},
    "next week": {"weeks": 1},
    "week after next|the week after next": {"weeks": 2},
    "last week": {"weeks": -1},
    "weekend|the weekend|this weekend": {"weekdays": WEEKEND},
    "next weekend": {"weeks": 1, "weekdays": WEEKEND},
    "last weekend": {"weeks": -1, "weekdays": WEEKEND},
    "this month": {"months": 0},
    "next month": {"months": 1},
    "last month": {"months": -1},
    "end of the month|the end of the month": {"day": -1},
    "this year": {"years": 0},
    "next year": {"years": 1},
    "last year": {"years": -1},
    "noon|midday|twelve noon|12 noon": {"hour": 12, "is_24_hour": True},
    "midnight|twelve midnight|12 midnight": {"hour": 24},
    "morning|in the morning": {"period": "morning", "is_weak": True},
    "afternoon|in the afternoon": {"period": "day", "is_weak": True},
    "evening|in the evening": {"period": "evening", "is_weak": True},
    "night": {"period": "night", "is_weak": True},
}
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_ORDINAL_NUMBERS = {word: number for number, word in enumerate(ORDINALS, 1)} | {"thirtieth": 30}

_MONTH = rf"({'|'.join(MONTHS)}|sept|{'|'.join(_MONTH_NUMBERS)})\b"
_WEEKDAY = rf"({'|'.join(WEEKDAYS)})(?:'?s)?\b"
_ORDINAL = rf"(?:[0-9]{{1,2}}(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?(?:{'|'.join(_ORDINAL_NUMBERS)}))\b"
_SMALL = rf"(?:[0-9]{{1,2}}(?![0-9]|[:.,][0-9]{{2}}(?![0-9]))|{BELOW_HUNDRED})"
_YEAR = (
    rf"(?:(?:19|20)[0-9]{{2}}\b|two thousand(?:(?: and)? {BELOW_HUNDRED})?"
    rf"|(?:nineteen|twenty) (?!{ONES}\b){BELOW_HUNDRED})"
)
_AND_YEAR = rf"(?:[ ,]({_YEAR}))?"
_CARDINAL_DAY = rf"(?!{_YEAR}(?! {_YEAR})|{_SMALL} ?[ap]\.?m\b){_SMALL}"
_HOUR = rf"([0-9]{{1,2}}(?![0-9:/])|(?:ten|eleven|twelve|{ONES})\b)"
_MINUTE = rf"((?:oh|o) {ONES}|{TEENS}|(?:twenty|thirty|forty|fifty)(?:[ -]{ONES})?|[0-5][0-9])"
_AND_MINUTE = rf"(?: hundred(?: and)?)?(?:[ .-]{_MINUTE}(?![0-9]|[a-z]{{3}}|th))?"
_OCLOCK = r" ?o[' ’]?clock\b"
# A bare number names a time or a day only where no noun follows: not in "at five percent".
_NO_NOUN = (
    r"(?=\Z|[?!;]|[.,](?![0-9])| (?:on|in|at|to|for|and|or|with|is|so|please|sharp|every|this|next"
    rf"|today|tomorrow|tonight|{'|'.join(WEEKDAYS)})\b)"
)
_BEFORE_A_PERIOD = r"(?= (?:tonight|at night|(?:in the|this|tomorrow) (?:morning|afternoon|evening|night))\b)"
_AWAY = r" (from now|from today|later|ago)\b"
_DAYS = rf"({ENGLISH_AMOUNT}) (day|week|month|year)s?\b(?! and)"


def _whole(words: str) -> int:
    return int(english_amount(words.removeprefix("oh ").removeprefix("o ")))


def _day_number(words: str) -> int:
    if words[0].isdigit():
        return int(words.rstrip("stndrh"))
    *tens, last = words.replace("-", " ").split()
    return sum(map(_whole, tens)) + (_ORDINAL_NUMBERS.get(last) or _whole(last))


def _year(words: str | None) -> Moment:
    if words is None:
        return Moment()
    century, _, rest = words.partition(" ")
    is_paired = century in ("nineteen", "twenty")
    return Moment(year=100 * _whole(century) + _whole(rest) if is_paired else _whole(words))


def _date(month: str, day: str | None, year: str | None) -> Moment | None:
    moment = Moment(month=_MONTH_NUMBERS[month[:3]]) | _year(year)
    if day is None:
        return moment
    return moment | Moment(day=number) if 1 <= (number := _day_number(day)) <= 31 else None


def _month(preposition: str | None, month: str, year: str | None) -> Moment | None:
    """May, march and jan are other words too."""
    moment = _date(month, None, year)
    is_plain = month in MONTHS and (preposition is not None or month not in ("may", "march"))
    return moment if is_plain or year else weak(moment)


def _day(preposition: str | None, ordinal: str) -> Moment | None:
    """Low ordinals mostly pick from a list."""
    moment = Moment(day=day) if 1 <= (day := _day_number(ordinal)) <= 31 else None
    return moment if day > 10 or preposition is not None else weak(moment)


def _weekday(which: str | None, name: str) -> Moment:
    moment = Moment(weekdays=(WEEKDAYS.index(name),))
    if which in ("next", "last"):
        moment["direction"] = 1 if which == "next" else -1
    return moment


def _nth_weekday(nth: str, name: str) -> Moment:
    return _weekday(None, name) | Moment(nth=-1 if nth == "last" else _ORDINAL_NUMBERS[nth])


def _clock(hour: str, minute: str | None, meridiem: str | None = None) -> Moment | None:
    moment = clock(_whole(hour), _whole(minute or "0"))
    return moment | half_day(meridiem) if moment and moment["hour"] <= 24 else None


def _near_hour(minutes: str, side: str, hour: str, meridiem: str | None) -> Moment | None:
    minute = {"half": 30, "quarter": 15}.get(minutes) or _whole(minutes)
    moment = clock(_whole(hour), minute, is_before=side == "to")
    return moment and moment | half_day(meridiem)


def _days_away(count: str, unit: str, away: str = "later") -> Moment | None:
    distance = english_amount(count) * (-1 if away == "ago" else 1)
    if not isinstance(distance, int):
        return None
    if unit == "day":
        return Moment(days=distance)
    if unit == "week":
        return Moment(weeks=distance, keeps_day=True)
    return Moment(months=distance * (12 if unit == "year" else 1), keeps_day=True)


def _seconds_away(duration: str, away: str = "later") -> Moment | None:
    seconds = duration_seconds(duration)
    return None if seconds is None else Moment(seconds=-seconds if away == "ago" else seconds)


_RULES = [
    Rule(
        rf"(?:the )?(first|second|third|fourth|fifth|last) {_WEEKDAY}(?= of | in )(?: of the month)?",
        _nth_weekday,
    ),
    Rule(rf"(?:(this coming|this|coming|next|last) )?{_WEEKDAY}", _weekday),
    words_rule(_WORDS, after=r"(?:'?s)?\b"),
    Rule(rf"(?:in|after) {_DAYS}(?: from now| time)?", _days_away),
    Rule(rf"(?:in|after) ({ENGLISH_DURATION})(?: from now| time)?", _seconds_away),
    Rule(
        rf"{_MONTH}[ .]?(?:the )?({_ORDINAL}|{_CARDINAL_DAY}){_AND_YEAR}",
        _date,
    ),
    Rule(rf"((?<=\bin )|(?<=\bof )|(?<=\bfor ))?{_MONTH}{_AND_YEAR}", _month),
    Rule(
        rf"(?:the )?({_ORDINAL}|{_SMALL})(?: of)? {_MONTH}(?!(?<=may) (?:be|not|have)\b){_AND_YEAR}",
        lambda day, month, year: _date(month, day, year),
    ),
    Rule(
        rf"((?<=\bon ))?(?:the )?({_ORDINAL})(?: day)?(?:{_NO_NOUN}|(?= of (?:this|next|last) month))", _day
    ),
    Rule(
        rf"(?:a (?=quarter))?(half|quarter|{_SMALL})(?: minutes?)? "
        rf"(past|(?<=minutes )to|(?<=quarter )to) {_HOUR}(?:{MERIDIEM})?",
        _near_hour,
    ),
    Rule(rf"at (five|ten|twenty|twenty[ -]five) (to) {_HOUR}(?:{MERIDIEM})?", _near_hour),
    Rule(
        rf"(?<![0-9]\.){_HOUR}{_AND_MINUTE}(?:(?:{_OCLOCK})?{MERIDIEM}|{_OCLOCK}|{_BEFORE_A_PERIOD})", _clock
    ),
    Rule(rf"at {_HOUR}(?! hundred){_AND_MINUTE}{_NO_NOUN}", _clock),
    Rule(rf"\A(?![0-9]){_HOUR} {_MINUTE}\Z", _clock),
    Rule(_DAYS + _AWAY, _days_away),
    Rule(f"({ENGLISH_DURATION}){_AWAY}", _seconds_away),
    *DIGIT_RULES,
]
# Trying the rules only where one of them can start is several times faster.
_LEADING_WORDS = (
    "the this next last coming end in after a an half zero one two three four five six seven eight nine"
)
_OPENINGS = sorted(
    {word[:4] if word[3:] else rf"{word}\b" for word in (*ENGLISH_CLUES, *_LEADING_WORDS.split())}
)
_START = f"(?<![a-z0-9])(?=[0-9]|{'|'.join(_OPENINGS)})"

GRAMMAR = Grammar(_RULES, start=_START, joiner="[ ,]?(?:(?:at|on|of|in) )?", largest_first=False)
