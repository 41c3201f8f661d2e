"""Rows as Parquet, a row group at a time."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import BinaryIO

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from monitor.cli.data import Row
from storage.batches import batched

ROWS_IN_GROUP = {"articles": 2_000, "sentences": 20_000}  # about 10 MB of either

_TYPES = {
    "published": pa.timestamp("us", "UTC"),
    "probability": pa.float64(),
    **dict.fromkeys(("sentences", "position", "start", "end"), pa.int32()),
    **dict.fromkeys(("opinion", "syndicated", "quoted"), pa.bool_()),
    **dict.fromkeys(("authors", "techniques", "marked"), pa.list_(pa.string())),
}


def write(rows: Iterable[Row], what: str, columns: Sequence[str], file: BinaryIO) -> None:
    types = _TYPES | {"flagged": pa.int32() if what == "articles" else pa.bool_()}
    schema = pa.schema((name, types.get(name, pa.string())) for name in columns)
    typed = ({**row, "published": row["published"] and datetime.fromisoformat(row["published"])} for row in rows)
    with ParquetWriter(file, schema, compression="zstd") as writer:
        for group in batched(typed, ROWS_IN_GROUP[what]):
            writer.write_table(pa.Table.from_pylist(group, schema))
    file.flush()
