"""Reads a published table."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from formnlu_core.lake.lake import Lake
from formnlu_core.lake.schemas import TABLES


def read_table(lake: Lake, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    empty = TABLES[name].schema.empty_table()
    wanted = list(columns or empty.column_names)
    found = [pq.ParquetFile(path).read(wanted, use_threads=False) for path in lake.files(name)]
    return pa.concat_tables([empty.select(wanted), *found], promote_options="default")
