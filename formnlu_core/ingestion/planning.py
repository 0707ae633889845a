"""Chooses what a run will read."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from formnlu_core.domain.records import EXTRACTOR_VERSION, Status
from formnlu_core.ingestion.manifest import ManifestRow, match_manifest
from formnlu_core.lake.entries import Grade, Lodgement, Source
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.reading import read_table
from formnlu_core.lake.snapshot import Snapshot, rows_where
from formnlu_core.lake.years import year_in_key, year_of_source
from formnlu_core.models.inference import weights_id
from formnlu_core.storage.base import StorageError, Store, StoredObject

MOST_TRIES = 3  # for an object that meets a passing fault each time


@dataclass(slots=True)
class Plan:
    sources: list[Source] = field(default_factory=list)  # to read
    relabelled: list[Source] = field(default_factory=list)  # already read, but the manifest has news of them
    undated: list[str] = field(default_factory=list)
    unlisted: list[StorageError] = field(default_factory=list)
    listed: int = 0
    unchanged: int = 0
    unmatched_manifest_rows: int = 0


def plan_ingest(
    source: Store,
    snapshot: Snapshot,
    *,
    ours: Sequence[str],
    manifest: Sequence[ManifestRow] = (),
    years: Collection[int] = (),
    summary_only: bool = False,
) -> Plan:
    """All that is new, changed or owed another try. `ours`, the lake and the manifest, may lie in the source."""
    unlisted: list[StorageError] = []
    listing = {source.uri(found.key): found for found in source.list(on_error=unlisted.append)}
    for location in ours:
        if location.startswith(source.location):
            listing = {uri: found for uri, found in listing.items() if not f"{uri}/".startswith(f"{location}/")}
    lodgements, unmatched = match_manifest(manifest, listing) if manifest else ({}, 0)
    plan = Plan(unlisted=unlisted, listed=len(listing), unmatched_manifest_rows=unmatched)

    # On most nights nearly every object is settled, so the rest are picked out before anything is built for them.
    unsettled = _unsettled(listing, snapshot.documents, summary_only)
    if not years:
        listing = {uri: found for uri, found in listing.items() if uri in unsettled or uri in lodgements}
        plan.unchanged = plan.listed - len(listing)
    known, source_year = known_sources(snapshot, listing), year_of_source(source.location)

    for uri, found in listing.items():
        last = known.get(uri) or Source(uri, found.size)
        lodgement = lodgements.get(uri, last.lodgement)
        lodgement = replace(lodgement, year=lodgement.year or year_in_key(found.key) or source_year)
        if years and lodgement.year is None:
            plan.undated.append(uri)
        elif years and lodgement.year not in years:
            continue
        elif uri in unsettled:
            faults = last.faults if last.version == found.version else 0
            plan.sources.append(Source(uri, found.size, found.version, lodgement, faults, last.document_id))
        elif lodgement == last.lodgement:
            plan.unchanged += 1
        elif last.document_id is None:  # it has no reading that a new entry could point to
            plan.sources.append(replace(last, lodgement=lodgement))
        else:
            plan.unchanged += 1
            plan.relabelled.append(replace(last, lodgement=lodgement))
    if read := _already_read(snapshot, {source.size for source in plan.sources}, summary_only):
        plan.sources = [replace(source, already_read=read.get(source.size, frozenset())) for source in plan.sources]
    return plan


def plan_reprocess(
    lake: Lake,
    snapshot: Snapshot,
    statuses: Collection[Status],
    years: Collection[int],
    versions: Collection[int],
    outdated: bool = False,
) -> Plan:
    """The documents that meet every filter given, as the published table shows them."""
    documents = read_table(lake, "documents", ["source_uri", "status", "lodged_year", "extractor_version", "weights"])
    listed = len(documents)
    for column, wanted in (("status", statuses), ("lodged_year", years), ("extractor_version", versions)):
        if wanted:
            documents = rows_where(documents, column, wanted)
    # What a newer extractor has read would stand anyway.
    documents = documents.filter(pc.field("extractor_version") <= EXTRACTOR_VERSION)
    if outdated:
        documents = documents.filter(~_is_up_to_date())
    known = known_sources(snapshot, documents["source_uri"].to_pylist())
    return Plan([replace(source, faults=0) for source in known.values()], listed=listed)


def known_sources(snapshot: Snapshot, uris: Collection[str]) -> dict[str, Source]:
    """What the lake holds under these keys, part by part."""
    found = snapshot.where("source_uri", uris).sort_by([("part", "ascending"), ("source_uri", "ascending")])
    last_held = pc.if_else(found["failure"].is_valid(), found["failed_document_id"], found["document_id"])
    found = found.append_column("last_held", last_held)
    columns = ["source_uri", "size", "source_version", "faults", "last_held"]
    columns += [lodged.name for lodged in fields(Lodgement)]
    return {
        uri: Source(uri, size, version, Lodgement(*lodgement), faults, document_id)
        for uri, size, version, faults, document_id, *lodgement in zip(
            *(found[name].to_pylist() for name in columns), strict=True
        )
    }


def _is_up_to_date() -> pc.Expression:
    """Whether this extractor made the reading, with these weights. A file that never reached a model names none."""
    weights = pc.field("weights")
    return (pc.field("extractor_version") == EXTRACTOR_VERSION) & (weights.is_null() | (weights == weights_id()))


def _already_read(snapshot: Snapshot, sizes: Collection[int], summary_only: bool) -> dict[int, frozenset[str]]:
    """By size, the bytes whose reading would only be repeated. Failures are repeated, so that each run counts them."""
    readings = rows_where(snapshot.index, "size", sizes)
    if not readings:
        return {}
    wanted = (pc.field("grade") == Grade.FINAL.value) & (pc.field("status") != Status.FAILED.value) & _is_up_to_date()
    readings = readings.filter(wanted if summary_only else wanted & ~pc.field("summary_only"))
    by_size: dict[int, set[str]] = defaultdict(set)
    for size, document_id in zip(readings["size"].to_pylist(), readings["document_id"].to_pylist(), strict=True):
        by_size[size].add(document_id)
    return {size: frozenset(found) for size, found in by_size.items()}


def _unsettled(listing: Mapping[str, StoredObject], documents: pa.Table, summary_only: bool) -> set[str]:
    """The listed keys that are new or changed, or whose version is owed a further reading."""
    uris = pa.array(list(listing), pa.string())
    versions = pa.array([found.version for found in listing.values()], pa.string())
    places = pc.index_in(documents["source_uri"], uris)
    faults = documents["faults"].fill_null(0).to_numpy()
    owed = faults > 0
    if not summary_only:
        owed |= pc.and_(documents["summary_only"], documents["failure"].is_null()).fill_null(False).to_numpy()
    same = pc.equal(versions.take(places), documents["source_version"]).fill_null(False).to_numpy()
    is_unsettled = np.ones(len(uris), bool)
    is_unsettled[places.filter(same & (~owed | (faults >= MOST_TRIES))).to_numpy()] = False
    return set(uris.filter(is_unsettled).to_pylist())
