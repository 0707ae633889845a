"""Times the analysts' commands on a generated lake, each against DuckDB starting and scanning the same table.

python -m benchmarks.analyst FOLDER [--notices 200000]
"""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.analyst_market import market
from formnlu_core.lake import landing
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.register import api
from formnlu_core.register.publishing import publish_register

TRADES = 350  # in the average real notice
SCAN = "import duckdb; duckdb.sql(\"SELECT max(COLUMNS(*)) FROM '{lake}/{table}/*/*.parquet'\").fetchall()"


def make_lake(lake: Path, notices: int) -> None:
    # No command here reads trades, so none are made. The parts are cut as if they had been.
    landing.DOCUMENT_WEIGHT += TRADES
    journal = Journal(Lake.create(lake))
    landing.land_records(journal, market(notices))
    publish_register(journal)


def commands(lake: Path) -> Iterator[tuple[str, str, list[str]]]:
    """A label, the table that is read, and the arguments. The company and the holder are the busiest."""
    company, holder = api.sql("SELECT mode(company), mode(holder) FROM positions", lake).iloc[0]
    yield "holders", "positions", ["holders", company]
    yield "holders --as-of --known", "positions", ["holders", company, "--as-of", "2015-06-30", "--known"]
    yield "history", "positions", ["history", company]
    yield "positions", "positions", ["positions", holder]
    yield "positions --all --format csv", "positions", ["positions", holder, "--all", "--format", "csv"]
    yield "sql, totals by form", "notices", ["sql", "SELECT form, count(*), avg(present_pct) FROM notices GROUP BY 1"]
    yield "sql, every position as CSV", "positions", ["sql", "FROM positions", "--format", "csv"]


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
    parser.add_argument("--repeats", type=int, default=5, help="the best of these counts")
    options = parser.parse_args()
    lake = options.folder / f"lake{options.notices}"
    if not (lake / "positions").exists():
        make_lake(lake, options.notices)

    print("| command | seconds | DuckDB's scan | ratio | ratio of processor time |\n| --- | --- | --- | --- | --- |")
    for label, table, arguments in commands(lake):
        pair = ["-m", "flows.cli", *arguments, "--lake", str(lake)], ["-c", SCAN.format(lake=lake, table=table)]
        runs = [[*timed(pair[0]), *timed(pair[1])] for _ in range(options.repeats)]
        ours, our_work, scan, scan_work = map(min, zip(*runs, strict=True))
        print(f"| `{label}` | {ours:.2f} | {scan:.2f} | {ours / scan:.2f} | {our_work / scan_work:.2f} |", flush=True)


if __name__ == "__main__":
    main()
