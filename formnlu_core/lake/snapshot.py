"""What the journal's index amounts to: which bytes each key holds now, and which reading of them stands."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from formnlu_core.lake.entries import Correction
from formnlu_core.lake.schemas import TIMESTAMP

# An entry of the index says what a key held...
KEY_COLUMNS = {
    "entry_id": pa.int64(),
    "source_uri": pa.string(),
    "source_version": pa.string(),
    "size": pa.int64(),
    "document_id": pa.string(),
    "faults": pa.int64(),
    "run_id": pa.string(),
    "read_at": TIMESTAMP,
    "year": pa.int64(),
    "ticker": pa.string(),
    "headline": pa.string(),
    "released_at": TIMESTAMP,
}
# ...and how those bytes were read.
READING_COLUMNS = {
    "grade": pa.int64(),
    "status": pa.string(),
    "reason": pa.string(),
    "carrier": pa.string(),
    "pages": pa.int64(),
    "extractor_version": pa.int64(),
    "summary_only": pa.bool_(),
    "part": pa.int64(),
    "weight": pa.int64(),
}
INDEX_SCHEMA = pa.schema(KEY_COLUMNS | READING_COLUMNS)
LATEST_FIRST = [("read_at", "descending"), ("entry_id", "descending")]
BEST_FIRST = [("grade", "descending"), ("extractor_version", "descending"), ("summary_only", "ascending")]


class Standing(NamedTuple):
    entry_ids: pa.ChunkedArray
    documents: pa.Table  # that those entries amount to


@dataclass
class Snapshot:
    """The journal at one version."""

    version: int
    index: pa.Table
    corrections: list[Correction]  # oldest first
    worked_out: Standing | None = None  # for this index, or an earlier one that it has grown from

    @property
    def documents(self) -> pa.Table:
        """A row for each key, in no order: its latest entry, with the best reading of those bytes under any key."""
        known = self.worked_out
        if known is None or len(known.entry_ids) < len(self.index):
            documents = _caught_up(known, self.index) if known else _documents(self.index)
            known = self.worked_out = Standing(self.index["entry_id"], documents)
        return known.documents

    @cached_property
    def fingerprints(self) -> dict[int, str]:
        """For each part, a value that changes whenever its rows might."""
        sums = self.documents.group_by("part", use_threads=False).aggregate(
            [("entry_id", "sum"), ("reading_id", "sum")]  # the identifiers are random, and the sums wrap around
        )
        marks = {row["part"]: f"{row['entry_id_sum']:x}/{row['reading_id_sum']:x}" for row in sums.to_pylist()}
        corrected = self.corrections_by_document
        for row in self.where("document_id", corrected).select(["document_id", "part"]).to_pylist():
            marks[row["part"]] += f"/{len(corrected[row['document_id']])}"
        return marks

    @cached_property
    def corrections_by_document(self) -> dict[str, list[Correction]]:
        found: dict[str, list[Correction]] = {}
        for correction in self.corrections:
            found.setdefault(correction.notice_id.rpartition("-")[0], []).append(correction)
        return found

    def where(self, column: str, values: Collection[str | int]) -> pa.Table:
        return rows_where(self.documents, column, values)


NOTHING = Snapshot(-1, INDEX_SCHEMA.empty_table(), [])


def rows_where(table: pa.Table, column: str, values: Collection[str | int]) -> pa.Table:
    return table.filter(pc.is_in(table[column], pa.array(list(values), table[column].type)))


def _documents(index: pa.Table) -> pa.Table:
    latest = np.unique(_first_of_kind(index, "source_uri", LATEST_FIRST))
    best = _first_of_kind(index, "document_id", BEST_FIRST + LATEST_FIRST)[latest]
    keys, readings = index.select(KEY_COLUMNS).take(latest), index.select(READING_COLUMNS).take(best)
    columns = [*keys.columns, *readings.columns, index["entry_id"].take(best)]
    return pa.table(columns, [*INDEX_SCHEMA.names, "reading_id"])


def _caught_up(known: Standing, index: pa.Table) -> pa.Table:
    """Works out again only the keys that a new entry names, or whose bytes it has read."""

    def shares(column: str, table: pa.Table, other: pa.Table) -> pa.ChunkedArray:
        return pc.is_in(table[column], other[column].combine_chunks(), skip_nulls=True)

    def related(table: pa.Table, other: pa.Table) -> pa.ChunkedArray:
        return pc.or_(shares("source_uri", table, other), shares("document_id", table, other))

    new = index.filter(pc.invert(pc.is_in(index["entry_id"], known.entry_ids.combine_chunks())))
    is_stale = related(known.documents, new)
    keys = ["source_uri", "document_id"]
    touched = pa.concat_tables([new.select(keys), known.documents.select(keys).filter(is_stale)])
    fresh = _documents(index.filter(related(index, touched)))
    kept = known.documents.filter(pc.invert(is_stale)) if pc.any(is_stale).as_py() else known.documents
    return pa.concat_tables([kept, fresh.filter(shares("source_uri", fresh, touched))])


def _first_of_kind(table: pa.Table, column: str, order: list[tuple[str, str]]) -> NDArray[np.int64]:
    """For each row, the first row, in that order, with the same value in the column. A null is like no other."""
    count = len(table)
    ranked = pc.sort_indices(table, order).to_numpy().astype(np.int64)
    kinds = table[column].combine_chunks().dictionary_encode().indices.fill_null(-1).to_numpy()
    kinds = np.where(kinds < 0, count + np.arange(count), kinds)
    first_rank = np.full(2 * count, count)
    np.minimum.at(first_rank, kinds[ranked], np.arange(count))
    firsts: NDArray[np.int64] = ranked[first_rank[kinds]]
    return firsts
