"""How the pipeline scales, on Linux: `python -m benchmarks.scale WORK_FOLDER [ROW...]`. See docs/scale.md."""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.scale_inputs import YEARS, notices, old_lake, once, pictures, upload
from benchmarks.scale_timing import Timing, formnlu, last_run, timed
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.reading import read_table
from formnlu_core.storage.opening import open_store
from tests.support.s3_server import find_minio, running_minio

NOTICES = 2000


def workspace(folder: Path) -> Path:
    """Makes it, and has the commands keep their own Prefect server and cache there."""
    (work := folder.resolve()).mkdir(parents=True, exist_ok=True)
    os.environ.pop("PREFECT_API_URL", None)
    os.environ.update(PREFECT_HOME=str(work / "prefect"), XDG_CACHE_HOME=str(work / "cache"))
    return work


@contextmanager
def scratch(work: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=work) as folder:
        yield Path(folder)


@contextmanager
def s3_server(folder: Path) -> Iterator[tuple[dict[str, str], psutil.Process]]:
    with running_minio(find_minio() or sys.exit("Run `make s3-server` first"), folder) as (environment, server):
        os.environ.update(environment)
        yield environment, psutil.Process(server.pid)


def one_notice(work: Path) -> Path:
    return notices(work, 1, small=True)


def workers(work: Path) -> None:
    source = notices(work, 1000, first_seed=10_000)
    start = formnlu("extract", "--json", one_notice(work)).wall
    one, two = (formnlu("extract", "--json", source, "--workers", count).wall for count in (1, 2))
    print(f"extract: {one:.1f} s on one worker, {two:.1f} s on two: {(one - start) / (two - start):.2f}x less start-up")
    with scratch(work) as folder:
        for count in (1, 2):
            formnlu("ingest", source, "--lake", folder / str(count), "--workers", count)
        one, two = (last_run(folder / str(count))["seconds"] for count in (1, 2))
    print(f"ingest: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}x, over the flow run")


def scans(work: Path) -> None:
    start = formnlu("extract", "--json", pictures(work, 1)).wall
    few, two, one = (
        formnlu("extract", "--json", pictures(work, count), "--workers", lanes)
        for count, lanes in ((24, 2), (240, 2), (240, 1))
    )
    ratio = (one.wall - start) / (two.wall - start)
    print(f"extract of 240: {one.wall:.1f} s on one worker, {two.wall:.1f} s on two: {ratio:.2f}x less start-up")
    print(f"24 notices: {_peaks(few)}\n240 notices: {_peaks(two)}")


def overhead(work: Path, small: bool = False) -> None:
    """Each command is also run on one notice, and that is taken off as its start-up."""
    sources = {"warm": one_notice(work), "one": one_notice(work), "all": notices(work, NOTICES, small=small)}
    extract = {name: formnlu("extract", "--json", source, "--workers", 1) for name, source in sources.items()}
    ingest, serving = {}, {}
    with scratch(work) as folder, s3_server(folder) as (environment, server):
        for name, source in sources.items():
            bucket, before = upload(environment, source, name), sum(server.cpu_times()[:2])
            ingest[name] = formnlu("ingest", bucket, "--lake", f"s3://warm/{name}", "--workers", 1)
            serving[name] = sum(server.cpu_times()[:2]) - before
        run = last_run("s3://warm/all")
    served = serving["all"] - serving["one"]
    for clock, less in (("processor", 0.0), ("wall", served)):
        alone, flow = (getattr(runs["all"], clock) - getattr(runs["one"], clock) for runs in (extract, ingest))
        print(f"{clock} time: extract {alone:.1f} s, ingest {flow - less:.1f} s: {alone / (flow - less):.0%}")
    print(f"ingest's start-up {ingest['one'].wall:.1f} s; the S3 server's own time {served:.1f} s")
    print(", ".join(f"{name} {value:.1f}" for name, value in run.items() if name.endswith("_seconds")))


def overhead_small(work: Path) -> None:
    """The hardest case: notices so short that the cost of each fetch and task shows."""
    overhead(work, small=True)


