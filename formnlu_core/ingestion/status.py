"""What has happened in a lake."""

import datetime as dt
from collections import Counter, defaultdict
from dataclasses import dataclass, fields

import pyarrow.compute as pc

from formnlu_core.domain.records import Status
from formnlu_core.lake.entries import Run, RunState, now
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.reading import read_table


@dataclass(frozen=True, slots=True)
class Coverage:
    year: int
    carrier: str | None
    statuses: dict[str, int]  # documents with each


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str
    documents: int
    example: str


@dataclass(frozen=True, slots=True)
class LakeStatus:
    runs: list[Run]  # the latest first
    coverage: list[Coverage]
    failures: list[Failure]  # the commonest first
    last_ingest: dt.datetime | None  # when the last `ingest` that completed did so
    overdue: bool


def lake_status(lake: Lake, last_runs: int, overdue_after: dt.timedelta) -> LakeStatus:
    runs = _runs(lake)
    # A backfill or a reprocess takes in no news, so it must not hide a schedule that has stopped.
    ingests = [run.finished_at for run in runs if run.command == "ingest" and run.state == RunState.COMPLETED]
    last_ingest = max(filter(None, ingests), default=None)
    documents = read_table(lake, "documents", ["source_uri", "lodged_year", "carrier", "status", "reason"])

    counts: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for row in documents.group_by(["lodged_year", "carrier", "status"]).aggregate([([], "count_all")]).to_pylist():
        counts[row["lodged_year"], row["carrier"] or ""][row["status"]] = row["count_all"]
    failed = documents.filter(pc.field("status") == Status.FAILED.value)
    reasons = failed.group_by("reason").aggregate([([], "count_all"), ("source_uri", "min")])

    return LakeStatus(
        runs[::-1][:last_runs],
        [
            Coverage(year, carrier or None, {status.value: found[status] for status in Status})
            for (year, carrier), found in sorted(counts.items())
        ],
        [
            Failure(row["reason"], row["count_all"], row["source_uri_min"])
            for row in reasons.sort_by([("count_all", "descending"), ("reason", "ascending")]).to_pylist()
        ],
        last_ingest,
        last_ingest is None or now() - last_ingest > overdue_after,
    )


def _runs(lake: Lake) -> list[Run]:
    """Oldest first."""
    published = read_table(lake, "runs", [field.name for field in fields(Run)]).sort_by("started_at").to_pylist()
    runs = [Run(**{name: value for name, value in row.items() if value is not None}) for row in published]
    if any(run.state == RunState.UNFINISHED for run in runs):  # only the journal knows how far it has got
        from formnlu_core.lake.journal import Journal

        return Journal(lake).runs()
    return runs
