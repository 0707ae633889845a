"""A lake's tables as DuckDB views. Neither pandas nor Arrow is imported, so that a command answers quickly."""

import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.views import table_query
from formnlu_core.register.freshness import published_remarks

if TYPE_CHECKING:
    from formnlu_core.register.unpublished import Unpublished

DERIVED = ("positions", "names", "trades")
# Notices come first, since on S3 the rows of those that have been fetched are then sure to be there.
TABLE_NAMES = (
    *("notices", "documents", "holdings", "measures", "joint_holders", "transactions", "interests", "associates"),
    *("addresses", "fields", "runs", *DERIVED),
)
_CATALOGUE = re.compile(r"\b(?:show|information_schema|duckdb_\w+|sqlite_master|pg_\w+|pragma)\b", re.I)


class Database:
    """It never writes to the lake."""

    def __init__(self, lake: Lake) -> None:
        self.lake = lake
        self._connection = duckdb.connect(config={"python_enable_replacements": False})
        self._connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        self._views: set[str] = set()
        self._cleanup = ExitStack()
        self.remarks: list[str] = []  # for the user, on the aliases that an answer has followed

    def query(self, sql: str, **parameters: object) -> duckdb.DuckDBPyRelation:
        """Values go in `parameters`, as `$name`. A table becomes a view when it is first named: on S3, a download."""
        words = set(
            re.findall(r"(?<![\w.])\w+", sql.lower().replace("main.", " ").replace("memory.", " "))
        )  # `names.notices` is a column
        for name in TABLE_NAMES:
            if name not in self._views and (name in words or _CATALOGUE.search(sql)):
                self._add_view(name)
        return self._connection.sql(sql, params=parameters or None)

    def keep(self, name: str, sql: str, **parameters: object) -> duckdb.DuckDBPyRelation:
        """The answer as a temporary table, for one that is used more than once: a relation runs anew at each use."""
        self.query(f"CREATE OR REPLACE TEMP TABLE {name} AS {sql}", **parameters)
        return self.query(f"FROM {name}")

    def rows(self, columns: Sequence[str], rows: Sequence[Sequence[str | None]]) -> duckdb.DuckDBPyRelation:
        """Rows of text that were made in Python, so that they print like any other answer."""
        cells = ", ".join(f'cells[{place}] AS "{name}"' for place, name in enumerate(columns, 1))
        source = """SELECT unnest(from_json($rows, '[["VARCHAR"]]')) AS cells"""
        return self._connection.sql(f"SELECT {cells} FROM ({source})", params={"rows": json.dumps(rows)})

    def close(self) -> None:
        self._connection.close()
        self._cleanup.close()

    def _add_view(self, name: str) -> None:
        unpublished = self._unpublished if name in DERIVED else None
        source = unpublished.query(name) if unpublished else table_query(self.lake, name)
        self._connection.execute(f"CREATE VIEW {name} AS {source}")
        self._views.add(name)

    @cached_property
    def _unpublished(self) -> "Unpublished | None":
        """The register as the next run will publish it, if the aliases or the rules have changed since the last."""
        if (remarks := published_remarks(self.lake)) is not None:
            self.remarks = remarks
            return None
        from formnlu_core.register.unpublished import Unpublished

        unpublished = Unpublished(self.lake, Path(self._cleanup.enter_context(tempfile.TemporaryDirectory())))
        self.remarks = unpublished.remarks
        return unpublished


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