def quiet_night(work: Path) -> None:
    folder = old_lake(work, 200_000)
    listings, nights = [], []
    for _ in range(3):
        started = time.perf_counter()
        count = len(list(open_store(str(folder / "inbox")).list()))
        listings.append(time.perf_counter() - started)
        formnlu("ingest", folder / "inbox", "--lake", folder / "lake")
        run = last_run(folder / "lake")
        assert (run["unchanged"], run["documents"]) == (count, 0)
        nights.append(run["seconds"])
    listing, night = statistics.median(listings), statistics.median(nights)
    print(f"{count:,} known files: listing {listing:.2f} s, the flow run {night:.2f} s: {night / listing:.2f}x")


def landing(work: Path) -> None:
    """A night's notices are of one year. Those of a backfill may touch every year's files."""
    scattered = notices(work, 100, first_seed=20_000)
    night = once(work / "night", lambda folder: _gather(scattered, folder / str(YEARS[-1])))
    for name, source in (("of one year", night), (f"of {len(YEARS)} years", scattered)):
        small, large = (_landing_seconds(work, source, count) for count in (20_000, 200_000))
        for step in small:
            print(f"{name}, {step}: {large[step]:.2f} s and {small[step]:.2f} s: {large[step] / small[step]:.2f}x")


def _gather(source: Path, folder: Path) -> None:
    folder.mkdir()
    for file in source.rglob("*.pdf"):
        shutil.copy(file, folder)


def _landing_seconds(work: Path, source: Path, count: int) -> dict[str, float]:
    runs = []
    for _ in range(3):
        with scratch(work) as folder:
            # Links will do for a copy, as no file of a lake is ever written in place.
            lake = shutil.copytree(old_lake(work, count) / "lake", folder / "lake", copy_function=os.link)
            formnlu("ingest", source, "--lake", lake, "--workers", 1)
            run = last_run(lake)
        runs.append((run["land_seconds"], run["land_seconds"] + run["register_seconds"], run["seconds"]))
    medians = map(statistics.median, zip(*runs, strict=True))
    return dict(zip(("landing", "with the register", "the flow run"), medians, strict=True))


def cold_start(work: Path) -> None:
    def median(run: Callable[[], Timing]) -> float:
        return statistics.median(run().wall for _ in range(5))

    extract = median(lambda: formnlu("extract", one_notice(work)))
    prefect = median(lambda: timed([sys.executable, "-c", "import prefect"]))
    print(f"extract of one notice {extract:.2f} s, import prefect {prefect:.2f} s")


def memory(work: Path) -> None:
    for count in (NOTICES // 10, NOTICES):
        with scratch(work) as lake:
            print(f"{count:,} notices:", _peaks(formnlu("ingest", notices(work, count), "--lake", lake)))


def backfill(work: Path) -> None:
    """From S3 to S3. The larger run is killed twice."""
    with scratch(work) as folder, s3_server(folder) as (environment, _):
        for count, kills in ((2_000, ()), (20_000, (0.3, 0.6))):
            source = upload(environment, notices(work, count, small=True), f"in-{count}")
            lake = f"{upload(environment, folder / 'nothing', f'out-{count}')}/lake"
            command = "backfill", source, "--lake", lake, "--year", "2005-2024"
            runs = [formnlu(*command, kill_when=_published(lake, count * share)) for share in kills]
            runs.append(formnlu(*command))
            found = read_table(Lake.open(lake), "notices", ["notice_id"])["notice_id"]
            print(f"{count:,} objects, {len(kills)} kills: {len(found):,} notices, {len(found.unique()):,} distinct")
            print(" ", Counter(read_table(Lake.open(lake), "documents", ["status"])["status"].to_pylist()))
            for run in runs:
                print(f"  {run.wall:.0f} s:", _peaks(run))


def _published(lake: str, count: float) -> Callable[[], bool]:
    def enough() -> bool:
        time.sleep(2)
        return len(read_table(Lake(open_store(lake)), "documents", ["size"])) >= count

    return enough


def _peaks(timing: Timing) -> str:
    return ", ".join(f"{role} {megabytes:.0f} MB" for role, megabytes in sorted(timing.peak_mb.items()))


ROWS = {
    row.__name__: row
    for row in (workers, scans, overhead, overhead_small, quiet_night, landing, cold_start, memory, backfill)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the inputs, which are kept for the next time")
    parser.add_argument("rows", nargs="*", metavar="row", help=f"any of {', '.join(ROWS)}; all by default")
    given = parser.parse_args()
    work = workspace(given.work)
    for name in given.rows or ROWS:
        print(f"\n{name}", flush=True)
        ROWS[name](work)
