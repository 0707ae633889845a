"""Brings the tables up to date with the journal, safely beside other runs and after any crash.

A ledger says what each part was last built from. A publisher first claims the part there, naming every file that it
will write; then replaces the files one by one, never over a later claim's; and last marks its claim as done. So a
part that was left half-way lags in the ledger, and the next publisher knows all the files to put right.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from formnlu_core.errors import FormnluError
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import FORMAT_VERSION
from formnlu_core.lake.parts import Files, build_part, build_runs
from formnlu_core.lake.schemas import NOTICES, TABLES
from formnlu_core.storage.base import Store

LEDGER = "_lake/published.json"
PART = "part-"
EMPTY_PART = "empty"  # gives every table one file, and so a schema, from the start
RUNS_PART = "runs"
MOST_ROUNDS = 3  # beside a run that keeps publishing, which will derive the table itself when it ends
KEY = re.compile(r"(\w+)/year=(\d+)/[^/]+")
VERSION_KEY, TURN_KEY = b"formnlu.journal_version", b"formnlu.turn"


@dataclass(frozen=True, slots=True)
class Claim:
    version: int  # of the journal
    turn: int  # orders claims made at one version
    files: list[tuple[str, int]]  # table and year of every file that the part has ever had
    fingerprint: str | None = None  # set once all the files are written
    digests: dict[str, str] = field(default_factory=dict)  # of a derived table's rows, by key
    sizes: dict[str, int] = field(default_factory=dict)  # by key, once written: a file of another size is damaged


Ledger = dict[str, Claim]
Present = dict[str, dict[str, int]]  # by the name of a part, the size of each of its files


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


# A new column, or a new format, rebuilds every part.
SCHEMAS = _digest(FORMAT_VERSION, [(name, str(table.schema)) for name, table in TABLES.items()])


def publish(journal: Journal, *, full_parts_only: bool = False) -> None:
    """Rebuild whatever lags. In mid-run, the part that is still filling can be left for later."""
    upgrading = not journal.lake.has_current_tables()
    if upgrading:
        journal.lake.upgrade()
    while not _publish_lagging(journal, full_parts_only):
        pass  # another run has published a later version meanwhile, so start again from that
    if upgrading and not full_parts_only:
        publish_runs(journal)
        journal.lake.upgrade(tables=True)


def publish_runs(journal: Journal) -> None:
    version, runs = journal.version(), journal.runs()
    store = journal.lake.store
    _replace_part(store, RUNS_PART, version, _digest(SCHEMAS, runs), build_runs(runs), _present(store, [RUNS_PART]))


def publish_derived(journal: Journal, name: str, build: Callable[[], pa.Table], stamp: str = "") -> None:
    """Keep a table that is computed from the published ones. `stamp` stands for whatever else `build` depends on."""
    store = journal.lake.store
    for _ in range(MOST_ROUNDS):
        ledger = _read_ledger(store)
        fingerprint = _derived_fingerprint(ledger, stamp)
        present = _present(store, [name])
        if _is_current(name, ledger, fingerprint, present):
            return
        version, table = journal.version(), build()
        files = {(name, year): rows for year, rows in _by_year(table).items()}
        digests = {_key(name, name, year): _digest_of_rows(rows) for (_, year), rows in files.items()}
        _replace_part(store, name, version, fingerprint, files, present, table.schema, digests)
        # Round again, in case another run has published while this was being built.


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
        if not _replace_part(store, EMPTY_PART, version, SCHEMAS, empty, present):
            return False

    published = {int(name.removeprefix(PART)) for name in ledger if name.startswith(PART)}
    parts = sorted(published | snapshot.fingerprints.keys())
    for part in parts[:-1] if full_parts_only else parts:
        name, fingerprint = f"{PART}{part:05}", _digest(SCHEMAS, snapshot.fingerprints.get(part))
        if _is_current(name, ledger, fingerprint, present):
            continue
        if not _replace_part(store, name, version, fingerprint, build_part(journal, snapshot, part), present):
            return False
    return True


def _is_current(name: str, ledger: Ledger, fingerprint: str, present: Present) -> bool:
    claim = ledger.get(name)
    return claim is not None and claim.fingerprint == fingerprint and claim.sizes.items() <= present[name].items()


def _replace_part(
    store: Store,
    name: str,
    version: int,
    fingerprint: str,
    files: Files,
    present: Present,
    schema: pa.Schema | None = None,
    digests: Mapping[str, str] = {},
) -> bool:
    """False if the part has been claimed at a later version of the journal."""
    # The files that are there count too, in case the ledger has been lost.
    found = {(match[1], int(match[2])) for key in present[name] if (match := KEY.fullmatch(key))}
    claim = Claim(version, 0, sorted({*files, *found}), digests=dict(digests))
    sizes: dict[str, int] = {}

    def take(held: bytes | None) -> bytes | None:
        nonlocal claim, sizes
        ledger = _decode(held)
        if last := ledger.get(name):
            if last.version > version:
                return None
            claim = replace(claim, turn=last.turn + 1, files=sorted({*claim.files, *last.files}))
            # Only a finished claim tells what the files hold.
            unchanged = {key for key, _ in digests.items() & last.digests.items() if last.fingerprint}
            sizes = {key: size for key, size in last.sizes.items() & present[name].items() if key in unchanged}
        return msgspec.json.encode(ledger | {name: claim})

    def finish(held: bytes | None) -> bytes | None:
        ledger = _decode(held)
        if ledger.get(name) != claim:
            return None
        return msgspec.json.encode(ledger | {name: replace(claim, fingerprint=fingerprint, sizes=sizes)})

    if not store.update(LEDGER, take):
        return False
    # A file that has lost its rows is emptied, not deleted, or a slower publisher could bring them back.
    wanted = {
        key: files[table, year] if (table, year) in files else (schema or TABLES[table].schema).empty_table()
        for table, year in claim.files
        if (key := _key(name, table, year)) not in sizes
    }
    sizes |= _replace_files(store, wanted, claim)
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


def _replace_files(store: Store, files: dict[str, pa.Table], claim: Claim) -> dict[str, int]:
    """Gives their sizes. Notices go before their other rows do and come after them, so none is seen without them."""
    encoded = {key: _as_parquet(rows, claim) for key, rows in files.items()}
    notices = [key for key in files if key.startswith(f"{NOTICES.name}/")]

    def is_later(held: bytes | None) -> bool:
        return held is not None and _written_at(held) > (claim.version, claim.turn)

    def withdraw(key: str) -> None:
        store.update(key, lambda held: None if is_later(held) else _without_departed(held, files[key], claim))

    def write(key: str) -> None:
        store.update(key, lambda held: None if is_later(held) else encoded[key])

    with ThreadPoolExecutor(8) as threads:  # on S3, most of the time is spent waiting
        list(threads.map(withdraw, notices))
        list(threads.map(write, files.keys() - notices))
        list(threads.map(write, notices))
    return {key: len(data) for key, data in encoded.items()}


def _without_departed(held: bytes | None, notices: pa.Table, claim: Claim) -> bytes | None:
    """A file of the notices that stay, if it holds others."""
    try:
        before = pq.ParquetFile(pa.BufferReader(held or b"")).read(["notice_id"], use_threads=False)["notice_id"]
    except (pa.ArrowException, OSError, KeyError):  # absent or damaged
        return None
    staying = notices.filter(pc.is_in(notices["notice_id"], before.combine_chunks()))
    return _as_parquet(staying, claim) if len(staying) < len(before) else None


def _written_at(parquet: bytes) -> tuple[int, int]:
    try:
        marks = pq.read_metadata(pa.BufferReader(parquet)).metadata
        return int(marks[VERSION_KEY]), int(marks[TURN_KEY])
    except (pa.ArrowException, OSError, KeyError, TypeError):  # damaged, or not ours
        return -1, -1


def _key(name: str, table: str, year: int) -> str:
    return f"{table}/year={year}/{name}.parquet"


def _present(store: Store, tables: Iterable[str]) -> Present:
    present: Present = defaultdict(dict)
    for table in tables:
        for file in store.list(table):
            present[file.key.rpartition("/")[2].removesuffix(".parquet")][file.key] = file.size
    return present


def _read_ledger(store: Store) -> Ledger:
    return _decode(store.read_if_present(LEDGER))


def _decode(held: bytes | None) -> Ledger:
    try:
        return msgspec.json.decode(held or b"{}", type=Ledger)
    except msgspec.DecodeError:  # with no ledger, every part is rebuilt
        return {}
