"""Keeps the events in a few Arrow files, since a large lake has hundreds of parts and a night touches one or two.

The files are only a cache, and safe to delete.
"""

import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc

from formnlu_core.register.events import SCHEMA, Events
from formnlu_core.register.freshness import FOLDER
from formnlu_core.register.part_events import events_of
from formnlu_core.register.parts import Part
from formnlu_core.storage.base import Store

PARTS_IN_A_FILE = 16
_NONE = SCHEMA.empty_table()
_FORMAT = zlib.crc32(str(SCHEMA).encode())
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)  # most columns are nearly all null


def load_events(store: Store, parts: Sequence[Part], *, keep: bool) -> Events:
    """A row for each published notice, in no promised order. With `keep`, the cache is brought up to date."""

    def load(start: int) -> pa.Table:
        return _refreshed(store, f"{FOLDER}/events-{start:05}.arrow", parts[start : start + PARTS_IN_A_FILE], keep)

    with ThreadPoolExecutor(4) as threads:
        found = threads.map(load, range(0, len(parts), PARTS_IN_A_FILE))
        return Events(pa.concat_tables([_NONE, *found]))


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, _FORMAT).to_bytes(4)


def _refreshed(store: Store, key: str, parts: Sequence[Part], keep: bool) -> pa.Table:
    held, stamps = _decoded(store.read_if_present(key) or b"")
    if stamps == {part.stamp for part in parts}:
        return held
    unchanged = pa.array([part.name for part in parts if part.stamp in stamps], pa.string())
    fresh = [events_of(part) for part in parts if part.stamp not in stamps]
    events = pa.concat_tables([held.filter(pc.is_in(held["part"], unchanged)), *fresh]).combine_chunks()
    if keep:
        store.write(key, _encoded(events, [part.stamp for part in parts]))
    return events


def _encoded(events: pa.Table, stamps: list[str]) -> bytes:
    filled = events.drop_columns([name for name in SCHEMA.names if 0 < len(events) == events[name].null_count])
    sink, schema = pa.BufferOutputStream(), filled.schema.with_metadata({"stamps": " ".join(stamps)})
    with pa.ipc.new_file(sink, schema, options=_COMPRESSED) as file:
        file.write_table(filled)
    data: bytes = sink.getvalue().to_pybytes()
    return data + _checksum(data)


def _decoded(data: bytes) -> tuple[pa.Table, set[str]]:
    """The events, and the stamps of their parts. Nothing, if the file is absent, damaged or another release's."""
    if len(data) <= 4 or data[-4:] != _checksum(memoryview(data)[:-4]):
        return _NONE, set()
    filled = pa.ipc.open_file(pa.py_buffer(data)[:-4], options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
    nulls = {kind: pa.nulls(len(filled), kind) for kind in set(SCHEMA.types)}
    found = dict(zip(filled.column_names, filled.columns, strict=True))
    columns = [found.get(field.name, nulls[field.type]) for field in SCHEMA]
    return pa.table(columns, SCHEMA), set(filled.schema.metadata[b"stamps"].decode().split())
