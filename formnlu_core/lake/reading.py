"""Reads a published table."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from formnlu_core.errors import FormnluError
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.migration import read_columns
from formnlu_core.lake.schemas import TABLES


def read_table(lake: Lake, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    whole = TABLES[name].schema
    schema = pa.schema(map(whole.field, columns)) if columns else whole

    def read(path: Path) -> pa.Table:
        try:
            return read_columns(pq.ParquetFile(path), schema)
        except (pa.ArrowInvalid, OSError) as error:
            raise FormnluError(f"Cannot read {path}: {error} Any `formnlu ingest` mends a damaged table.") from None

    return pa.concat_tables([schema.empty_table(), *map(read, lake.files(name))])
