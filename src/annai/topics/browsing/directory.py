"""A directory as pages under a tree of categories, and the abstraction of a session's pages."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from annai.corpora.directories import Listing
from annai.errors import InputError
from annai.topics.browsing.index import build_index
from annai.topics.lda.compiling import Array, compiled

_SCHEMA = {"category": pl.String, "url": pl.String, "title": pl.String, "subdomains": pl.Boolean}
_BATCH = 5000
_CREDENTIALS = r"^((?:[A-Za-z][A-Za-z0-9+.-]*://)?)[^/?#]*@"
_AFTER_PATH = r"(?s)[?#;].*"
_FOLDER_PAGE = r"/(?:index|default)\.(?:s?html?|php|aspx?)$"
_HOST = r"^(?:[^/]*://)?(?:www\.)?([^/:]*)"


class Hierarchy(NamedTuple):
    nodes: sparse.csr_matrix
    """Pages × the nodes of a tree that they are filed under."""
    parents: Array
    """Of each node; -1 at the top."""

    def abstracted(self, sessions: sparse.csr_matrix) -> sparse.csr_matrix:
        """Sessions × pages, less each page whose every node descends from a node of the same session."""
        kept = sessions.copy()
        nodes = self.nodes.indptr, self.nodes.indices, self.parents
        kept.data[_is_covered(sessions.indptr, sessions.indices, *nodes)] = 0
        kept.eliminate_zeros()
        return kept

    def of_pages(self, pages: Array) -> "Hierarchy":
        return Hierarchy(self.nodes[pages], self.parents)


class Directory:
    """A page is a listed URL, in all its spellings and with all its categories."""

    def __init__(self, listings: Iterable[Listing], site: str | None = None) -> None:
        """`site` is the host of a server log's paths. By default it is the directory's, if that has one."""
        rows = _usable(_table(listings))
        if site is None:
            site = rows["url"].head(1).str.extract(_HOST)[0]
            is_only_site = rows["url"].str.contains(site, literal=True).all()
            site = site if is_only_site else ""
        prefixes = rows["url"].str.replace(_FOLDER_PAGE, "/")
        self.index, pages = build_index(prefixes, rows["subdomains"].to_numpy(), site or "")
        firsts = np.unique(pages, return_index=True)[1]
        self.urls: pl.Series = rows["url"].gather(firsts)
        self.titles: pl.Series = rows["title"].gather(firsts)
        self.categories: list[str] = []
        """Each category as `a/b/c`, after its ancestors."""
        self.by_category = self._category_tree(rows["category"], pages)
        each_its_own = sparse.identity(len(firsts), bool, "csr")
        self.by_path = Hierarchy(each_its_own, self.index.parents(prefixes.gather(firsts)))

    def __len__(self) -> int:
        return len(self.urls)

    def match(self, urls: Iterable[str]) -> list[str | None]:
        """The listed URL that each of these lies under."""
        pages = self.index.find(pl.Series(list(urls), dtype=pl.String))
        return [self.urls[page] if page >= 0 else None for page in pages.tolist()]

    def _category_tree(self, categories: pl.Series, pages: Array) -> Hierarchy:
        numbers: dict[str, int] = {}
        parents, written = [], {}
        for category in categories.unique(maintain_order=True):
            levels = [name for level in category.split("/") if (name := level.strip())] or ["Top"]
            node = -1
            for depth in range(1, len(levels) + 1):
                path = "/".join(levels[:depth])
                if path not in numbers:
                    numbers[path] = len(numbers)
                    parents.append(node)
                node = numbers[path]
            written[category] = node
        self.categories = list(numbers)
        nodes = categories.replace_strict(written, return_dtype=pl.Int32).to_numpy()
        shape = len(self.urls), len(numbers)
        filed = sparse.csr_matrix((np.ones(len(pages), bool), (pages, nodes)), shape)
        return Hierarchy(filed, np.array(parents, np.int32))


def _table(listings: Iterable[Listing]) -> pl.DataFrame:
    rest = iter(listings)
    batches = iter(lambda: list(islice(rest, _BATCH)), [])
    frames = (pl.DataFrame(list(zip(*batch, strict=True)), _SCHEMA, orient="col") for batch in batches)
    return pl.concat([pl.DataFrame(schema=_SCHEMA), *frames], rechunk=True)


def _usable(rows: pl.DataFrame) -> pl.DataFrame:
    """Without credentials and queries. Listings that only a query tells apart cannot be matched, and go."""
    url = pl.col("url")
    bare = url.str.strip_chars().str.replace(_CREDENTIALS, "${1}").str.replace(_AFTER_PATH, "")
    rows = rows.with_columns(written=url, url=bare)
    has_query = pl.col("written").str.contains("?", literal=True)
    contested = rows.filter(url.is_in(rows.filter(has_query)["url"].implode()))
    contested = contested.filter(pl.col("written").n_unique().over("url") > 1)
    rows = rows.filter((url != "") & ~(has_query & url.is_in(contested["url"].implode())))
    if rows.is_empty():
        raise InputError("the directory lists no URL that can be matched; give rows of category and url")
    return rows


@compiled
def _is_covered(starts: Array, pages: Array, node_starts: Array, nodes: Array, parents: Array) -> Array:
    covered = np.ones(len(pages), np.bool_)
    last_seen_in = np.full(len(parents), -1, np.int64)
    for session in range(len(starts) - 1):
        for page in pages[starts[session] : starts[session + 1]]:
            for filing in range(node_starts[page], node_starts[page + 1]):
                last_seen_in[nodes[filing]] = session
        for at in range(starts[session], starts[session + 1]):
            for filing in range(node_starts[pages[at]], node_starts[pages[at] + 1]):
                ancestor = parents[nodes[filing]]
                while ancestor >= 0 and last_seen_in[ancestor] != session:
                    ancestor = parents[ancestor]
                covered[at] &= ancestor >= 0
    return covered
