"""Finding the listed page that a URL lies under, by hashes of its host and of each prefix of its path.

Directory and log go through the same code, so they agree on what is ignored: scheme, credentials, `www.`,
the host's case, port, percent-encoding, empty segments, `;` parameters, query and fragment.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from annai.topics.lda.compiling import Array, compiled, inlined

NO_PAGE = -1

_SEED, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x9E3779B97F4A7C15)
_SUBDOMAINS = np.uint64(0x5BD1E995)
_HALF, _ONE = np.uint64(32), np.uint64(1)
_FEED, _SPACE, _SLASH, _COLON, _DOT, _AT, _PERCENT, _SEMICOLON, _BRACKET, _W = b"\n /:.@%;]w"
_ENDS_PATH = np.isin(np.arange(256), list(b"?#\n\r"))
_ENDS_HOST = _ENDS_PATH | np.isin(np.arange(256), list(b"/ "))
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_HEX = np.array([int(chr(byte), 16) if byte in b"0123456789abcdefABCDEF" else -1 for byte in range(256)])
_SLOT = np.dtype([("key", np.uint64), ("page", np.int32), ("is_leaf", np.bool_)], align=True)


class Index(NamedTuple):
    slots: Array
    """An open-addressed table of every listed URL, and of every prefix on the way to one."""
    site: np.uint64
    """The host of URLs that start at their path."""
    has_subdomains: bool

    def find(self, urls: pl.Series) -> Array:
        """Each URL's page: the one with the longest prefix, or NO_PAGE."""
        return _find(*_packed(urls), self.slots, self.site, self.has_subdomains, False)

    def parents(self, urls: pl.Series) -> Array:
        """The nearest page that each URL lies under, other than its own."""
        return _find(*_packed(urls), self.slots, self.site, False, True)


def build_index(urls: pl.Series, subdomains: Array, site: str) -> tuple[Index, Array]:
    """Also the page of each URL. Pages are numbered in the order in which they first occur."""
    data, starts = _packed(urls)
    site_key = np.uint64(_host(_packed(pl.Series([site]))[0], 0, _SEED)[0])
    prefixes = len(urls) + int(urls.str.replace("//", "", literal=True).str.count_matches("/.").sum())
    slots = np.zeros(1 << int(1.5 * (prefixes + len(urls) * subdomains.any()) + 1).bit_length(), _SLOT)
    return Index(slots, site_key, bool(subdomains.any())), _insert(data, starts, subdomains, slots, site_key)


def _packed(urls: pl.Series) -> tuple[Array, Array]:
    """The URLs' bytes, each followed by a line feed, and where each starts."""
    lengths = urls.str.len_bytes().to_numpy().astype(np.int64) + 1
    data = urls.str.join("\n").cast(pl.Binary).item() + b"\n\n\n"
    return np.frombuffer(data, np.uint8), np.cumsum(lengths) - lengths


@inlined
def _mixed(key: np.uint64, byte: int) -> np.uint64:
    key = (key ^ np.uint64(byte)) * _PRIME
    return key ^ (key >> _HALF)


@inlined
def _slot(slots: Array, key: np.uint64) -> np.uint64:
    """Where the key is, or else where it would go."""
    mask = np.uint64(len(slots) - 1)
    at = key & mask
    while slots[at].key != key and slots[at].key != 0:
        at = (at + _ONE) & mask
    return at


@inlined
def _authority(data: Array, start: int) -> tuple[int, int, int]:
    """Where the host's name starts and ends, and where the path starts."""
    while data[start] == _SPACE:
        start += 1
    at, port, has_scheme = start, -1, False
    while True:
        byte = data[np.uint64(at)]
        if _ENDS_HOST[byte]:
            if has_scheme or at == start or port != at - 1 or byte != _SLASH or data[at + 1] != _SLASH:
                return start, at if port < 0 else port, at
            at += 1
            start, port, has_scheme = at + 1, -1, True
        elif byte == _COLON:
            port = at
        elif byte == _AT:
            start, port = at + 1, -1
        elif byte == _BRACKET:
            port = -1
        at += 1


