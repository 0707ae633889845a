"""A lake's tables as DuckDB views. Neither pandas nor Arrow is imported, so that a command answers quickly."""

import glob
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.lake.lake import Lake
from formnlu_core.register.freshness import refresh

DERIVED = ("positions", "names")
TABLE_NAMES = (
    *("documents", "notices", "holdings", "transactions", "interests", "associates", "addresses", "fields", "runs"),
    *DERIVED,
)
_CATALOGUE = re.compile(r"\b(?:show|information_schema|duckdb_\w+|sqlite_master|pg_\w+|pragma)\b", re.I)


class Database:
    def __init__(self, lake: Lake) -> None:
        self.lake = lake
        self._connection = duckdb.connect(config={"python_enable_replacements": False})
        self._connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        self._views: set[str] = set()

    def query(self, sql: str, **parameters: object) -> duckdb.DuckDBPyRelation:
        """Values go in `parameters`, as `$name`. A table becomes a view when it is first named: on S3, a download."""
        words = set(re.findall(r"\w+", sql.lower()))
        named = [name for name in TABLE_NAMES if name in words or _CATALOGUE.search(sql)]
        if self._views.isdisjoint(DERIVED) and not set(named).isdisjoint(DERIVED):
            refresh(self.lake)
        for name in named:
            if name not in self._views:
                self._add_view(name)
        return self._connection.sql(sql, params=parameters or None)

    def rows(self, columns: Sequence[str], rows: Sequence[Sequence[str | None]]) -> duckdb.DuckDBPyRelation:
        """Rows of text that were made in Python, so that they print like any other answer."""
        cells = ", ".join(f'cells[{place}] AS "{name}"' for place, name in enumerate(columns, 1))
        source = """SELECT unnest(from_json($rows, '[["VARCHAR"]]')) AS cells"""
        return self._connection.sql(f"SELECT {cells} FROM ({source})", params={"rows": json.dumps(rows)})

    def close(self) -> None:
        self._connection.close()

    def _add_view(self, name: str) -> None:
        files = ", ".join(literal(glob.escape(str(file))) for file in self.lake.files(name))
        if not files:
            raise FormnluError(f"{self.lake.location} has no `{name}` table yet: any `formnlu ingest` publishes it")
        source = f"read_parquet([{files}], hive_partitioning = true, hive_types = {{'year': BIGINT}})"
        self._connection.execute(f"CREATE VIEW {name} AS FROM {source}")
        self._views.add(name)


@contextmanager
def open_database(lake: str | Path) -> Iterator[Database]:
    """Within it, whatever DuckDB refuses becomes an error with a message for the user."""
    database = Database(Lake.open(lake))
    try:
        yield database
    except duckdb.ProgrammingError as error:
        tables = f"\nThe tables are {', '.join(TABLE_NAMES)}." if "Table with name" in str(error) else ""
        raise UsageError(f"{error}{tables}") from None
    except duckdb.Error as error:
        raise FormnluError(str(error)) from None
    finally:
        database.close()


def literal(text: str) -> str:
    """For the few statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"
