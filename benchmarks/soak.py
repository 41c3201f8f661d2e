"""The default daemon's memory, threads and open files, with its parsers, while many articles flow through it.

python -m benchmarks.soak [--articles 20000]
"""

import argparse
import re
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import URLError
from urllib.request import urlopen

import psutil

from benchmarks.support.installation import Installation
from benchmarks.support.newsroom import OUTLETS, newsroom
from tests.services import free_ports

AHEAD = 800  # articles that are out and not yet scored
ROWS = 10
IDLE_SECONDS = 60


def scored(site: str) -> int:
    """From the metrics, so that they are soaked too, as is the first page."""
    with suppress(URLError), urlopen(site) as page, urlopen(f"{site}/metrics") as metrics:
        page.read()
        if found := re.search(rb"^spinmeter_articles_scored_total (\d+)", metrics.read(), re.MULTILINE):
            return int(found[1])
    return 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--articles", type=int, default=20_000)
    articles, (port,) = parser.parse_args().articles, free_ports(1)
    with (
        TemporaryDirectory() as folder,
        newsroom(AHEAD // OUTLETS * 4) as room,
        closing(Installation(Path(folder, "home"), room)) as installation,
    ):
        daemon = psutil.Process(installation.start("run", "--port", str(port)).pid)
        print("| articles | memory, MB | threads | open files |")
        for goal in range(articles // ROWS, articles + 1, articles // ROWS):
            while (done := scored(f"http://127.0.0.1:{port}")) < goal:
                if daemon.status() == psutil.STATUS_ZOMBIE:
                    raise SystemExit(installation.log.read_text())
                room.out = min(articles, done + AHEAD)
                time.sleep(2)
            family = [daemon, *daemon.children(recursive=True)]
            memory = sum(process.memory_info().rss for process in family) / 1e6
            threads, files = (sum(map(count, family)) for count in (psutil.Process.num_threads, psutil.Process.num_fds))
            print(f"| {goal:,} | {memory:.0f} | {threads} | {files} |", flush=True)
        used = sum(sum(process.cpu_times()[:2]) for process in family)
        time.sleep(IDLE_SECONDS)
        used = sum(sum(process.cpu_times()[:2]) for process in family) - used
        print(f"with no new article, polling {OUTLETS} feeds: {used / IDLE_SECONDS:.1%} of a core")


if __name__ == "__main__":
    main()
