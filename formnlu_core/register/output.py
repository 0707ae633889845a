"""Prints an answer as a table, CSV or JSON. DuckDB does the writing, so that a large answer is quick too."""

import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

MOST_ROWS = 10_000  # in a table for the terminal
CUT_SHORT = f"Only the first {MOST_ROWS:,} rows are shown: --format csv or json gives them all."
_NUMBERS = re.compile(r"u?(?:tiny|small|big|huge)int|u?integer|double|float|decimal")
# Escape codes, and the marks that turn text round.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def print_answer(answer: "DuckDBPyRelation", output: Format) -> None:
    if output is Format.TABLE:
        _print_table(answer)
        return
    columns = ", ".join(
        f"{_cell(f'#{place}', kind.id, output)} AS {_quoted(name)}"
        for place, (name, kind) in enumerate(zip(answer.columns, answer.types, strict=True), 1)
    )
    options = "FORMAT csv, HEADER" if output is Format.CSV else "FORMAT json, ARRAY"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "answer")
        target = str(file).replace("'", "''")
        answer.query("_answer", f"COPY (SELECT {columns} FROM _answer) TO '{target}' ({options})")
        sys.stdout.flush()
        with file.open("rb") as written:
            shutil.copyfileobj(written, sys.stdout.buffer)


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def _cell(column: str, kind: str, output: Format) -> str:
    if output is Format.CSV and kind in {"varchar", "enum"}:
        # A spreadsheet would run such text as a formula. It shows the rest of a cell that starts with an apostrophe.
        text = f"{column}::VARCHAR"
        guarded = rf"regexp_replace({text}, '^(\s*[=+@-]|[\t\r])', '''\1')"
        return f"CASE WHEN ascii({text}) < ascii('0') OR left({text}, 1) IN ('=', '@') THEN {guarded} ELSE {text} END"
    if output is Format.JSON and kind in {"double", "float"}:
        return f"CASE WHEN isfinite({column}) THEN {column} END"  # JSON has no NaN
    return column


def print_columns(headings: Sequence[str], columns: Sequence[Sequence[str]], numeric: Sequence[bool]) -> None:
    padded = []
    for heading, column, to_right in zip(headings, columns, numeric, strict=True):
        cells = [heading, *column]
        if _CONTROL.search("".join(cells)):
            cells = list(map(printable, cells))
        width = max(map(len, cells))
        cells.insert(1, "-" * width)
        padded.append([cell.rjust(width) if to_right else cell.ljust(width) for cell in cells])
    print("\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True)))


def _print_table(answer: "DuckDBPyRelation") -> None:
    as_text = ", ".join(f"#{place}::VARCHAR" for place in range(1, len(answer.columns) + 1))
    rows = answer.select(as_text).limit(MOST_ROWS + 1).fetchall()
    columns = [[row[place] or "" for row in rows[:MOST_ROWS]] for place in range(len(answer.columns))]
    numeric = [
        bool(_NUMBERS.fullmatch(kind.id)) or all(re.fullmatch(r"(?:[-+]?[\d,]+(?:\.\d+)?)?", cell) for cell in cells)
        for kind, cells in zip(answer.types, columns, strict=True)
    ]
    print_columns(answer.columns, columns, numeric)
    if len(rows) > MOST_ROWS:
        print(CUT_SHORT, file=sys.stderr)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
