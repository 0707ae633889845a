"""Times the analysts' commands on a generated lake, each against DuckDB alone, from a cold start.

python -m benchmarks.analyst FOLDER [--notices 200000] [--trades 10]
"""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.analyst_market import market
from formnlu_core.lake import landing
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.register import api
from formnlu_core.register.publishing import publish_register
from tests.support.lakes import land_records

TRADES = 350  # in the average real notice
NIGHT = 100  # notices
DUCKDB = "import duckdb, sys; duckdb.execute(sys.argv[1]).fetchall()"


def make_lake(lake: Path, notices: int, trades: int) -> None:
    landing.DOCUMENT_WEIGHT += max(TRADES - trades, 0)  # as many parts and files as a real lake has
    journal = Journal(Lake.create(lake))
    records = market(notices, trades=trades)
    land_records(journal, islice(records, notices - NIGHT))
    land_records(journal, records, "last night")
    publish_register(journal)


def commands(lake: Path) -> Iterator[tuple[str, str, list[str]]]:
    """A label, DuckDB's like work, and the arguments. The company and the holder are the busiest."""
    tables = ("positions", "notices", "documents", "trades")
    positions, notices, documents, trades = (f"'{lake}/{table}/*/*.parquet'" for table in tables)
    scan = f"SELECT max(COLUMNS(*)) FROM {positions}"
    company, holder = api.sql("SELECT mode(company), mode(holder) FROM positions", lake).iloc[0]
    yield "holders", scan, ["holders", company]
    yield "holders --as-of --known", scan, ["holders", company, "--as-of", "2015-06-30", "--known"]
    yield "history", scan, ["history", company]
    yield "positions", scan, ["positions", holder]
    yield "positions --all --format csv", scan, ["positions", holder, "--all", "--format", "csv"]
    yield "changes", f"{scan}; SELECT max(run_id) FROM {documents}", ["changes"]
    yield "changes --since", scan, ["changes", "--since", "2025-12-01"]
    scan_trades = f"SELECT max(COLUMNS(*)) FROM {trades}"
    yield "trades", scan_trades, ["trades", company]
    yield "trades --by year", scan_trades, ["trades", company, "--by", "year"]
    for kind in ("html", "xlsx"):
        yield f"report, {kind}", f"{scan}; {scan_trades}", ["report", company, "--out", f"{lake}-report.{kind}"]
    totals = "SELECT form, count(*), avg(present_pct) FROM {} GROUP BY form"
    yield "sql, totals by form", totals.format(notices), ["sql", totals.format("notices")]
    export = f"COPY (FROM {positions}) TO '/dev/stdout' (FORMAT csv)"
    yield "sql, every position as CSV", export, ["sql", "FROM positions", "--format", "csv"]


def timed(arguments: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the lake is made, and kept for the next time")
    parser.add_argument("--notices", type=int, default=200_000)
    parser.add_argument("--trades", type=int, default=10, help=f"rows in the average notice. Real ones have {TRADES}")
    parser.add_argument("--repeats", type=int, default=5, help="the best of these counts")
    options = parser.parse_args()
    lake = options.folder / f"lake{options.notices}-{options.trades}"
    if not (lake / "positions").exists():
        make_lake(lake, options.notices, options.trades)

    print("| command | processor seconds | DuckDB alone | ratio | by the clock |\n| --- | --- | --- | --- | --- |")
    for label, query, arguments in commands(lake):
        pair = ["-m", "flows.cli", *arguments, "--lake", str(lake)], ["-c", DUCKDB, query]
        runs = [[*timed(pair[0]), *timed(pair[1])] for _ in range(options.repeats)]
        our_clock, ours, its_clock, its = map(min, zip(*runs, strict=True))
        print(f"| `{label}` | {ours:.2f} | {its:.2f} | {ours / its:.1f} | {our_clock / its_clock:.1f} |", flush=True)


if __name__ == "__main__":
    main()
