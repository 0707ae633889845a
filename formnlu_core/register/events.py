"""The little that the register needs of each notice.

A large lake has hundreds of parts, and a night touches one or two. So the events are kept in a few Arrow files, each
row marked with the versions of the files that it came from. They are only a cache, and safe to delete.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from formnlu_core.lake.schemas import DOCUMENTS, FIELDS, NOTICES, TIMESTAMP
from formnlu_core.register.freshness import FOLDER, RULES_VERSION
from formnlu_core.register.naming import Role, name_key, style_of
from formnlu_core.storage.base import Store, StoredObject

PARTS_IN_A_FILE = 16

_COPIED = (
    *("notice_id", "form", "lodged_year", "event_date", "signature_date", "previous_given_date"),
    *("previous_notice_date", "previous_votes", "previous_pct", "present_votes", "present_pct"),
)
_OF_PARTIES = tuple(f"{role}_{suffix}" for role in Role for suffix in ("name", "text", "acn"))
_OF_DOCUMENTS = ("document_id", "source_uri", "ticker", "headline", "released_at")
_REPEATED = pa.dictionary(pa.int32(), pa.string())
_ADDED = {
    "stamp": _REPEATED,
    "company": _REPEATED,  # a sighting: name key, ACN, style and name, parted by tabs
    "holder": _REPEATED,
    "company_guess": pa.string(),  # the key of the guess at a held name
    "holder_guess": pa.string(),
    "named_ticker": _REPEATED,  # in the company's name box
    "listed_ticker": _REPEATED,  # in the manifest
    "figure_held": pa.bool_(),
    "amended": pa.bool_(),
    "released_at": TIMESTAMP,
}
SCHEMA = pa.schema([*map(NOTICES.schema.field, _COPIED), *_ADDED.items()])

_TICKER = re.compile(
    r"(?:[(\[]|\bASX(?i: code)?:? ?)[\"'\u201c]?(?!ASX|ACN|ABN|CDI)([A-Z0-9]{3})[\"'\u201d]?(?:[)\]]|$)"
)
_AMENDED = re.compile(r"amend|correct|replace|revis|re-?lodge|re-?issue|supersed", re.I)

Part = list[StoredObject]
Row = dict[str, Any]


def load_events(store: Store) -> pa.Table:
    """A row for each published notice, in no promised order."""
    parts: dict[str, Part] = defaultdict(list)
    for table in (NOTICES, DOCUMENTS):
        for file in store.list(table.name):
            parts[file.key.rpartition("/")[2]].append(file)
    ordered = [parts[name] for name in sorted(parts)]
    starts = range(0, len(ordered), PARTS_IN_A_FILE)

    def load(start: int) -> pa.Table:
        return _refreshed(store, f"{FOLDER}/events-{start:05}.arrow", ordered[start : start + PARTS_IN_A_FILE])

    with ThreadPoolExecutor(4) as threads:
        return pa.concat_tables([SCHEMA.empty_table(), *threads.map(load, starts)])


def _refreshed(store: Store, key: str, parts: Iterable[Part]) -> pa.Table:
    stamps = {hashlib.sha256(repr((RULES_VERSION, part)).encode()).hexdigest()[:16]: part for part in parts}
    held, held_stamps = SCHEMA.empty_table(), set()
    with suppress(pa.ArrowException, OSError, KeyError, TypeError):  # absent, damaged or another release's
        cached = pa.ipc.open_file(store.read_if_present(key) or b"").read_all()
        cached.validate(full=True)
        if cached.schema.equals(SCHEMA):
            held, held_stamps = cached, set(cached.schema.metadata[b"stamps"].decode().split())
    if held_stamps == stamps.keys():
        return held
    fresh = [_events_of(store, part, stamp) for stamp, part in stamps.items() if stamp not in held_stamps]
    events = pa.concat_tables([held.filter(pc.is_in(held["stamp"], pa.array(list(stamps)))), *fresh]).combine_chunks()
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, SCHEMA.with_metadata({"stamps": " ".join(stamps)})) as file:
        file.write_table(events)
    store.write(key, sink.getvalue().to_pybytes())
    return events


def _events_of(store: Store, part: Part, stamp: str) -> pa.Table:
    keys = {table.name: [f.key for f in part if f.key.startswith(table.name)] for table in (NOTICES, DOCUMENTS)}
    columns = [*_COPIED, *_OF_PARTIES, "document_id", "held_fields"]
    notices = _read(store, keys[NOTICES.name], NOTICES.schema, columns)
    documents: dict[str, list[Row]] = defaultdict(list)
    for document in _read(store, keys[DOCUMENTS.name], DOCUMENTS.schema, list(_OF_DOCUMENTS)).to_pylist():
        documents[document["document_id"]].append(document)

    rows = notices.select(["notice_id", *columns[len(_COPIED) :]]).to_pylist()
    has_held_name = any(field.endswith("_name") for row in rows for field in row["held_fields"])
    guesses = dict(_guesses(store, keys[NOTICES.name])) if has_held_name else {}
    added = [_event(row, documents[row["document_id"]], guesses) | {"stamp": stamp} for row in rows]
    arrays = [*notices.select(_COPIED).columns, *pa.Table.from_pylist(added, pa.schema(_ADDED)).columns]
    return pa.Table.from_arrays(arrays, schema=SCHEMA)


def _event(notice: Row, documents: list[Row], guesses: dict[tuple[str, str], str]) -> Row:
    event: Row = {}
    for role in Role:
        name = notice[f"{role}_name"] or ""
        key = name_key(name)
        style = style_of(name, notice[f"{role}_text"])
        event[role] = "\t".join((key, notice[f"{role}_acn"] or "", style, name if key else ""))
        event[f"{role}_guess"] = guesses.get((notice["notice_id"], f"{role}_name"))
    holders_own = _ticker_in(notice, Role.HOLDER)
    listed = {document["ticker"].upper() for document in documents if document["ticker"]} - {holders_own}
    named = _ticker_in(notice, Role.COMPANY)
    return event | {
        "named_ticker": named if not listed or named in listed else None,  # else it is only a defined term
        "listed_ticker": listed.pop() if len(listed) == 1 else None,
        "figure_held": not {"present_votes", "present_pct"}.isdisjoint(notice["held_fields"]),
        "amended": any(_AMENDED.search(document["headline"] or "") for document in documents),
        "released_at": min(filter(None, (document["released_at"] for document in documents)), default=None),
    }


def _ticker_in(notice: Row, role: Role) -> str | None:
    text, name = notice[f"{role}_text"] or "", notice[f"{role}_name"]
    found = _TICKER.search(text, len(name)) if name else None
    return found[1] if found and not found[1].isdigit() else None


def _guesses(store: Store, notice_keys: Iterable[str]) -> Iterator[tuple[tuple[str, str], str]]:
    keys = [FIELDS.name + key.removeprefix(NOTICES.name) for key in notice_keys]
    fields = _read(store, keys, FIELDS.schema, ["notice_id", "field", "guess"])
    for row in fields.filter(pc.field("guess").is_valid()).to_pylist():
        yield (row["notice_id"], row["field"]), name_key(row["guess"])


def _read(store: Store, keys: Iterable[str], schema: pa.Schema, columns: list[str]) -> pa.Table:
    files = filter(None, map(store.read_if_present, keys))
    tables = [pq.ParquetFile(pa.BufferReader(data)).read(columns, use_threads=False) for data in files]
    return pa.concat_tables([schema.empty_table().select(columns), *tables], promote_options="permissive")
