"""Notices to put in a lake, and ways to see what came out."""

import functools
import hashlib
import random
import re
import time
import zipfile
from itertools import islice
from pathlib import Path

import pyarrow.parquet as pq

from formnlu_core.domain.records import Record, Status
from formnlu_core.lake.entries import Extraction, Lodgement, Source
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.landing import land
from formnlu_core.lake.publishing import publish
from formnlu_core.lake.reading import read_table
from formnlu_core.lake.schemas import TABLES
from formnlu_core.lake.years import year_in_key
from formnlu_core.samples.facts import invent_notice
from formnlu_core.samples.files import make_sample
from formnlu_core.storage.opening import open_store

OF_THE_RUN = {"run_id", "read_at"}


@functools.cache
def notice_pdf(seed):
    return make_sample(seed, plain=True).data


def fill(location, files):
    """Puts files in a folder or under an S3 prefix. A number stands for that seed's notice."""
    store = open_store(str(location))
    if not str(location).startswith("s3://"):
        store.check_writable()
    for key, content in files.items():
        store.write(key, notice_pdf(content) if isinstance(content, int) else content)
    return str(location)


def land_records(journal, records, run_id="import"):
    """Land and publish records that were read apart from a flow. A file that is not at hand is known by its name."""
    remaining = iter(records)
    while batch := list(islice(remaining, 2000)):
        readings = []
        for record in batch:
            path = Path(record.file)
            data = path.read_bytes() if path.is_file() else record.file.encode()
            source = Source(record.file, len(data), lodgement=Lodgement(year_in_key(record.file)))
            readings.append((source, Extraction.of(record, hashlib.sha256(data).hexdigest())))
        land(journal, run_id, readings)
    journal.compact()
    publish(journal)


def released_lake(location, version=1):
    """A lake as the release of that format wrote it. tests/lake/released says what it holds."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "lake" / "released" / f"format-{version}.zip") as archive:
        fill(location, {name: archive.read(name) for name in archive.namelist()})
    return location


def rows(lake, table):
    return read_table(Lake.open(lake), table).to_pylist()


def read(key, document_id, year=None, notices=1, **facts):
    """As if these bytes had been read from this key."""
    found = [invent_notice(random.Random(f"{document_id}{place}"), "604") for place in range(notices)]
    for name, value in facts.items():
        setattr(found[0], name, value)
    record = Record(file=key, status=Status.NEEDS_REVIEW if found[0].review else Status.OK, notices=found)
    return Source(key, 1, lodgement=Lodgement(year)), Extraction.of(record, document_id)


def land_and_publish(journal, *readings, **options):
    land(journal, "run", readings, **options)
    publish(journal)


def notices(lake, *columns):
    return sorted(tuple(row[name] for name in columns) for row in rows(lake, "notices"))


def by_name(lake):
    """The documents, by the last part of their keys."""
    return {row["source_uri"].rpartition("/")[2]: row for row in rows(lake, "documents")}


def contents(lake):
    """All that two lakes of the same source must have in common."""
    return {
        table: sorted(repr({name: row[name] for name in row if name not in OF_THE_RUN}) for row in rows(lake, table))
        for table in TABLES
        if table != "runs"
    }


def assert_only_finished_files(folder):
    for table in TABLES:
        for path in (folder / table).rglob("*"):
            if path.is_file():
                assert path.suffix == ".parquet"
                assert pq.ParquetFile(path).read().schema.names == TABLES[table].schema.names


def complaints(stderr):
    """All but the lines of progress, which depend on how fast the machine is."""
    return re.sub(r"(?m)^Read [\d,]+ of .*\n", "", stderr)


def eventually(condition, seconds=120):
    """The condition's value, once it is true."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return value
