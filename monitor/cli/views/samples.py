"""The samples that were drawn for review."""

from collections.abc import Sequence

from monitor.cli.data import Row
from monitor.cli.terminal import tame
from monitor.cli.views import console, table
from monitor.text.plurals import counted


def show(rows: Sequence[Row], pairs: Sequence[Row]) -> None:
    def cells(row: Row) -> list[object]:
        counts = row["number"], f"{row['drawn']:%Y-%m-%d}", row["size"], row["labelled"]
        return [*counts, "yes" if row["learnt"] else "no", ", ".join(row["filters"]) or None]

    headers = ["Sample", "Drawn", "Sentences", "Labelled", "Learnt from", "Filters"]
    table(headers, map(cells, rows), numbers=("Sample", "Sentences", "Labelled"))
    for pair in pairs:
        kappa = "" if pair["kappa"] is None else f" (kappa {pair['kappa']:.2f})"
        shared = f"{pair['agreed']:.0%} of {counted(pair['sentences'], 'sentence')}"
        console().print(tame(f"{pair['first']} and {pair['second']} agree on {shared}{kappa}."))
