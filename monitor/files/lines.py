"""A user's file as text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from monitor.text.charsets import to_text
from storage.errors import BadInput

GZIP_MARK = b"\x1f\x8b"
MOST_AT_ONCE = 256 * 2**20

_TOO_MUCH = f"over the limit of {MOST_AT_ONCE // 2**20} MiB for what is read at once; save it as UTF-8, a row to a line"
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a]")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def decode(data: bytes) -> str:
    """Without its byte-order mark, and with its line ends as they are."""
    text = to_text(data)
    start = text[:8192]
    if len(_BINARY.findall(start)) > 2 + len(start) // 50:  # a stray control character is still text
        raise BadInput("not a text file; save it as UTF-8 text or CSV")
    return text


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a plain or gzipped file, with their ends, without holding the file in memory."""
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(GZIP_MARK) else file
            # Wide characters can't be cut at a newline byte, so a UTF-16 file is read whole.
            read = stream.read if b"\0" in stream.peek(64)[:64] else stream.readline
            while piece := read(MOST_AT_ONCE + 1):
                if len(piece) > MOST_AT_ONCE:
                    raise BadInput(_TOO_MUCH)
                yield from (line[0] for line in _LINE.finditer(decode(piece)))
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise BadInput(f"{path}: the compressed file is damaged or cut off") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None


def whole(lines: Iterable[str], path: Path) -> str:
    text = io.StringIO(newline="")
    for line in lines:
        text.write(line)
        if text.tell() > MOST_AT_ONCE:
            raise BadInput(f"{path}: {_TOO_MUCH}")
    return text.getvalue()
