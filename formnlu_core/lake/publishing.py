"""Brings the tables up to date with the journal, safely beside other runs and after any crash.

A ledger says what each part was last built from. A publisher first claims the part there, naming every file that it
will write; then replaces the files one by one, never over a later claim's; and last marks its claim as done. So a
part that was left half-way lags in the ledger, and the next publisher knows all the files to put right.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from formnlu_core.errors import FormnluError
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.parts import Files, build_part, build_runs
from formnlu_core.lake.schemas import TABLES
from formnlu_core.storage.base import Store

LEDGER = "_lake/published.json"
PART = "part-"
EMPTY_PART = "empty"  # gives every table one file, and so a schema, from the start
RUNS_PART = "runs"
MOST_ROUNDS = 3  # beside a run that keeps publishing, which will derive the table itself when it ends
VERSION_KEY, TURN_KEY = b"formnlu.journal_version", b"formnlu.turn"


@dataclass(frozen=True, slots=True)
class Claim:
    version: int  # of the journal
    turn: int  # orders claims made at one version
    files: list[tuple[str, int]]  # table and year of every file that the part has ever had
    fingerprint: str | None = None  # set once all the files are written
    digests: dict[str, str] = field(default_factory=dict)  # of a derived table's rows, by key


Ledger = dict[str, Claim]


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


SCHEMAS = _digest([(name, str(table.schema)) for name, table in TABLES.items()])  # a new column rebuilds every part


def publish(journal: Journal, *, full_parts_only: bool = False) -> None:
    """Rebuild whatever lags. In mid-run, the part that is still filling can be left for later."""
    while not _publish_lagging(journal, full_parts_only):
        pass  # another run has published a later version meanwhile, so start again from that


def publish_runs(journal: Journal) -> None:
    version, runs = journal.version(), journal.runs()
    _replace_part(journal.lake.store, RUNS_PART, version, _digest(SCHEMAS, runs), build_runs(runs))


def publish_derived(journal: Journal, name: str, build: Callable[[], pa.Table], stamp: str = "") -> None:
    """Keep a table that is computed from the published ones. `stamp` stands for whatever else `build` depends on."""
    store = journal.lake.store
    for _ in range(MOST_ROUNDS):
        ledger = _read_ledger(store)
        fingerprint = _derived_fingerprint(ledger, stamp)
        if _is_current(name, ledger, fingerprint, _present(store, [name])):
            return
        version, table = journal.version(), build()
        files = {(name, year): rows for year, rows in _by_year(table).items()}
        digests = {_key(name, name, year): _digest_of_rows(rows) for (_, year), rows in files.items()}
        _replace_part(store, name, version, fingerprint, files, table.schema, digests)
        # Round again, in case another run has published while this was being built.


def lags(lake: Lake, name: str, stamp: str = "") -> bool:
    """Whether a derived table is behind the published ones."""
    ledger = _read_ledger(lake.store)
    return name not in ledger or ledger[name].fingerprint != _derived_fingerprint(ledger, stamp)


def _by_year(table: pa.Table) -> dict[int, pa.Table]:
    if "lodged_year" not in table.column_names:
        return {0: table}
    runs: dict[int, list[pa.Table]] = {0: [table.slice(0, 0)]}  # slices cost nothing, if the rows come by year
    years, start = pc.run_end_encode(table["lodged_year"].fill_null(0).combine_chunks()), 0
    for year, end in zip(years.values.to_pylist(), years.run_ends.to_pylist(), strict=True):
        runs.setdefault(year, []).append(table[start:end])
        start = end
    return {year: pa.concat_tables(slices) for year, slices in runs.items()}


def _digest_of_rows(rows: pa.Table) -> str:
    digest = hashlib.sha256(rows.schema.serialize())
    for batch in rows.to_batches():
        digest.update(pa.concat_batches([batch]).serialize())  # a copy, as a slice brings its neighbours' bytes
    return digest.hexdigest()[:16]


def _derived_fingerprint(ledger: Ledger, stamp: str) -> str:
    return _digest(stamp, sorted((part, claim.fingerprint) for part, claim in ledger.items() if part.startswith(PART)))


def _publish_lagging(journal: Journal, full_parts_only: bool) -> bool:
    store = journal.lake.store
    ledger = _read_ledger(store)
    snapshot, present = journal.snapshot(), _present(store, TABLES)
    version = snapshot.version
    if any(claim.version > version for claim in ledger.values()):
        raise FormnluError(f"The journal of {store.location} is older than its tables: restore its `_journal` folder")

    if not _is_current(EMPTY_PART, ledger, SCHEMAS, present):
        empty = {(name, 0): table.schema.empty_table() for name, table in TABLES.items()}
        if not _replace_part(store, EMPTY_PART, version, SCHEMAS, empty):
            return False

    published = {int(name.removeprefix(PART)) for name in ledger if name.startswith(PART)}
    parts = sorted(published | snapshot.fingerprints.keys())
    for part in parts[:-1] if full_parts_only else parts:
        name, fingerprint = f"{PART}{part:05}", _digest(SCHEMAS, snapshot.fingerprints.get(part))
        if _is_current(name, ledger, fingerprint, present):
            continue
        if not _replace_part(store, name, version, fingerprint, build_part(journal, snapshot, part)):
            return False
    return True


def _is_current(name: str, ledger: Ledger, fingerprint: str, present: set[str]) -> bool:
    claim = ledger.get(name)
    if claim is None or claim.fingerprint != fingerprint:
        return False
    return all(_key(name, table, year) in present for table, year in claim.files)


def _replace_part(
    store: Store,
    name: str,
    version: int,
    fingerprint: str,
    files: Files,
    schema: pa.Schema | None = None,
    digests: Mapping[str, str] = {},
) -> bool:
    """False if the part has been claimed at a later version of the journal."""
    claim = Claim(version, 0, sorted(files), digests=dict(digests))
    unchanged: set[str] = set()

    def take(held: bytes | None) -> bytes | None:
        nonlocal claim, unchanged
        ledger = _decode(held)
        if last := ledger.get(name):
            if last.version > version:
                return None
            claim = replace(claim, turn=last.turn + 1, files=sorted({*files, *last.files}))
            # Only a finished claim tells what the files hold.
            unchanged = {key for key, _ in digests.items() & last.digests.items() if last.fingerprint}
        return msgspec.json.encode(ledger | {name: claim})

    def finish(held: bytes | None) -> bytes | None:
        ledger = _decode(held)
        if ledger.get(name) != claim:
            return None
        return msgspec.json.encode(ledger | {name: replace(claim, fingerprint=fingerprint)})

    if not store.update(LEDGER, take):
        return False
    encoded, kept = {}, unchanged and unchanged & _present(store, [name])
    for table, year in claim.files:
        if _key(name, table, year) in kept:
            continue
        # A file that has lost its rows is emptied, not deleted, or a slower publisher could bring them back.
        rows = files[table, year] if (table, year) in files else (schema or TABLES[table].schema).empty_table()
        encoded[_key(name, table, year)] = _as_parquet(rows, claim)
    _replace_files(store, encoded, claim)
    store.update(LEDGER, finish)
    return True


def _as_parquet(rows: pa.Table, claim: Claim) -> bytes:
    sink = pa.BufferOutputStream()
    marks = {VERSION_KEY: str(claim.version), TURN_KEY: str(claim.turn)}
    texts = [column.name for column in rows.schema if column.type == pa.string() and column.name != "notice_id"]
    pq.write_table(
        rows.replace_schema_metadata(marks), sink, compression="zstd", compression_level=1, use_dictionary=texts
    )
    return bytes(sink.getvalue())


def _replace_files(store: Store, files: dict[str, bytes], claim: Claim) -> None:
    def write(key: str) -> None:
        store.update(key, lambda held: None if held and _written_at(held) > (claim.version, claim.turn) else files[key])

    with ThreadPoolExecutor(8) as threads:  # on S3, most of the time is spent waiting
        list(threads.map(write, files))


def _written_at(parquet: bytes) -> tuple[int, int]:
    try:
        marks = pq.read_metadata(pa.BufferReader(parquet)).metadata
        return int(marks[VERSION_KEY]), int(marks[TURN_KEY])
    except (pa.ArrowException, OSError, KeyError, TypeError):  # damaged, or not ours
        return -1, -1


def _key(name: str, table: str, year: int) -> str:
    return f"{table}/year={year}/{name}.parquet"


def _present(store: Store, tables: Iterable[str]) -> set[str]:
    return {file.key for table in tables for file in store.list(table)}


def _read_ledger(store: Store) -> Ledger:
    return _decode(store.read_if_present(LEDGER))


def _decode(held: bytes | None) -> Ledger:
    return msgspec.json.decode(held, type=Ledger) if held else {}
