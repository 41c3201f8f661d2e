"""Four invented outlets of an invented country, which cover the same ten events in their own voices."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib.resources import files

from monitor.demo.site import Story, serve_stories


def stories(now: datetime) -> list[Story]:
    outlets = [
        tomllib.loads(file.read_text(encoding="utf-8"))
        for file in sorted(files("monitor.demo").joinpath("stories").iterdir(), key=lambda file: file.name)
    ]
    return [
        Story(outlet["name"], story["title"], story["text"].strip(), now - timedelta(days=story["days_ago"]))
        for outlet in outlets
        for story in outlet["story"]
    ]


@contextmanager
def serve() -> Iterator[list[str]]:
    """Yields the outlets' feed URLs."""
    with serve_stories(stories(datetime.now(UTC).replace(microsecond=0))) as feeds:
        yield feeds
