"""Publishes tables that are computed from the published ones."""

import hashlib
from collections.abc import Callable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from formnlu_core.lake.ledger import digest, files_present, is_current, key_of, read_ledger, replace_part
from formnlu_core.storage.base import Store


def publish_whole(store: Store, version: int, fingerprint: str, name: str, table: pa.Table) -> None:
    """Only the years whose rows have changed are written. `version` is the journal's, from before it was computed."""
    present = files_present(store, [name])
    if not is_current(name, read_ledger(store), fingerprint, present):
        files = {(name, year): rows for year, rows in by_year(table).items()}
        digests = {key_of(name, name, year): _digest_of_rows(rows) for (_, year), rows in files.items()}
        replace_part(store, name, version, fingerprint, files, present, table.schema, digests)


def publish_in_parts(
    store: Store,
    version: int,
    fingerprints: Mapping[str, str],
    name: str,
    schema: pa.Schema,
    build: Callable[[str], pa.Table],
) -> None:
    """For a table too large to compute whole: only a part whose fingerprint is new is built. Others are emptied."""
    ledger, present = read_ledger(store), files_present(store, [name])
    prefix = f"{name}-"
    known = {part.removeprefix(prefix) for part in (*ledger, *present) if part.startswith(prefix)}
    for part in sorted({"empty", *known, *fingerprints}):
        fingerprint = fingerprints.get(part, digest(str(schema)))
        if not is_current(prefix + part, ledger, fingerprint, present):
            years = by_year(build(part) if part in fingerprints else schema.empty_table())
            files = {(name, year): rows for year, rows in years.items() if rows or part == "empty"}
            replace_part(store, prefix + part, version, fingerprint, files, present, schema)


def by_year(table: pa.Table) -> dict[int, pa.Table]:
    if "lodged_year" not in table.column_names:
        return {0: table}
    runs: dict[int, list[pa.Table]] = {0: [table.slice(0, 0)]}  # slices cost nothing, if the rows come by year
    years, start = pc.run_end_encode(table["lodged_year"].fill_null(0).combine_chunks()), 0
    for year, end in zip(years.values.to_pylist(), years.run_ends.to_pylist(), strict=True):
        runs.setdefault(year, []).append(table[start:end])
        start = end
    return {year: pa.concat_tables(slices) for year, slices in runs.items()}


def _digest_of_rows(rows: pa.Table) -> str:
    hashed = hashlib.sha256(rows.schema.serialize())
    for batch in rows.to_batches():
        for name, column in zip(batch.column_names, batch.columns, strict=True):
            hashed.update(f"{name} {len(column)} {column.null_count}".encode())
            if column.null_count < len(column):
                for buffer in pa.concat_arrays([column]).buffers():  # a copy, as a slice brings its neighbours' bytes
                    hashed.update(buffer or b"")
    return hashed.hexdigest()[:16]
