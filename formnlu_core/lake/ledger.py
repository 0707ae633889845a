"""Replaces a part's files, safely beside other runs and after any crash.

A ledger says what each part was last built from. A publisher first claims the part there, naming every file that it
will write; then replaces the files one by one, never over a later claim's; and last marks its claim as done. So a
part that was left half-way lags in the ledger, and the next publisher knows all the files to put right.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import lru_cache

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from formnlu_core.lake.schemas import NOTICES, TABLES
from formnlu_core.storage.base import Store

LEDGER = "_lake/published.json"
PART = "part-"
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
    edits: str | None = ""  # a digest of the edits that lie over its files. None while they are being made
    edition: int = 0  # orders those who edit them


Ledger = dict[str, Claim]
Present = dict[str, dict[str, int]]  # by the name of a part, the size of each of its files


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def is_current(name: str, ledger: Ledger, fingerprint: str, present: Present) -> bool:
    claim = ledger.get(name)
    return claim is not None and claim.fingerprint == fingerprint and claim.sizes.items() <= present[name].items()


def replace_part(
    store: Store,
    name: str,
    version: int,
    fingerprint: str,
    files: Mapping[tuple[str, int], pa.Table],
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
        ledger = decode_ledger(held)
        if last := ledger.get(name):
            if last.version > version:
                return None
            claim = replace(claim, turn=last.turn + 1, files=sorted({*claim.files, *last.files}))
            # Only a finished claim tells what the files hold.
            unchanged = {key for key, _ in digests.items() & last.digests.items() if last.fingerprint}
            sizes = {key: size for key, size in last.sizes.items() & present[name].items() if key in unchanged}
        return msgspec.json.encode(ledger | {name: claim})

    def finish(held: bytes | None) -> bytes | None:
        ledger = decode_ledger(held)
        if ledger.get(name) != claim:
            return None
        return msgspec.json.encode(ledger | {name: replace(claim, fingerprint=fingerprint, sizes=sizes)})

    if not store.update(LEDGER, take):
        return False
    # A file that has lost its rows is emptied, not deleted, or a slower publisher could bring them back.
    wanted = {
        key: files[table, year] if (table, year) in files else (schema or TABLES[table].schema).empty_table()
        for table, year in claim.files
        if (key := key_of(name, table, year)) not in sizes
    }
    sizes |= _replace_files(store, wanted, claim)
    store.update(LEDGER, finish)
    return True


def as_parquet(rows: pa.Table, claim: Claim, footer: Mapping[bytes, bytes] = {}) -> bytes:
    sink = pa.BufferOutputStream()
    marks = {VERSION_KEY: str(claim.version).encode(), TURN_KEY: str(claim.turn).encode(), **footer}
    texts = [column.name for column in rows.schema if column.type == pa.string()]
    if "form" in rows.column_names:  # a row for each notice, so that these do not repeat
        texts = [name for name in texts if name not in {"notice_id", "source_uri"}]
    with pq.ParquetWriter(sink, rows.schema, compression="zstd", compression_level=1, use_dictionary=texts) as file:
        file.write_table(rows)
        file.add_key_value_metadata(marks)
    return bytes(sink.getvalue())


def _replace_files(store: Store, files: dict[str, pa.Table], claim: Claim) -> dict[str, int]:
    """Gives their sizes. Notices go before their other rows do and come after them, so none is seen without them."""
    encoded = {key: as_parquet(rows, claim) for key, rows in files.items()}
    notices = [key for key in files if key.startswith(f"{NOTICES.name}/")]

    def is_later(held: bytes | None) -> bool:
        return held is not None and written_at(held) > (claim.version, claim.turn)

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
    return as_parquet(staying, claim) if len(staying) < len(before) else None


def written_at(parquet: bytes) -> tuple[int, int]:
    try:
        marks = pq.read_metadata(pa.BufferReader(parquet)).metadata
        return int(marks[VERSION_KEY]), int(marks[TURN_KEY])
    except (pa.ArrowException, OSError, KeyError, TypeError):  # damaged, or not ours
        return -1, -1


def key_of(name: str, table: str, year: int) -> str:
    return f"{table}/year={year}/{name}.parquet"


def files_present(store: Store, tables: Iterable[str]) -> Present:
    present: Present = defaultdict(dict)
    for table in tables:
        for file in store.list(table):
            present[file.key.rpartition("/")[2].removesuffix(".parquet")][file.key] = file.size
    return present


def read_ledger(store: Store) -> Ledger:
    return decode_ledger(store.read_if_present(LEDGER))


@lru_cache(1)  # a night reads the same one many times
def decode_ledger(held: bytes | None) -> Ledger:
    """The result is shared, so change only a copy."""
    try:
        return msgspec.json.decode(held or b"{}", type=Ledger)
    except msgspec.DecodeError:  # with no ledger, every part is rebuilt
        return {}
