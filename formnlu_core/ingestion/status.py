"""What has happened in a lake, from its published tables."""

from collections import Counter, defaultdict
from dataclasses import dataclass, fields

import pyarrow.compute as pc

from formnlu_core.domain.records import Status
from formnlu_core.lake.entries import Run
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


def lake_status(lake: Lake, last_runs: int) -> LakeStatus:
    runs = read_table(lake, "runs", [field.name for field in fields(Run)]).sort_by([("started_at", "descending")])
    documents = read_table(lake, "documents", ["source_uri", "lodged_year", "carrier", "status", "reason"])

    counts: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for row in documents.group_by(["lodged_year", "carrier", "status"]).aggregate([([], "count_all")]).to_pylist():
        counts[row["lodged_year"], row["carrier"] or ""][row["status"]] = row["count_all"]
    failed = documents.filter(pc.field("status") == Status.FAILED.value)
    reasons = failed.group_by("reason").aggregate([([], "count_all"), ("source_uri", "min")])

    return LakeStatus(
        [Run(**row) for row in runs[:last_runs].to_pylist()],
        [
            Coverage(year, carrier or None, {status.value: found[status] for status in Status})
            for (year, carrier), found in sorted(counts.items())
        ],
        [
            Failure(row["reason"], row["count_all"], row["source_uri_min"])
            for row in reasons.sort_by([("count_all", "descending"), ("reason", "ascending")]).to_pylist()
        ],
    )
