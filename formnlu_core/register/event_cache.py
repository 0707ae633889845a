"""Keeps the events in a few Arrow files, since a large lake has hundreds of parts and a night touches one or two.

The files are only a cache, and safe to delete.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from formnlu_core.register.events import SCHEMA, Events
from formnlu_core.register.freshness import FOLDER
from formnlu_core.register.part_events import events_of
from formnlu_core.register.parts import Part
from formnlu_core.storage.base import Store

PARTS_IN_A_FILE = 16
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)  # most columns are nearly all null


def load_events(store: Store, parts: Sequence[Part], *, keep: bool) -> Events:
    """A row for each published notice, in no promised order. With `keep`, the cache is brought up to date."""

    def load(start: int) -> pa.Table:
        return _refreshed(store, f"{FOLDER}/events-{start:05}.arrow", parts[start : start + PARTS_IN_A_FILE], keep)

    with ThreadPoolExecutor(4) as threads:
        found = threads.map(load, range(0, len(parts), PARTS_IN_A_FILE))
        return Events(pa.concat_tables([SCHEMA.empty_table(), *found]))


def _refreshed(store: Store, key: str, parts: Sequence[Part], keep: bool) -> pa.Table:
    held, stamps = SCHEMA.empty_table(), set()
    with suppress(pa.ArrowException, OSError, KeyError, TypeError):  # absent, damaged or another release's
        data = store.read_if_present(key) or b""
        cached = pa.ipc.open_file(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
        cached.validate(full=True)
        if cached.schema.equals(SCHEMA):
            held, stamps = cached, set(cached.schema.metadata[b"stamps"].decode().split())
    if stamps == {part.stamp for part in parts}:
        return held
    unchanged = pa.array([part.name for part in parts if part.stamp in stamps], pa.string())
    fresh = [events_of(part) for part in parts if part.stamp not in stamps]
    events = pa.concat_tables([held.filter(pc.is_in(held["part"], unchanged)), *fresh]).combine_chunks()
    if keep:
        sink, schema = pa.BufferOutputStream(), SCHEMA.with_metadata({"stamps": " ".join(p.stamp for p in parts)})
        with pa.ipc.new_file(sink, schema, options=_COMPRESSED) as file:
            file.write_table(events)
        store.write(key, sink.getvalue().to_pybytes())
    return events
