"""The register for a query that finds the published one out of date. It is written to a temporary folder."""

import glob
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from formnlu_core.lake.lake import Lake
from formnlu_core.lake.ledger import read_ledger
from formnlu_core.lake.views import literal
from formnlu_core.register.deriving import derive
from formnlu_core.register.freshness import ALIASES
from formnlu_core.register.schemas import TRADES


class Unpublished:
    def __init__(self, lake: Lake, folder: Path) -> None:
        self._lake, self._folder, self._ledger = lake, folder, read_ledger(lake.store)
        self._register = derive(lake.store, self._ledger, lake.store.read_if_present(ALIASES) or b"", keep_cache=False)
        self.remarks = self._register.remarks

    def query(self, name: str) -> str:
        files = ", ".join(literal(glob.escape(str(file))) for file in self._files(name))
        return f"FROM read_parquet([{files}], hive_partitioning = true)"

    def _files(self, name: str) -> list[Path]:
        if name != TRADES.name:
            return self._write(name, self._register.tables[name])
        files, published = self._write(name, TRADES.schema.empty_table()), self._lake.files(name)
        for number, fingerprint in self._register.trades.fingerprints().items():
            part = f"{name}-{number}"
            if part in self._ledger and self._ledger[part].fingerprint == fingerprint:  # most parts are as they were
                files += [file for file in published if file.name.startswith((f"{part}.", f"{part}-"))]
            else:
                files += self._write(part, self._register.trades.build(number))
        return files

    def _write(self, name: str, table: pa.Table) -> list[Path]:
        years = table["lodged_year"] if "lodged_year" in table.column_names else pa.repeat(0, len(table))
        files = []
        for year in years.unique().to_pylist() or [0]:
            files.append(file := self._folder / f"year={year}" / f"{name}.parquet")
            file.parent.mkdir(exist_ok=True)
            pq.write_table(table.filter(pc.equal(years, year)), file)
        return files
