"""A web directory: a table, DMOZ's RDF dump, or Curlie's TSV dump."""

import html
import re
import tarfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from annai.corpora.files import read_blocks
from annai.corpora.logs.blocks import line_blocks
from annai.corpora.logs.tabular import URL_COLUMNS
from annai.corpora.tables import read_rows
from annai.errors import DataError

_DOMAIN_COLUMNS = ("domain", "host", "ドメイン")
_CATEGORY_COLUMNS = ("category", "categories", "path", "topic", "label", "カテゴリ", "カテゴリー", "分類")
_TITLE_COLUMNS = ("title", "name", "タイトル", "サイト名")
_TRUE = ("true", "1", "yes")
# The dumps are not always well-formed XML. Each page follows the Topic that lists it.
_RDF_PARTS = re.compile(
    r'<Topic r:id="([^"]*)"|<ExternalPage about="([^"]*)"|<d:Title>([^<]*)|<topic>([^<]*)|</ExternalPage>'
)
_CURLIE_FILE = re.compile(r"(.*)-([cs])\.tsv(\.gz)?")
_TAR_SIGNATURE = slice(257, 262), b"ustar"


class Listing(NamedTuple):
    category: str
    """Broadest first: `a/b/c`."""
    url: str
    title: str = ""
    subdomains: bool = False
    """Whether it stands for every host under its own."""


def read_directory(path: Path) -> Iterator[Listing]:
    """Curlie's dump is given as its archive, its folder, or one of its `-c.tsv` files."""
    if path.is_dir():
        return _curlie(path, _curlie_files(sorted(path.rglob("*.tsv*"))))
    if pair := _CURLIE_FILE.fullmatch(path.name):
        files = [path.with_name(f"{pair[1]}-{kind}.tsv{pair[3] or ''}") for kind in "sc"]
        if all(file.exists() for file in files):
            return _curlie(path, _curlie_files(files))
    head = next(read_blocks(path), b"") if path.is_file() else b""
    if head[_TAR_SIGNATURE[0]] == _TAR_SIGNATURE[1]:
        return _curlie(path, _archived_files(path))
    if re.match(rb"\W*(?:xml[^>]*>\s*<)?RDF\b", head):
        return _dmoz(path)
    return _table(path)


def _table(path: Path) -> Iterator[Listing]:
    for line, row in read_rows(path, URL_COLUMNS + _DOMAIN_COLUMNS):
        url_column, category_column, title_column = _columns(tuple(row))
        url, category = row.get(url_column), row.get(category_column)
        if not isinstance(url, str) or not url or not category:
            raise DataError(path, "the row needs a category, as a/b/c, and a url or a domain", line)
        subdomains = url_column in _DOMAIN_COLUMNS and str(row.get("exact")).lower() not in _TRUE
        title = str(row.get(title_column) or "")
        if isinstance(category, str):
            yield Listing(category, url, title, subdomains)
        else:
            yield from (Listing(each, url, title, subdomains) for each in _paths(category))


@lru_cache(maxsize=64)
def _columns(present: tuple[str, ...]) -> list[str]:
    spellings = URL_COLUMNS + _DOMAIN_COLUMNS, _CATEGORY_COLUMNS, _TITLE_COLUMNS
    return [next((name for name in names if name in present), names[0]) for names in spellings]


def _paths(category: Any) -> list[str]:
    """A JSON list is the levels of one category, and a list of lists is several categories."""
    if not isinstance(category, list):
        return [str(category)]
    if all(isinstance(each, list) for each in category):
        return [path for each in category for path in _paths(each)]
    return ["/".join(map(str, category))]


def _dmoz(path: Path) -> Iterator[Listing]:
    category = url = title = ""
    for block in line_blocks(path, read_blocks(path)):
        for tag in _RDF_PARTS.finditer(block.decode()):
            if tag[0].startswith("</"):
                yield Listing(html.unescape(category), html.unescape(url), html.unescape(title))
                title = ""
            category, url, title = tag[1] or tag[4] or category, tag[2] or url, tag[3] or title


def _curlie_files(paths: Iterable[Path]) -> Iterator[tuple[str, Iterator[bytes]]]:
    return ((path.name, read_blocks(path)) for path in paths)


def _archived_files(path: Path) -> Iterator[tuple[str, Iterator[bytes]]]:
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                if file := archive.extractfile(member):
                    yield member.name, iter([file.read()])
    except (tarfile.TarError, EOFError) as error:
        raise DataError(path, "is a damaged or incomplete archive; download it again") from error


def _curlie(path: Path, files: Iterator[tuple[str, Iterator[bytes]]]) -> Iterator[Listing]:
    """Content files hold URL, title, description and category id; structure files hold id and path."""
    categories: dict[str, str] = {}
    sites = []
    for name, pieces in files:
        if not (kind := _CURLIE_FILE.fullmatch(name)) or Path(name).name.startswith("."):
            continue
        for line, text in enumerate(b"".join(pieces).decode(errors="replace").split("\n"), 1):
            cells = text.strip().split("\t")
            if kind[2] == "s" and len(cells) > 1:
                categories[cells[0]] = cells[1]
            elif kind[2] == "c" and len(cells) > 2:
                sites.append((cells[-1], cells[0], cells[1]))
            elif text.strip():
                raise DataError(path, f"line {line} of {name} has too few cells; download the dump again")
    for number, url, title in sites:
        if number not in categories:
            raise DataError(path, f"has no category {number[:20]}; keep each -s.tsv file beside its -c.tsv")
        yield Listing(categories[number], url, title)
