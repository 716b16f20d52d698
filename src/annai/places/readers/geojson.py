"""GeoJSON: a collection of features, or one feature a line."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import ijson

from annai.corpora.files import decode, plain_name, read_blocks
from annai.corpora.json_rows import json_rows
from annai.errors import DataError, InputError
from annai.places.geometry import Point
from annai.places.kinds import kind_called, kinds_of_tags
from annai.places.readers.cells import checked_point, record_of, text_of
from annai.places.records import Rank, Record, Source

_COLLECTION = re.compile(r'"FeatureCollection"|"features"\s*:')


def read_geojson(path: Path) -> Source:
    source = Source()
    source.items = _records(path, source)
    return source


def _records(path: Path, source: Source) -> Iterator[Record]:
    # The file's name may be the kind, or end with it: convenience, or tokyo-convenience.
    stem = plain_name(path).stem
    by_name = list(filter(None, map(kind_called, [stem, *reversed(re.split("[-_. ]", stem))])))[:1]
    number = 0
    try:
        for number, feature in enumerate(_features(path), 1):  # noqa: B007 - names the feature of a fault
            properties = {name.lower(): value for name, value in (feature.get("properties") or {}).items()}
            kinds = kinds_of_tags(lambda key, tags=properties: text_of(tags, (key,)))  # type: ignore[misc]
            point = _middle((feature.get("geometry") or {}).get("coordinates"))
            record = point and record_of(properties, point, kinds or by_name)
            if record and any(map(kind_called, record.kinds)):
                record = record._replace(site=record.site._replace(rank=Rank.SHOP))
            if record and (record.site.name or record.kinds):
                yield record
            else:
                source.skipped += 1
    except InputError as error:
        raise DataError(path, f"feature {number}: {error}") from error
    except (ijson.JSONError, AttributeError, TypeError, ValueError, IndexError) as error:
        cause = str(error).partition("\n")[0]
        raise DataError(
            path, f"is not valid GeoJSON near feature {number + 1} ({cause}); export it again"
        ) from error


def _features(path: Path) -> Iterator[Any]:
    rest = decode(path, read_blocks(path))
    pieces = chain([start := next(rest, "")], rest)
    if not _COLLECTION.search(start):
        return (row for _, row in json_rows(path, (piece.replace("\x1e", "") for piece in pieces)))
    features: Iterator[Any] = ijson.items(
        ijson.from_iter(piece.encode() for piece in pieces if piece), "features.item", use_float=True
    )
    return features


def _middle(coordinates: Any) -> Point | None:
    """Of a shape's first line or outer ring."""
    points = [coordinates] if coordinates else []
    while points and points[0] and isinstance(points[0][0], list):
        points = points[0]
    if not (points and points[0]):
        return None
    points = points[1:] if len(points) > 1 and points[0] == points[-1] else points
    return checked_point(*(fmean(float(point[axis]) for point in points) for axis in (1, 0)))
