"""Lists of feeds: OPML, CSV, or one address on each line."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from monitor.feeds.opml import is_opml, read_outlines, write_opml
from monitor.files.csv_rows import NoHeader, Row, read_rows, write_rows
from monitor.files.lines import read_lines
from monitor.text.plain import plain_line, web_address, without_feed_scheme
from storage.errors import BadInput
from storage.records import Subscription

__all__ = ["built_in", "read_list", "write_csv", "write_opml"]

_COLUMNS = {
    "feed_url": ("xml_url", "rss_url", "feed_address", "url", "feed", "rss", "address", "link"),
    "outlet": ("name", "title", "source", "publisher"),
    "group": ("category", "folder"),
}
# Not "#,url,outlet", which is a header, or "#1 News,https://…", which is a row.
_COMMENT = re.compile(r"\s*#(?: |#|http|[^,;\t]*$)")
_WITHOUT_SCHEME = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:[/?]\S*)?", re.IGNORECASE)


def read_list(path: Path) -> list[Subscription]:
    """The feeds in the file's order, each once. The content tells the format, not the file's name."""
    feeds: dict[str, Subscription] = {}
    for row in _rows(list(read_lines(path)), str(path)):
        if isinstance(row, BadInput):
            raise row
        feed = _subscription(row)
        feeds.setdefault(feed.url, feed)
    return list(feeds.values())


def write_csv(feeds: Sequence[Subscription]) -> str:
    out = io.StringIO()
    write_rows(({"feed_url": f.url, "outlet": f.outlet, "group": f.group} for f in feeds), list(_COLUMNS), out)
    return out.getvalue()


def built_in() -> list[Subscription]:
    return read_list(Path(__file__).with_name("outlets.csv"))


def _rows(lines: list[str], name: str) -> Iterable[Row | BadInput]:
    text = "".join(lines).strip()
    if not text:
        raise BadInput(f"{name}: the file is empty")
    if is_opml(text):
        if not re.search(r"(?:</\w+>|/>|-->)\Z|</opml", text, re.IGNORECASE):
            raise BadInput(f"{name}, line {len(lines)}: the OPML is cut off")
        return read_outlines("".join(lines), name)
    if text.startswith(("<", "{")):
        raise BadInput(f"{name}: not a list of feeds (OPML, CSV or one address a line); add a feed by its address")
    lines = ["\n" if _COMMENT.match(line) else line for line in lines]
    try:
        return list(read_rows(lines, name, _COLUMNS, ["feed_url"]))
    except NoHeader:
        return _address_lines(lines, name)


def _address_lines(lines: list[str], name: str) -> Iterator[Row | BadInput]:
    for number, line in enumerate(lines, 1):
        where = f"{name}, row {number}"
        address = re.sub(r"(?:^|\s)#.*", "", line).strip().rstrip(",;").strip('"')
        if re.search(r'\s|"|^[^?]*[,;](?:https?://|[^/.]*$)', address):
            yield BadInput(f"{where}: {address[:80]!r} is not one address; a table needs a header that names feed_url")
        elif address:
            yield Row(where, {"feed_url": address})


def _subscription(row: Row) -> Subscription:
    written = row.cells["feed_url"]
    link = without_feed_scheme(written)
    if not (url := web_address(f"https://{link}" if _WITHOUT_SCHEME.fullmatch(link) else link)):
        problem = f"{written[:80]!r} is not an http or https address" if written else "the feed's address is missing"
        raise BadInput(f"{row.where}: {problem}")
    outlet, group = (plain_line(row.cells.get(column, "")) or None for column in ("outlet", "group"))
    return Subscription(url, outlet, group)
