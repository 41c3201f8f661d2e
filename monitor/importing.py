"""Puts an archive's articles on the stream."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta

from monitor.files.archives import ArchiveRow
from monitor.text.opinion import is_opinion
from monitor.text.plain import plain_line
from storage import addresses
from storage.batches import batched
from storage.errors import BadInput
from storage.records import CLOCK_SKEW, Article
from storage.stream import messages
from storage.stream.protocol import ARTICLES, Message, Stream

log = logging.getLogger(__name__)

AT_A_TIME = 100


def publish(stream: Stream, rows: Iterable[ArchiveRow | BadInput]) -> Iterator[int | BadInput]:
    """Yields each row that is refused, and the size of each batch once the stream has it."""
    for batch in batched(_messages(rows), AT_A_TIME):
        yield from (result for result in batch if isinstance(result, BadInput))
        yield from _send(stream, [result for result in batch if not isinstance(result, BadInput)])


def _send(stream: Stream, placed: Sequence[tuple[str, Message]]) -> Iterator[int | BadInput]:
    try:
        stream.publish(ARTICLES, [message for _, message in placed])
    except BadInput as error:  # the broker has a lower limit than ours; one at a time shows which row is past it
        if len(placed) == 1:
            yield BadInput(f"{placed[0][0]}: {error}")
        else:
            yield from (result for one in placed for result in _send(stream, [one]))
    else:
        yield len(placed)


def _messages(rows: Iterable[ArchiveRow | BadInput]) -> Iterator[tuple[str, Message] | BadInput]:
    revised = datetime.now(UTC)
    try:
        for row in rows:
            # Strictly later for each row, so that of two rows for one address the later wins on every scorer.
            revised = max(datetime.now(UTC), revised + timedelta(microseconds=1))
            yield row if isinstance(row, BadInput) else _message(row, revised)
    except BadInput as error:  # the file ends badly; what came before still counts
        yield error


def _message(row: ArchiveRow, revised: datetime) -> tuple[str, Message] | BadInput:
    if row.published and row.published > revised + CLOCK_SKEW:
        log.warning("%s: its date, %s, is in the future, so it is stored with none", row.where, row.published.date())
    first_line, _, rest = row.text.strip().partition("\n")
    repeats_title = row.title and plain_line(first_line).casefold() == row.title.casefold()
    try:
        article = Article(
            id=addresses.key(row.url),
            url=addresses.clean(row.url),
            outlet=row.outlet,
            title=row.title,
            body=(rest if repeats_title else row.text).strip(),
            revised=revised,
            published=row.published,
            published_source="archive" if row.published else None,
            section=row.section,
            authors=row.authors,
            opinion=is_opinion(row.url, row.section),
            backlog=True,
        )
        message = messages.encode(article)
        messages.decode(message)  # refused here, with its row, rather than later in the quarantine
    except BadInput as error:
        return BadInput(f"{row.where}: {error}")
    return row.where, message
