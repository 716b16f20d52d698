"""Building Valhalla's road graph from the imported extracts."""

import importlib.util
import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from annai.errors import DataError

EXTRACT_SUFFIX = ".osm.pbf"
FOLDER_PREFIX = "graph-"


def can_build() -> bool:
    return importlib.util.find_spec("valhalla") is not None


def keep_extract(path: Path, copy: Path) -> None:
    """The graph is built from all extracts at once, so each is kept, as PBF."""
    import osmium

    from annai.places.readers.osm import osm_file

    draft = copy.with_name(f"draft{EXTRACT_SUFFIX}")
    with path.open("rb") as file:
        is_pbf = b"OSMHeader" in file.read(32)
    if is_pbf:
        shutil.copyfile(path, draft)
    else:
        with osmium.SimpleWriter(draft, overwrite=True) as writer, osmium.io.Reader(osm_file(path)) as reader:
            osmium.apply(reader, writer)
    draft.replace(copy)


def build(extracts: Sequence[Path], parent: Path) -> Path:
    import valhalla

    folder = Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX, dir=parent))
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        settings = Path(scratch, "valhalla.json")
        settings.write_text(json.dumps(config(folder)), "utf-8")
        extract = (
            extracts[0] if len(extracts) == 1 else _merged(extracts, Path(scratch, f"all{EXTRACT_SUFFIX}"))
        )
        program = valhalla.PYVALHALLA_DIR / "bin" / "valhalla_build_tiles"
        done = subprocess.run([program, "-c", settings, extract], capture_output=True, cwd=scratch)
    if done.returncode:
        cause = (done.stderr or done.stdout).decode(errors="replace").strip()[
            -300:
        ] or f"status {done.returncode}"
        raise DataError(
            extracts[-1], f"Valhalla could not build its roads ({cause}); import with --no-routing"
        )
    return folder


def config(folder: Path) -> dict[str, Any]:
    import valhalla

    settings: dict[str, Any] = json.loads(json.dumps(valhalla.get_config(tile_extract="", tile_dir=folder)))
    graph = settings["mjolnir"]
    for unused in ("traffic_extract", "admin", "landmarks", "timezone", "transit_dir", "transit_feeds_dir"):
        graph.pop(unused, None)
    graph |= {"include_bicycle": False, "include_pedestrian": False, "max_cache_size": 100_000_000}
    return settings


def _merged(extracts: Sequence[Path], target: Path) -> Path:
    """Valhalla wants one sorted file. Where extracts overlap, the later one counts."""
    import osmium

    with osmium.SimpleWriter(target) as writer:
        for copies in osmium.zip_processors(*map(osmium.FileProcessor, extracts)):
            writer.add(next(each for each in reversed(copies) if each is not None))
    return target