@compiled
def _host(data: Array, start: int, site: np.uint64) -> tuple[np.uint64, int, int, int]:
    """The host's key, where its name starts and ends, and where the path starts."""
    start, end, path = _authority(data, start)
    if end > start and data[end - 1] == _DOT:
        end -= 1
    is_www = end - start > 4 and data[start + 3] == _DOT
    if is_www and _LOWER[data[start]] == _LOWER[data[start + 1]] == _LOWER[data[start + 2]] == _W:
        start += 4
    # Backwards, so that the key of each parent domain comes up on the way.
    key = site if start == path else _SEED
    for at in range(end - 1, start - 1, -1):
        key = _mixed(key, _LOWER[data[np.uint64(at)]])
    return key, start, end, path


@inlined
def _segment(data: Array, at: int, key: np.uint64) -> tuple[np.uint64, int]:
    """The key with the next segment added, and where that ends: -1 if there is none."""
    while data[at] == _SLASH:
        at += 1
    start = at
    key = _mixed(key, _FEED)
    while True:
        byte = np.int64(data[np.uint64(at)])
        if byte in (_SLASH, _SEMICOLON) or _ENDS_PATH[byte] or (byte == _SPACE and data[at + 1] == _FEED):
            return key, at if at > start else -1
        if byte == _PERCENT and _HEX[data[at + 1]] >= 0 and _HEX[data[at + 2]] >= 0:
            byte = 16 * _HEX[data[at + 1]] + _HEX[data[at + 2]]
            at += 2
        key = _mixed(key, byte)  # type: ignore[arg-type]
        at += 1


@inlined
def _claimed(slots: Array, key: np.uint64) -> np.uint64:
    slot = _slot(slots, key)
    if slots[slot].key == 0:
        slots[slot].key, slots[slot].page, slots[slot].is_leaf = key, NO_PAGE, True
    return slot


@compiled
def _insert(data: Array, starts: Array, subdomains: Array, slots: Array, site: np.uint64) -> Array:
    pages, count = np.empty(len(starts), np.int32), 0
    for row, start in enumerate(starts):
        host, _, _, at = _host(data, start, site)
        slot = _claimed(slots, host)
        key, at = _segment(data, at, host)
        while at >= 0:
            slots[slot].is_leaf = False
            slot = _claimed(slots, key)
            key, at = _segment(data, at, key)
        if slots[slot].page == NO_PAGE:
            slots[slot].page, count = count, count + 1
        pages[row] = slots[slot].page
        if subdomains[row] and slots[slot].key == host:
            slots[_claimed(slots, host ^ _SUBDOMAINS)].page = pages[row]
    return pages


@inlined
def _nearest_domain(data: Array, start: int, end: int, slots: Array) -> int:
    page, key = NO_PAGE, _SEED
    for at in range(end - 1, start, -1):
        if data[at] == _DOT:
            found = slots[_slot(slots, key ^ _SUBDOMAINS)]
            page = found.page if found.key else page
        key = _mixed(key, _LOWER[data[at]])
    return page


@compiled
def _find(
    data: Array, starts: Array, slots: Array, site: np.uint64, has_subdomains: bool, skips_own: bool
) -> Array:
    # The hosts are looked up in a loop of their own, in which the processor overlaps the cache misses.
    keys, paths = np.empty(len(starts), np.uint64), np.empty(len(starts), np.int64)
    pages = np.full(len(starts), NO_PAGE, np.int32)
    for row, start in enumerate(starts):
        keys[row], name, end, paths[row] = _host(data, start, site)
        if has_subdomains:
            pages[row] = _nearest_domain(data, name, end, slots)
    hosts = np.empty(len(starts), slots.dtype)
    for row, key in enumerate(keys):
        hosts[row] = slots[_slot(slots, key)]
    for row in range(len(starts)):
        found, key, at = hosts[row], keys[row], paths[row]
        while found.key != 0:
            if not found.is_leaf:
                key, at = _segment(data, at, key)
            is_last = found.is_leaf or at < 0
            if found.page != NO_PAGE and not (skips_own and is_last):
                pages[row] = found.page
            if is_last:
                break
            found = slots[_slot(slots, key)]
    return pages
