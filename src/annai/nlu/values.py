"""The canonical value of an entity: a dictionary name, a synonym, a number, a date or a time."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from annai.corpora import Example
from annai.nlu.dictionary import Dictionary
from annai.nlu.durations import duration_seconds
from annai.nlu.english_numerals import english_number
from annai.nlu.normalize import key_of
from annai.nlu.numerals import SPOKEN, WRITTEN, value_of
from annai.nlu.patterns import CODES, MEASURES, find_patterns
from annai.nlu.preprocess import Token, Utterance
from annai.nlu.times import find_times, resolve

Value = str | int | float
Kind = Literal["time", "quantity", "digits"]
"""How an entity's values are normalised. `digits` is a quantity written as a string."""

BUILT_IN_KINDS: dict[str, Kind] = {
    "date": "time",
    "time": "time",
    **dict.fromkeys(sorted(MEASURES), "quantity"),
}

# These are compiled on first use, to keep start-up short.
# Block and route numbers. Other kanji numerals belong to names: 六本木, 一番町.
_NUMBERED = (
    rf"(?<![0-9]){WRITTEN}(?=丁目|番地|番(?![町丁])|号|[の-][0-9〇一二三四五六七八九十])"
    rf"|(?:(?<=丁目)|(?<=[0-9一二三四五六七八九十][の-])){WRITTEN}$"
)
# Only counters that can be left out with no loss: 2ヶ月 and 2年 must not both become 2.
_COUNTED = (
    rf"(?P<minus>-|まいなす)?(?P<numeral>{WRITTEN}|{SPOKEN}|(?:ひと|ふた)(?=り))"
    r"(?:名様?|人[前分]?|にん|めい|り|[枚本台匹杯冊件歳才泊席階番度点箱]|部屋)?"
)
_ENGLISH_MEASURE = r"(?P<amount>.+?) ?(?P<unit>kilomet(?:er|re)|met(?:er|re)|mile|percent|people|person)s?"
_ENGLISH_SIZES = {"kilometer": 1000, "kilometre": 1000, "mile": 1609.344}
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
_SPACE_BESIDE_JAPANESE = re.compile(r"\s+(?=[^\x00-\u024f])|(?<=[^\x00-\u024f])\s+|[\x00-\x1f\ud800-\udfff]")
ANY_DAY = datetime(2000, 1, 1)


@dataclass(frozen=True)
class Values:
    synonyms: Mapping[str, Mapping[str, str]]
    """Under an entity, or under "" for all of them: folded spellings with their values."""
    kinds: Mapping[str, Kind]

    @classmethod
    def learn(cls, examples: Iterable[Example], synonyms: Mapping[str, str], *, built_in: bool) -> "Values":
        """An entity is normalised as most of its examples can be, unless they give values of their own."""
        stated: dict[str, dict[str, str]] = defaultdict(dict)
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for example in examples:
            for span in example.spans:
                surface = example.text[span.start : span.end]
                seen[span.entity][key_of(surface)] += 1
                if span.value not in (None, surface):
                    stated[span.entity][key_of(surface)] = str(span.value)
        kinds = dict(BUILT_IN_KINDS) if built_in else {}
        for entity, keys in sorted(seen.items()):
            kind = _usual_kind(keys) or kinds.get(entity)
            if entity in stated:
                kind = (
                    "digits"
                    if kind == "quantity" and all(map(str.isdecimal, stated[entity].values()))
                    else None
                )
            kinds.pop(entity, None)
            if kind:
                kinds[entity] = kind
        return cls({**stated, "": {key_of(spelling): value for spelling, value in synonyms.items()}}, kinds)

    def of(
        self,
        entity: str,
        utterance: Utterance,
        start: int,
        end: int,
        dictionary: Dictionary,
        now: datetime | None,
    ) -> Value:
        """The value of `start:end` of the normalised text."""
        key = utterance.key[start:end]
        if stated := self.synonyms.get(entity, {}).get(key) or self.synonyms[""].get(key):
            return stated
        tokens = [token for token in utterance.tokens if start <= token.start and token.end <= end]
        is_whole = len(tokens) == 1 and tokens[0].end - tokens[0].start == len(key)
        senses = tokens[0].senses if is_whole else dictionary.senses(key)
        own = next((sense for sense in senses if sense.entity == entity), None)
        kind = self.kinds.get(entity)
        if kind and (own is None or own.value == "" or own.entity in MEASURES):
            value = _time(utterance.key, start, end, now) if kind == "time" else quantity(key)
            if value is not None:
                return str(value) if kind == "digits" else value
        # Seven digits may be an account number, which must not be respelled.
        sense = own or next((sense for sense in senses if sense.entity != "postal_code"), None)
        if sense and sense.value != "" and sense.entity not in MEASURES:
            return self.synonyms[""].get(key_of(str(sense.value)), sense.value)
        return _spelled(utterance, start, end, tokens)


def quantity(key: str) -> int | float | None:
    """The number that the folded text wholly is; in metres or seconds if it is a distance or a duration."""
    if _CODE.fullmatch(key):
        return None
    for start, end, sense in find_patterns(key):
        if end - start == len(key):
            return None if isinstance(sense.value, str) else sense.value
    if counted := re.fullmatch(_COUNTED, key):
        return value_of(counted["numeral"], -1 if counted["minus"] else 1) if counted["numeral"] else None
    if measure := re.fullmatch(_ENGLISH_MEASURE, key):
        amount = quantity(measure["amount"])
        return amount and round(amount * _ENGLISH_SIZES.get(measure["unit"], 1), 3)
    seconds = duration_seconds(key)
    return english_number(key) if seconds is None else seconds


def _usual_kind(keys: Counter[str]) -> Kind | None:
    times = sum(count for key, count in keys.items() if resolve(key, ANY_DAY))
    quantities = sum(count for key, count in keys.items() if quantity(key) is not None)
    if 2 * max(times, quantities) <= keys.total() or any(map(_CODE.fullmatch, keys)):
        return None
    return "time" if times > quantities else "quantity"


def _time(key: str, start: int, end: int, now: datetime | None) -> str | None:
    """The words around a span count too: 8時 is 20:00 after 今夜, and is tomorrow after 明日の."""
    now = now or datetime.now().astimezone()
    alone = resolve(key[start:end], now)
    for first, last, _ in find_times(key):
        if first <= start and end <= last and last - first > end - start:
            is_date = alone is not None and "T" not in alone
            return resolve(key[first : end if is_date else last], now) or alone
    return alone


def _spelled(utterance: Utterance, start: int, end: int, tokens: Iterable[Token]) -> str:
    text, starts, ends = utterance.text, utterance.normalized.starts, utterance.normalized.ends
    pieces, position = [], starts[start]
    for token in tokens:
        # Inside a compound only a reading is replaced: よこはまえき西口, but not the セブン of セブンパーク.
        if (
            token.senses
            and token.word.surface == token.word.reading
            and token.senses[0].entity not in MEASURES | CODES
            and token.senses[0].value
        ):
            pieces += [text[position : starts[token.start]], str(token.senses[0].value)]
            position = ends[token.end - 1]
    pieces.append(text[position : ends[end - 1]])
    spelled = _SPACE_BESIDE_JAPANESE.sub("", unicodedata.normalize("NFKC", "".join(pieces)))
    return re.sub(_NUMBERED, lambda numeral: str(value_of(numeral[0])), spelled)
