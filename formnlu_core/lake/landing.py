"""Puts a batch's readings in the journal, each in its part, and takes keys out of the tables."""

import datetime as dt
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

import pyarrow.compute as pc

from formnlu_core.domain.records import EXTRACTOR_VERSION
from formnlu_core.lake.entries import Extraction, Grade, Source, now
from formnlu_core.lake.journal import INDEX, Journal, records_partition
from formnlu_core.lake.snapshot import rows_where

# A part is rebuilt whole when anything in it changes, so its size bounds the time and memory that publishing takes.
PART_WEIGHT = 200_000  # in trades
DOCUMENT_WEIGHT = 100


def land(
    journal: Journal, run_id: str, readings: Sequence[tuple[Source, Extraction]], summary_only: bool = False
) -> bool:
    """Append the readings in one commit, and say whether they filled a part."""
    index = journal.snapshot().index.select(["document_id", "part", "weight"])
    known = rows_where(index, "document_id", {reading.document_id or "" for _, reading in readings}).drop_null()
    part_of = dict(zip(known["document_id"].to_pylist(), known["part"].to_pylist(), strict=True))
    first_part = open_part = pc.max(index["part"]).as_py() or 1
    filled = pc.sum(rows_where(index, "part", [open_part])["weight"]).as_py() or 0

    partitions: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for source, reading in readings:
        # Bytes that are read again stay in their part, so that a reader never meets their rows twice.
        part, weight = part_of.get(reading.document_id), 0
        if part is None:
            if filled >= PART_WEIGHT:
                open_part, filled = open_part + 1, 0
            part, weight = open_part, DOCUMENT_WEIGHT + reading.trades
            filled += weight
        entry = _entry(source, reading) | {"run_id": run_id, "summary_only": summary_only}
        partitions[INDEX].append(entry | {"part": part, "weight": weight})
        if reading.notices:
            partitions[records_partition(part)].append({"entry_id": entry["entry_id"], "json": reading.record})
    journal.append(partitions)
    return bool(open_part > first_part)


def relabel(journal: Journal, run_id: str, sources: Iterable[Source]) -> None:
    """Record what a manifest now says of documents that need no new reading."""
    entries = [
        _entry(source, Extraction.known(source.document_id)) | {"run_id": run_id, "faults": source.faults}
        for source in sources
    ]
    journal.append({INDEX: entries})


def forget(journal: Journal, uris: Collection[str]) -> None:
    """Void all that the journal says of these keys. Its readings stay, for other keys that hold the same bytes."""
    held = journal.snapshot().where("source_uri", uris).select(["source_uri", "read_at"]).to_pylist()
    entries = [
        _entry(Source(row["source_uri"], 0), Extraction.known(None))
        # Later than what it voids, even if that came from a machine whose clock is ahead.
        | {"read_at": max(now(), row["read_at"] + dt.timedelta(microseconds=1))}
        | {"forgotten": True}
        for row in held
    ]
    journal.append({INDEX: entries})


def _entry(source: Source, reading: Extraction) -> dict[str, Any]:
    if reading.grade is Grade.UNREAD:  # for all we know, the key still holds what it did
        reading = replace(reading, document_id=source.document_id)
    return {
        "entry_id": secrets.randbits(63),
        "source_uri": source.uri,
        "source_version": source.version,
        "size": source.size,
        "document_id": reading.document_id,
        "faults": 0 if reading.grade in (Grade.FINAL, Grade.KNOWN) else source.faults + 1,
        "read_at": reading.read_at,
        **asdict(source.lodgement),
        "grade": reading.grade,
        "status": reading.status,
        "reason": reading.reason,
        "carrier": reading.carrier,
        "pages": reading.pages,
        "notices": reading.notices,
        "extractor_version": EXTRACTOR_VERSION,
        "weights": reading.weights,
    }
