"""A published table as DuckDB SQL. Arrow is imported only for a lake whose tables an older release built."""

import glob

from formnlu_core.errors import FormnluError
from formnlu_core.lake.lake import Lake


def table_query(lake: Lake, name: str) -> str:
    """A query for one of `schemas.TABLES`, with `year`. What the lake's files are too old to have is null or empty."""
    files = ", ".join(literal(glob.escape(str(file))) for file in lake.files(name))
    options = "hive_partitioning = true, hive_types = {'year': BIGINT}"
    if lake.has_current_tables():
        if not files:
            raise FormnluError(f"{lake.location} has no `{name}` table yet: any `formnlu ingest` publishes it")
        return f"FROM read_parquet([{files}], {options})"
    old = f" UNION ALL BY NAME FROM read_parquet([{files}], {options}, union_by_name = true)" if files else ""
    return f"SELECT {_null_columns(name)}, NULL::BIGINT AS year WHERE false{old}"


def literal(text: str) -> str:
    """For the few statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def _null_columns(name: str) -> str:
    import duckdb

    from formnlu_core.lake.schemas import TABLES

    with duckdb.connect() as database:
        empty = database.from_arrow(TABLES[name].schema.empty_table())
        return ", ".join(f'NULL::{kind} AS "{column}"' for column, kind in zip(empty.columns, empty.types, strict=True))
