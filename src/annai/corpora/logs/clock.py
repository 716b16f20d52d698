"""A column of times. The spellings that come by the million are read at once, the rest by `time_of`."""

from contextlib import suppress
from datetime import datetime, timedelta, tzinfo

import polars as pl

from annai.corpora.times import time_of, zone_named
from annai.errors import InputError

# Each is followed by any fraction of a second, and any zone.
_FORMS = {"%Y-%m-%dT%H:%M:%S": 19, "%Y-%m-%d %H:%M:%S": 19, "%Y/%m/%d %H:%M:%S": 19, "%d/%b/%Y:%H:%M:%S": 20}
_UNIX_SECONDS = 1e8, 1e10
_QUARTER_HOUR_MS = 900_000
_SAMPLED = 8
_EPOCH = datetime(1970, 1, 1)


def milliseconds(texts: pl.Series, zone: tzinfo) -> pl.Series:
    """Since 1970, or null where the time cannot be read. A time with no zone is read in `zone`."""
    sample = texts.gather_every(len(texts) // _SAMPLED + 1).drop_nulls().to_list()
    read = {form: sum(_is_in_form(text, form) for text in sample) for form in _FORMS}
    form = max(read, key=read.__getitem__)
    times = _in_form(texts, form, zone) if read[form] else _from_numbers(texts)
    left = (times.is_null() & texts.is_not_null()).arg_true()
    if len(left):
        times = times.scatter(left, _one_by_one(texts.gather(left), zone))
    return times


def _is_in_form(text: str, form: str) -> bool:
    with suppress(ValueError):
        return datetime.strptime(text[: _FORMS[form]], form).strftime(form) == text[: _FORMS[form]]
    return False


def _from_numbers(texts: pl.Series) -> pl.Series:
    numbers = texts.cast(pl.Float64, strict=False)
    # Seconds, milliseconds or microseconds. A rounded 1.7E+09 is left for `time_of` to refuse.
    is_whole = ~texts.str.contains("+", literal=True)
    scaled = (
        pl.when(is_whole & (numbers / unit).is_between(*_UNIX_SECONDS)).then(numbers / unit * 1000)
        for unit in (1, 1e3, 1e6)
    )
    is_compact = texts.str.len_bytes() == len("202504010930")
    return (
        pl.select(pl.when(~is_compact | (numbers < 1e10)).then(pl.coalesce(scaled).round()))
        .to_series()
        .cast(pl.Int64)
    )


def _in_form(texts: pl.Series, form: str, zone: tzinfo) -> pl.Series:
    width = _FORMS[form]
    wall = (
        texts.str.head(width).str.to_datetime(form, time_unit="ms", strict=False, cache=False).to_physical()
    )
    is_sure = wall.is_between(0, int(_UNIX_SECONDS[1] * 1000)) & (texts.str.len_bytes() >= width)
    if not is_sure.all():
        wall = wall.set(~is_sure.fill_null(False), None)
    zones = texts.str.slice(width)
    if zones.str.starts_with(".").any():
        tails, zones = zones, zones.str.strip_chars_start(".0123456789")
        fractions = tails.str.strip_suffix(zones).cast(pl.Float64, strict=False)
        wall += (fractions.fill_null(0) * 1000).round().cast(pl.Int64, strict=False)
    names = zones.filter(wall.is_not_null())
    times = pl.repeat(None, len(texts), dtype=pl.Int64, eager=True)
    for name in names[:1] if (names == (names.first() or "")).all() else names.unique():
        with suppress(InputError):
            own = zone if not name else zone_named("UTC" if name == "Z" else name)
            times = (wall - _offsets(wall, own)).zip_with((zones == name).fill_null(False), times)
    return times


def _offsets(wall: pl.Series, zone: tzinfo) -> pl.Series | int:
    millisecond = timedelta(milliseconds=1)
    if (fixed := zone.utcoffset(None)) is not None:
        return fixed // millisecond
    quarters = wall // _QUARTER_HOUR_MS
    offsets = {
        quarter: (zone.utcoffset(_EPOCH + quarter * _QUARTER_HOUR_MS * millisecond) or timedelta())
        // millisecond
        for quarter in quarters.drop_nulls().unique()
    }
    return quarters.replace_strict(offsets, default=None, return_dtype=pl.Int64)


def _one_by_one(texts: pl.Series, zone: tzinfo) -> pl.Series:
    times = {}
    for text in texts.unique():
        with suppress(InputError):
            times[text] = round(time_of(text.strip(), zone).timestamp() * 1000)
    return pl.Series([times.get(text) for text in texts], dtype=pl.Int64)
