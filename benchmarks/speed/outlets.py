"""An archive's articles as outlets on loopback. Their pages are light, so that extraction hides little else."""

import sys
from collections.abc import Sequence
from html import escape
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from benchmarks.speed.bench import Bench
from monitor.files.archives import ArchiveRow

OUTLETS = 4
_MENU = "".join(f'<li><a href="/section/{number}">Section {number}</a></li>' for number in range(40))


def page(row: ArchiveRow) -> str:
    title, story = escape(row.title), "".join(f"<p>{escape(line)}</p>" for line in row.text.splitlines())
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body>'
        f"<nav><ul>{_MENU}</ul></nav><article><h1>{title}</h1>{story}</article><footer><ul>{_MENU}</ul></footer></body></html>"
    )


def serve(bench: Bench, rows: Sequence[ArchiveRow]) -> tuple[list[str], list[str]]:
    """The feeds' addresses, and the pages' files."""
    pages, urls = [bench.text(page(row), "html") for row in rows], []
    items = [
        f"<item><title>{escape(row.title)}</title><link>/{name}</link></item>"
        for row, name in zip(rows, pages, strict=True)
    ]
    for outlet in range(OUTLETS):
        channel = f"<title>Outlet {outlet}</title>{''.join(items[outlet::OUTLETS])}"
        urls.append(f"{_server(bench, bench.folder)}{bench.text(f'<rss><channel>{channel}</channel></rss>', 'xml')}")
    return urls, pages


def _server(bench: Bench, folder: Path) -> str:
    command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--protocol", "HTTP/1.1"]
    server = bench.exits.enter_context(Popen(command, cwd=folder, stdout=PIPE, stderr=DEVNULL, text=True))
    bench.exits.callback(server.kill)
    assert server.stdout
    return server.stdout.readline().split("(")[1].split(")")[0]
