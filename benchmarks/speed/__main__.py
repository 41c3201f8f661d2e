"""Prints the table of speeds. It starts its own Kafka and PostgreSQL, as the tests do.

python -m benchmarks.speed ARCHIVE [--articles 600] [--only ROW ...]
"""

import argparse
import platform
import re
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed import pipeline, scoring, stages
from benchmarks.speed.bench import Bench
from consumers.cores import cores

PARTS = {
    "start": scoring.start,
    "fast": scoring.fast,
    "accurate": scoring.accurate,
    "gpu": scoring.gpu,
    "article": scoring.long_article,
    "once": pipeline.once,
    "archive": pipeline.large_archive,
    "daemon": pipeline.daemon,
    "import": pipeline.on_servers,
    "scorers": pipeline.two_scorers,
    "stages": stages.each,
}


def processor() -> str:
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    return f"{name[1] if name else platform.processor()}, {cores()} cores, {'with' if 'vnni' in info else 'no'} VNNI"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path, help="an archive or a folder of them; its held-out articles are used")
    parser.add_argument("--articles", type=int, default=600)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    print(f"{processor()}\n\n| work | against | target | measured | from |\n| --- | --- | --- | --- | --- |")
    with ExitStack() as exits:
        bench = Bench(options.archive, options.articles, exits)
        for part in options.only:
            for row in PARTS[part](bench):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
