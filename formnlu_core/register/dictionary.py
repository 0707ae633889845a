"""The data dictionary, from the tables' schemas: `python -m formnlu_core.register.dictionary` prints it."""

import pyarrow as pa

from formnlu_core.lake.schemas import TABLES, Table
from formnlu_core.register.schemas import REGISTER_TABLES

COMMAND = "python -m formnlu_core.register.dictionary > docs/data-dictionary.md"
INTRODUCTION = f"""# Data dictionary

Each table is Parquet under `LAKE/<table>/year=YYYY/`. Readers add the column `year` from the path, and it equals
`lodged_year` (0 in `names`). Any value can be null. The types are DuckDB's.

This page is generated from the schemas: `{COMMAND}`.
"""
_TYPE_NAMES = {"bool": "boolean", "int64": "bigint", "string": "varchar", "date32[day]": "date"}


def data_dictionary() -> str:
    tables = (TABLES | REGISTER_TABLES).values()
    contents = "".join(f"| [`{table.name}`](#{table.name}) | {table.description} |\n" for table in tables)
    return "\n".join([INTRODUCTION, f"| table | holds |\n| --- | --- |\n{contents}", *map(_section, tables)])


def _section(table: Table) -> str:
    rows = "".join(f"| `{c.name}` | {_type_name(c.type)} | {c.description} |\n" for c in table.columns)
    return f"## {table.name}\n\n| column | type | meaning |\n| --- | --- | --- |\n{rows}"


def _type_name(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return f"{_type_name(kind.value_type)}[]"
    if pa.types.is_struct(kind):
        return f"struct({', '.join(field.name for field in kind)})"
    return "timestamptz" if pa.types.is_timestamp(kind) else _TYPE_NAMES.get(str(kind), str(kind))


if __name__ == "__main__":
    print(data_dictionary(), end="")
