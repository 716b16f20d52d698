"""The trend model: how much more each word is said than it used to be."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from statistics import median
from typing import NamedTuple

from annai.corpora.files import read_text
from annai.errors import DataError
from annai.nlu.normalize import normalize_prose
from annai.storage import write_json_lines

FILE = "trends.json"
FORMAT_VERSION = 1
_SMOOTHING = 3


class Trends(NamedTuple):
    ratios: dict[str, float]
    """Above one, and largest first. Any other word's ratio is one."""
    day: date
    """The first day of the period that they are from."""
    days: int
    """The length of that period."""
    grave: tuple[str, ...] = ()
    """The words that have risen together with words of disaster, death or crime."""

    def save(self, folder: Path) -> None:
        fields = {
            "format": FORMAT_VERSION,
            "day": str(self.day),
            "days": self.days,
            "grave": self.grave,
            "ratios": self.ratios,
        }
        write_json_lines(folder / FILE, [fields])

    @classmethod
    def load(cls, folder: Path) -> "Trends":
        path = folder / FILE
        if not path.is_file():
            raise DataError(folder, f"has no {FILE}; name the --out folder of annai topics stream or watch")
        try:
            saved = json.loads(read_text(path))
            if saved["format"] != FORMAT_VERSION:
                raise DataError(
                    path,
                    f"has format {saved['format']}, and this annai reads {FORMAT_VERSION}; upgrade annai",
                )
            ratios = {word: max(float(ratio), 1) for word, ratio in saved["ratios"].items()}
            return cls(ratios, date.fromisoformat(saved["day"]), int(saved["days"]), tuple(saved["grave"]))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DataError(path, f"is damaged ({error}); run the command that wrote it again") from error


def trends_of(counts: Mapping[str, tuple[float, float]], day: date, days: int) -> Trends:
    """From each word's count, and the count that its usual share of the volume would have given."""
    ratios = {
        word: round((count + _SMOOTHING) / (usual + _SMOOTHING), 2) for word, (count, usual) in counts.items()
    }
    ranked = sorted(ratios.items(), key=lambda pair: (-pair[1], pair[0]))
    return Trends({word: ratio for word, ratio in ranked if ratio > 1}, day, days)


def trends_of_days(counts: Mapping[str, Sequence[tuple[datetime, int]]]) -> Trends:
    """From daily counts, of which the first and the last are of part of a day."""
    whole = {normalize_prose(word): sorted(days)[1:-1] for word, days in counts.items()}
    pairs = {
        word: (days[-1][1], median(count for _, count in days[:-1]))
        for word, days in whole.items()
        if len(days) > 1
    }
    return trends_of(
        pairs, max((days[-1][0].date() for days in whole.values() if days), default=date.today()), 1
    )
