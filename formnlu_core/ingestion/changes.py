"""What reading documents again has changed."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from formnlu_core.domain.encoding import decode_record
from formnlu_core.domain.records import Notice
from formnlu_core.lake.entries import Extraction, Grade, Source
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.schemas import ROW_TABLES, columns_of


def changes(journal: Journal, results: Sequence[tuple[Source, Extraction]]) -> Iterator[tuple[str, list[str]]]:
    """For each key whose record these readings will alter, how. To be asked before they land."""
    readings = {source.uri: reading for source, reading in results if reading.grade is Grade.FINAL}
    held = journal.snapshot().where("source_uri", readings).select(["source_uri", "status", "part", "reading_id"])
    for part, in_part in groupby(held.sort_by("part").to_pylist(), itemgetter("part")):
        rows = list(in_part)
        records = dict(journal.records(part, [row["reading_id"] for row in rows]))
        for row in rows:
            reading, record = readings[row["source_uri"]], records.get(row["reading_id"])
            found = [f"status {row['status']} → {reading.status}"] if row["status"] != reading.status else []
            if record != reading.record:
                before = decode_record(record).notices if record else []
                found += _differences(before, decode_record(reading.record).notices)
            if found:
                yield row["source_uri"], found


def _differences(before: Sequence[Notice], after: Sequence[Notice]) -> Iterator[str]:
    if len(before) != len(after):
        yield f"notices {len(before)} → {len(after)}"
    for old, new in zip(before, after, strict=False):
        for column in columns_of(Notice):
            if (was := getattr(old, column.name)) != (now := getattr(new, column.name)):
                yield f"{column.name} {was} → {now}"
        for table in ROW_TABLES:
            if (was := getattr(old, table)) != (now := getattr(new, table)):
                yield f"{table} {len(was)} → {len(now)} rows" if len(was) != len(now) else f"{table} altered"
