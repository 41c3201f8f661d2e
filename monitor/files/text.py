"""A user's file as text."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from monitor.files.charsets import to_text
from storage.errors import BadInput

GZIP_MARK = b"\x1f\x8b"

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
            for piece in [stream.read()] if b"\0" in stream.peek(64)[:64] else stream:
                yield from (line[0] for line in _LINE.finditer(decode(piece)))
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise BadInput(f"{path}: the compressed file is damaged or cut off") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
