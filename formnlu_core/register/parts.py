"""The lake's parts, as the register reads them: without the verdicts that it has laid over them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from formnlu_core.errors import FormnluError
from formnlu_core.lake.edits import read_as_built
from formnlu_core.lake.ledger import PART, Ledger, digest
from formnlu_core.lake.schemas import TABLES
from formnlu_core.register.freshness import RULES_VERSION
from formnlu_core.storage.base import Store, StoredObject

_SCHEMAS = {name: table.schema for name, table in TABLES.items()}


@dataclass(frozen=True, slots=True)
class Part:
    store: Store
    name: str
    stamp: str  # changes when its rows do
    years: list[str]  # the folders in which it has notices or documents

    def read(self, table: str, columns: Iterable[str]) -> pa.Table:
        schema = pa.schema(map(_SCHEMAS[table].field, columns))
        found = [schema.empty_table()]
        for key in (f"{table}/{year}/{self.name}.parquet" for year in self.years):
            try:
                if data := self.store.read_if_present(key):
                    found.append(read_as_built(data, schema))
            except (pa.ArrowException, OSError):
                raise FormnluError(f"{self.store.uri(key)} is damaged: any `formnlu ingest` mends it") from None
        return pa.concat_tables(found)


def list_parts(store: Store, ledger: Ledger) -> dict[str, Part]:
    """In the order of their names."""
    files: dict[str, list[StoredObject]] = defaultdict(list)
    for table in ("notices", "documents"):
        for file in store.list(table):
            files[file.key.rpartition("/")[2].removesuffix(".parquet")].append(file)

    def part(name: str) -> Part:
        built_from = ledger[name].fingerprint if name in ledger else None
        years = sorted({file.key.split("/")[1] for file in files[name]})
        return Part(store, name, digest(RULES_VERSION, name, built_from or files[name]), years)

    return {name: part(name) for name in sorted(files) if name.startswith(PART)}
