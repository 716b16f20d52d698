"""The posts in an archive that X exports: the zip, its unpacked folder, or one tweets.js."""

import html
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from annai.corpora.files import BLOCK_BYTES, check_expansion, decode, read_blocks
from annai.corpora.json_rows import json_rows
from annai.corpora.tables import ZIP_SIGNATURE, Rows
from annai.errors import DataError

ID_PREFIX = "x:"
_PART = re.compile(r"(?:.*/)?tweets?(?:-part(\d+))?\.js")
_ASSIGNMENT = re.compile(r"\A\ufeff?window\.YTD\.\w+\.part\d+ *=")


def is_archive(path: Path, head: bytes) -> bool:
    """Going by the path, and the first bytes of a file."""
    if head.startswith(ZIP_SIGNATURE):
        return path.suffix.lower() == ".zip"
    return path.is_dir() or bool(_ASSIGNMENT.match(head[:100].decode(errors="replace")))


def own_text(text: str) -> str:
    """A post's text without X's HTML escapes. A repost has none."""
    return "" if text.startswith("RT @") else html.unescape(text)


def archive_parts(path: Path) -> Iterator[tuple[Path, Rows]]:
    """Each file of posts, with its rows of `time`, `text` and `id`."""
    if path.is_dir():
        files = chain(path.glob("*.js"), path.glob("data/*.js"), path.glob("*/data/*.js"))
        for name in _part_names(path, (file.relative_to(path).as_posix() for file in files)):
            yield path / name, _rows(path / name, read_blocks(path / name))
    elif path.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile as error:
            raise _damaged(path, error) from error
        with archive:
            for name in _part_names(path, archive.namelist()):
                yield path / name, _rows(path / name, _unpacked(path, archive, name))
    else:
        yield path, _rows(path, read_blocks(path))


def _part_names(path: Path, names: Iterable[str]) -> list[str]:
    parts = sorted((int(part[1] or 0), part[0]) for part in map(_PART.fullmatch, names) if part)
    if not parts:
        raise DataError(path, "is not an X archive, as it holds no data/tweets.js; name the files of posts")
    return [name for _, name in parts]


def _unpacked(path: Path, archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    member = archive.getinfo(name)
    check_expansion(path, member.compress_size, member.file_size)
    try:
        with archive.open(name) as file:
            yield from iter(lambda: file.read(BLOCK_BYTES), b"")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise _damaged(path, error) from error


def _rows(path: Path, blocks: Iterator[bytes]) -> Rows:
    pieces = decode(path, blocks)
    start = _ASSIGNMENT.sub("", next(pieces, ""))
    for line, row in json_rows(path, chain([start], pieces)):
        tweet = row.get("tweet", row)
        if not (isinstance(tweet, dict) and isinstance(text := tweet.get("full_text"), str)):
            raise DataError(path, "holds something other than posts; name the archive's tweets.js", line)
        number = tweet.get("id_str")
        identity = f"{ID_PREFIX}{number}" if number else ""
        yield line, {"time": tweet.get("created_at"), "text": own_text(text), "id": identity}


def _damaged(path: Path, error: Exception) -> DataError:
    return DataError(path, f"is not a readable zip file ({error}); download it again, or unpack it")
