"""Rows for programs, on stdout, as they come."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from monitor.cli.options import Format

Row = Mapping[str, Any]


def write(rows: Iterable[Row], form: Format, columns: Sequence[str]) -> None:
    """CSV has only `columns`; JSON has every field."""
    if form is Format.csv:
        from monitor.files.csv_rows import write_rows

        write_rows(rows, columns, sys.stdout)
        return
    # ASCII only, since some readers take U+2028 and its like for the end of a line.
    lines = (json.dumps(row, default=datetime.isoformat) for row in rows)
    if form is Format.jsonl:
        sys.stdout.writelines(line + "\n" for line in lines)
    else:
        sys.stdout.write("[" + next(lines, ""))
        sys.stdout.writelines(",\n" + line for line in lines)
        sys.stdout.write("]\n")
    sys.stdout.flush()
