"""Edits a few cells of a published part, which costs far less than building it again.

Each file's footer keeps what the edited cells held, so the part as it was built can always be had back, and new edits
replace the old. A part that is built again has none, and the ledger shows that.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from formnlu_core.lake.ledger import LEDGER, Claim, Ledger, as_parquet, decode_ledger, key_of, written_at
from formnlu_core.lake.migration import read_columns
from formnlu_core.lake.schemas import TABLES
from formnlu_core.storage.base import Store

BUILT_KEY, EDITION_KEY = b"formnlu.cells_as_built", b"formnlu.edition"

Cells = dict[str, dict[int, Any]]  # by column and row
Editor = Callable[[pa.Table], Cells]


def read_as_built(data: bytes, schema: pa.Schema) -> pa.Table:
    """The schema's columns of a published file, without its edits."""
    file = pq.ParquetFile(pa.BufferReader(data))
    built = msgspec.json.decode((file.metadata.metadata or {}).get(BUILT_KEY, b"{}"), type=Cells)
    return with_cells(read_columns(file, schema), {name: built[name] for name in built if name in schema.names})


def with_cells(table: pa.Table, cells: Cells) -> pa.Table:
    """A day is given as ISO text."""
    for name, values in cells.items():
        column = table[name].combine_chunks()
        given = pa.array(values.values(), pa.string() if pa.types.is_date(column.type) else column.type)
        places = list(range(len(column)))
        for place, row in enumerate(values, len(column)):
            places[row] = place
        edited = pa.concat_arrays([column, given.cast(column.type)]).take(pa.array(places, pa.int64()))
        table = table.set_column(table.schema.get_field_index(name), name, edited)
    return table


def edit_parts(
    store: Store, ledger: Ledger, digests: Mapping[str, str], editors: Callable[[str], Mapping[str, Editor]]
) -> None:
    """Give each part the edits that its digest stands for, unless it has been built again since `ledger` was read.

    `editors` gives, for a part, a function for each table, and they are called in that order.
    """
    lagging = [part for part, digest in digests.items() if ledger[part].fingerprint and ledger[part].edits != digest]
    claims: Ledger = {}

    def take(held: bytes | None) -> bytes | None:
        latest = decode_ledger(held)
        claims.clear()
        for part in lagging:
            if part in latest and latest[part].fingerprint == ledger[part].fingerprint:
                claims[part] = replace(latest[part], edits=None, edition=latest[part].edition + 1)
        return msgspec.json.encode(latest | claims) if claims else None

    def finish(held: bytes | None) -> bytes | None:
        latest = decode_ledger(held)
        done = {
            part: replace(claim, edits=digests[part], sizes=claim.sizes | sizes[part])
            for part, claim in claims.items()
            if latest.get(part) == claim
        }
        return msgspec.json.encode(latest | done) if done else None

    if not lagging or not store.update(LEDGER, take):
        return
    sizes: dict[str, dict[str, int]] = defaultdict(dict)
    for part, claim in claims.items():
        for table, editor in editors(part).items():
            for key in (key_of(part, table, year) for name, year in claim.files if name == table):
                store.update(key, partial(_edited, claim, TABLES[table].schema, editor, sizes[part], key))
    store.update(LEDGER, finish)


def _edited(
    claim: Claim, schema: pa.Schema, editor: Editor, sizes: dict[str, int], key: str, held: bytes | None
) -> bytes | None:
    if held is None or written_at(held) != (claim.version, claim.turn):
        return None  # built again meanwhile, or damaged, which the next publisher will see
    footer = pq.read_metadata(pa.BufferReader(held)).metadata
    table = read_as_built(held, schema)
    cells = editor(table)
    if int(footer.get(EDITION_KEY, 0)) > claim.edition or not (cells or BUILT_KEY in footer):
        return None
    built = {
        name: dict(zip(values, table[name].take(list(values)).to_pylist(), strict=True))
        for name, values in cells.items()
    }
    marks = {EDITION_KEY: str(claim.edition).encode(), BUILT_KEY: msgspec.json.encode(built)}
    data = as_parquet(with_cells(table, cells), claim, marks)
    sizes[key] = len(data)
    return data
