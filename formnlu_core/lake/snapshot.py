"""What the journal's index amounts to: which bytes each key holds now, and which reading of them stands."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from formnlu_core.domain.records import Status
from formnlu_core.lake.entries import Correction
from formnlu_core.lake.schemas import TIMESTAMP

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# An entry of the index says what a key held...
KEY_COLUMNS = {
    "entry_id": pa.int64(),
    "source_uri": pa.string(),
    "source_version": pa.string(),
    "size": pa.int64(),
    "faults": pa.int64(),
    "read_at": TIMESTAMP,
    "year": pa.int64(),
    "ticker": pa.string(),
    "headline": pa.string(),
    "released_at": TIMESTAMP,
    "release_estimated": pa.bool_(),
    "forgotten": pa.bool_(),  # true voids the key's earlier entries, but not their readings, which other keys may share
}
# ...and how those bytes were read.
READING_COLUMNS = {
    "document_id": pa.string(),
    "run_id": pa.string(),
    "grade": pa.int64(),
    "status": pa.string(),
    "reason": pa.string(),
    "carrier": pa.string(),
    "pages": pa.int64(),
    "notices": pa.int64(),
    "extractor_version": pa.int64(),
    "weights": pa.string(),
    "summary_only": pa.bool_(),
    "part": pa.int64(),
    "weight": pa.int64(),
}
INDEX_SCHEMA = pa.schema(KEY_COLUMNS | READING_COLUMNS)

# Over `entries`, oldest first, whose keys and bytes are numbered: the index's texts would double the time and memory.
STANDING_ROWS = """
WITH best_readings AS (
    SELECT bytes, row, failed FROM entries WHERE bytes IS NOT NULL
    QUALIFY 1 = row_number() OVER (
        PARTITION BY bytes ORDER BY failed, grade DESC, summary_only, extractor_version DESC, row DESC
    )
), history AS (
    SELECT key, entry.row, coalesce(best.row, entry.row) AS reading, coalesce(best.failed, entry.failed) AS failed
    FROM entries AS entry
    LEFT JOIN best_readings AS best USING (bytes)
    LEFT JOIN (SELECT key, max(row) AS forgotten_at FROM entries WHERE forgotten GROUP BY key) USING (key)
    WHERE entry.row > coalesce(forgotten_at, -1)
), keys AS (
    SELECT max(row) AS latest, arg_max(reading, row) AS last_reading,
        coalesce(arg_max(reading, row) FILTER (NOT failed), last_reading) AS standing
    FROM history GROUP BY key
)
SELECT latest, standing, nullif(last_reading, standing) AS failure FROM keys
"""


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
        """A row for each key, in no order: its latest entry, with the best reading of those bytes under any key.

        Where those bytes cannot be read, the reading is of the last ones under the key that could. `failure` then has
        the reason, and `failed_document_id` names the bytes that failed.
        """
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
    latest, standing, failure = _standing_rows(index).columns
    return pa.table(
        {name: index[name].take(latest) for name in KEY_COLUMNS}
        | {name: index[name].take(standing) for name in READING_COLUMNS}
        | {
            "reading_id": index["entry_id"].take(standing),
            "failed_document_id": index["document_id"].take(failure),
            "failure": index["reason"].take(failure),
        }
    )


def _standing_rows(index: pa.Table) -> pa.Table:
    numbered = {
        name: index[column].combine_chunks().dictionary_encode().indices
        for name, column in (("key", "source_uri"), ("bytes", "document_id"))
    }
    entries = pa.table(
        numbered
        | {name: index[name] for name in ("read_at", "entry_id", "grade", "summary_only", "extractor_version")}
        | {"forgotten": index["forgotten"], "failed": pc.equal(index["status"], Status.FAILED.value)}
        | {"place": np.arange(len(index))}
    )
    # Most entries are the only one of their key and of their bytes, and so stand as they are.
    is_alone = ~index["forgotten"].fill_null(False).to_numpy()
    for numbers in (column.fill_null(0).to_numpy() for column in numbered.values()):
        is_alone &= np.bincount(numbers)[numbers] == 1
    alone = pa.array(np.flatnonzero(is_alone))
    found = pa.table({"latest": alone, "standing": alone, "failure": pa.nulls(len(alone), alone.type)})
    if is_alone.all():
        return found
    contested = entries.filter(~is_alone).sort_by([("read_at", "ascending"), ("entry_id", "ascending")])
    with _database().cursor() as database:
        database.register("entries", contested.append_column("row", pa.array(np.arange(len(contested)))))
        rows = database.sql(STANDING_ROWS).to_arrow_table()
    return pa.concat_tables([found, pa.table(list(map(contested["place"].take, rows.columns)), found.schema.names)])


@cache
def _database() -> "DuckDBPyConnection":
    import duckdb  # 40 MB, which a backfill of distinct files never needs

    return duckdb.connect(config={"threads": 1})  # the other cores are the workers'


def _caught_up(known: Standing, index: pa.Table) -> pa.Table:
    """Works out again only the keys that a new entry names, or that ever held the bytes which it has read."""

    def shares(column: str, table: pa.Table, other: pa.Table) -> pa.ChunkedArray:
        return pc.is_in(table[column], other[column].combine_chunks(), skip_nulls=True)

    def related(entries: pa.Table) -> pa.Table:
        return index.filter(pc.or_(shares("source_uri", index, entries), shares("document_id", index, entries)))

    touched = related(index.filter(pc.invert(pc.is_in(index["entry_id"], known.entry_ids.combine_chunks()))))
    fresh = _documents(related(index.filter(shares("source_uri", index, touched))))
    is_stale = shares("source_uri", known.documents, touched)
    kept = known.documents.filter(pc.invert(is_stale)) if pc.any(is_stale).as_py() else known.documents
    return pa.concat_tables([kept, fresh.filter(shares("source_uri", fresh, touched))])
