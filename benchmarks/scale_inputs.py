"""What the scale benchmarks run on. Each input is made once, from seeds, and kept in the work folder."""

import hashlib
import os
import random
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.analyst_market import market
from formnlu_core.lake.entries import Extraction, Lodgement, Source
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.landing import land
from formnlu_core.lake.publishing import publish
from formnlu_core.register.publishing import publish_register
from formnlu_core.samples.files import Medium, make_sample
from formnlu_core.storage.folder import FolderStore
from tests.support.s3_server import client

MEAN_TRADES = 350
YEARS = range(2005, 2025)


def once(folder: Path, make: Callable[[Path], None]) -> Path:
    done = folder.with_suffix(".done")
    if not done.exists():
        folder.mkdir(parents=True, exist_ok=True)
        make(folder)
        done.touch()
    return folder


def notices(work: Path, count: int, first_seed: int = 0, small: bool = False) -> Path:
    """Distinct digital notices, in a folder for each year. Unless `small`, their trades are as uneven as real ones."""

    def make(folder: Path) -> None:
        rng = random.Random(first_seed)
        draws = [min(rng.lognormvariate(3.4, 2.4), 6000) for _ in range(count)]
        scale = MEAN_TRADES * count / sum(draws)
        trades = [3 if small else max(1, round(draw * scale)) for draw in draws]
        paths = [folder / str(YEARS[n * len(YEARS) // count]) / f"{first_seed + n:08}.pdf" for n in range(count)]
        with ProcessPoolExecutor() as processes:
            list(processes.map(_write_notice, paths, trades, [small] * count, chunksize=20))

    return once(work / f"notices-{count}-{first_seed}{'-small' * small}", make)


def _write_notice(path: Path, trades: int, plain: bool) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(make_sample(int(path.stem), trades=trades, plain=plain).data)


def pictures(work: Path, count: int) -> Path:
    """Distinct notices of one to three pages at 200 dpi: scanned, faxed and handwritten in turn."""

    def make(folder: Path) -> None:
        with ProcessPoolExecutor() as processes:
            list(processes.map(_write_picture, [folder] * count, range(count)))

    return once(work / f"pictures-{count}", make)


def _write_picture(folder: Path, number: int) -> None:
    sample = make_sample(30_000 + number, medium=(Medium.SCAN, Medium.FAX, Medium.HANDWRITTEN)[number % 3])
    (folder / f"{number:04}{sample.suffix}").write_bytes(sample.data)


def upload(environment: dict[str, str], folder: Path, bucket: str) -> str:
    s3 = client(environment)
    s3.create_bucket(Bucket=bucket)
    with ThreadPoolExecutor(4) as threads:
        list(
            threads.map(
                lambda path: s3.put_object(Bucket=bucket, Key=str(path.relative_to(folder)), Body=path.read_bytes()),
                folder.rglob("*.pdf"),
            )
        )
    return f"s3://{bucket}"


def old_lake(work: Path, count: int) -> Path:
    """A folder with an `inbox` of empty files, and a `lake` that holds a notice for each.

    The notices have no trades, which would take an hour to make. Each is weighed as if it had, so the lake has as many
    parts and files as a real one.
    """

    def make(folder: Path) -> None:
        inbox = FolderStore(folder / "inbox")
        for number in range(count):
            path = inbox.root / str(YEARS[number * len(YEARS) // count]) / f"{number:08}.pdf"
            path.parent.mkdir(parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT))
        journal = Journal(Lake.create(folder / "lake"))
        readings = (
            (
                Source(inbox.uri(found.key), found.size, found.version, Lodgement(int(found.key[:4]))),
                replace(Extraction.of(record, hashlib.sha256(found.key.encode()).hexdigest()), trades=MEAN_TRADES),
            )
            for found, record in zip(inbox.list(), market(count), strict=False)
        )
        while batch := list(islice(readings, 2000)):
            land(journal, "benchmark", batch)
            journal.compact()
        publish(journal)
        publish_register(journal)

    return once(work / f"old-{count}", make)
