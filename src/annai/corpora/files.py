"""Files as text, whatever their encoding and whether or not they are gzipped."""

import codecs
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from annai.errors import DataError, InputError

MAX_RECORD_LENGTH = 16_000_000
"""Characters in one line or one JSON object."""
MAX_DOCUMENT_LENGTH = 64_000_000
"""Characters in a file that is read whole."""

_MAX_EXPANSION = 500
_HARMLESS_BYTES = 8_000_000
BLOCK_BYTES = 1 << 16
_GZIP_SIGNATURE = b"\x1f\x8b"
_ENCODINGS = ["utf_8", "utf_16", "cp932", "euc_jp"]
# A sample must not end inside a character: it ends at a UTF-16 mark, at a byte that is always ASCII, or else
# at a Japanese stop or comma in UTF-8.
_WHOLE_CHARACTERS = re.compile(rb"\xff\xfe|\xfe\xff|.*[\0-\x3f]|.*\xe3\x80[\x81\x82]|.*", re.DOTALL)


def encoding_of(data: bytes) -> str | None:
    """The encoding of Japanese text, or None when the bytes are not text."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # The ranking goes by how the text looks, and can put a rare letter in valid UTF-8 below a kanji.
    return min((match.encoding for match in matches), key=lambda name: name != "utf_8", default=None)


def plain_name(path: Path) -> Path:
    """The file's name without `.gz`, and with its suffix in lower case."""
    name = Path(path.stem if path.suffix.lower() == ".gz" else path.name)
    return Path(name.stem + name.suffix.lower())


@contextmanager
def faults_at(path: Path, line: int) -> Iterator[str]:
    """Give any `InputError` this file and line. Yields them as `path:line`."""
    try:
        yield f"{path}:{line}"
    except InputError as error:
        raise DataError(path, str(error), line) from error


def check_expansion(path: Path, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(_HARMLESS_BYTES, _MAX_EXPANSION * packed_bytes):
        raise DataError(
            path,
            f"unpacks to over {_MAX_EXPANSION} times its size; if that is right, supply it as plain text",
        )


def read_blocks(path: Path) -> Iterator[bytes]:
    """The file's bytes, unpacked if it is gzipped."""
    try:
        with path.open("rb") as file:
            if not file.peek().startswith(_GZIP_SIGNATURE):
                yield from iter(lambda: file.read(BLOCK_BYTES), b"")
                return
            import gzip

            with gzip.open(file) as unpacked:
                while block := unpacked.read(BLOCK_BYTES):
                    if file.seekable():
                        check_expansion(path, file.tell(), unpacked.tell())
                    yield block
    except (EOFError, zlib.error) as error:
        raise DataError(path, "is a damaged or incomplete gzip file; copy or pack it again") from error
    except OSError as error:
        raise DataError(path, f"cannot be read ({error.strerror or error})") from error


def decode(path: Path, blocks: Iterator[bytes]) -> Iterator[str]:
    """The blocks as text. The encoding is sampled where the first byte outside ASCII stands."""
    line = 1
    for block in blocks:
        if not block.isascii():
            break
        line += block.count(b"\n")
        yield block.decode("ascii")
    else:
        return
    head = b"".join([block, *islice(blocks, 1)])
    sample = next(_WHOLE_CHARACTERS.finditer(head))[0] if len(head) > BLOCK_BYTES else head
    encoding = encoding_of(sample) or "utf_8"
    decoder = codecs.getincrementaldecoder("utf_8_sig" if encoding == "utf_8" else encoding)()
    try:
        for block in chain([head], blocks, [b""]):
            text = decoder.decode(block, final=not block)
            line += text.count("\n")
            yield text
    except UnicodeDecodeError as error:
        line += error.object[: error.start].decode(error.encoding, "replace").count("\n")
        problem = f"holds bytes that are not {encoding} text; save the whole file as UTF-8"
        raise DataError(path, problem, line) from error


def split_lines(path: Path, pieces: Iterable[str]) -> Iterator[str]:
    """Lines with their endings, which are LF, CRLF or CR."""
    return chain.from_iterable(_line_batches(path, pieces))


def _line_batches(path: Path, pieces: Iterable[str]) -> Iterator[list[str]]:
    count = 0
    unfinished = ""
    for piece in pieces:
        if len(unfinished) > MAX_RECORD_LENGTH:
            problem = (
                f"the line is longer than {MAX_RECORD_LENGTH:,} characters; put each row on its own line"
            )
            raise DataError(path, problem, count + 1)
        is_finished = "\n" in piece or "\r" in piece or unfinished.endswith(("\n", "\r"))
        unfinished += piece
        if is_finished:
            *lines, unfinished = io.StringIO(unfinished, newline="")
            count += len(lines)
            yield lines
    if unfinished:
        yield [unfinished]


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is neither blank nor a `#` comment, trimmed, with its number."""
    for number, line in enumerate(split_lines(path, decode(path, read_blocks(path))), 1):
        if (content := line.strip()) and not content.startswith("#"):
            yield number, content


def read_text(path: Path) -> str:
    pieces = []
    length = 0
    for piece in decode(path, read_blocks(path)):
        pieces.append(piece)
        length += len(piece)
        if length > MAX_DOCUMENT_LENGTH:
            raise DataError(path, f"is longer than {MAX_DOCUMENT_LENGTH:,} characters; split it into several")
    return "".join(pieces)
