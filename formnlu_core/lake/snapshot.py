"""What the journal's index amounts to: which bytes each key holds now, and which reading of them stands."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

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


@dataclass
class Snapshot:
    """The journal at one version."""

    version: int
    index: pa.Table
    corrections: list[Correction]  # oldest first

    @cached_property
    def documents(self) -> pa.Table:
        """A row for each key: its latest entry, with the best reading of those bytes under any key."""
        latest = np.unique(_first_of_kind(self.index, "source_uri", LATEST_FIRST))
        best = _first_of_kind(self.index, "document_id", BEST_FIRST + LATEST_FIRST)[latest]
        keys, readings = self.index.select(KEY_COLUMNS).take(latest), self.index.select(READING_COLUMNS).take(best)
        return pa.table(
            [*keys.columns, *readings.columns, self.index["entry_id"].take(best)], [*INDEX_SCHEMA.names, "reading_id"]
        )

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
