"""Unlabelled news for distilling, less a part that is held out for checks."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from consumers.detector.sentences import Document, split
from monitor.files.archives import ArchiveRow, read_archive
from storage.errors import BadInput
from storage.hashing import digest
from storage.records import whole_text

log = logging.getLogger(__name__)

HELD_OUT_ONE_IN = 8


def read_news(paths: Sequence[Path], *, held_out: bool) -> Iterator[tuple[ArchiveRow, Document]]:
    """Archives, or folders of them. An article's address alone decides which part it is in."""
    for path in paths:
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            for row in read_archive(file):
                if isinstance(row, BadInput):
                    log.warning("%s; left out", row)
                elif row.title and row.text and held_out == (int(digest(row.url), 16) % HELD_OUT_ONE_IN == 0):
                    try:
                        yield row, split(whole_text(row.title, row.text))
                    except BadInput as error:
                        log.warning("%s: %s; left out", row.where, error)
