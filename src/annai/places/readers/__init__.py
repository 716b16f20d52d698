"""Files of places, told apart by what they hold."""

import re
from pathlib import Path

from annai.corpora.files import plain_name, read_blocks
from annai.places.readers.geojson import read_geojson
from annai.places.readers.tables import read_table
from annai.places.readers.towns import read_town_archive
from annai.places.records import Source

_OSM = re.compile(rb"^.{4,16}OSMHeader|^\W*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*<osm\b", re.DOTALL)
_GEOJSON = re.compile(rb'"type"\s*:\s*"Feature(?:Collection)?"')
_TAR_MARK = slice(257, 262)


def read_source(path: Path) -> Source:
    if path.is_dir():
        return read_town_archive(path)
    head = next(read_blocks(path), b"")
    if _OSM.match(head) or path.name.lower().endswith((".pbf", ".osm.bz2")):
        from annai.places.readers.osm import read_osm

        return read_osm(path)
    if head[_TAR_MARK] == b"ustar":
        return read_town_archive(path)
    if plain_name(path).suffix == ".geojson" or _GEOJSON.search(head):
        return read_geojson(path)
    return read_table(path)
