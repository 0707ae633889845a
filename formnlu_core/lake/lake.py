"""Opening a lake. Quick to import, since the analysts' commands need nothing more."""

import hashlib
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.storage.base import Store, StoredObject
from formnlu_core.storage.folder import FolderStore
from formnlu_core.storage.opening import open_store

# Raise this when a release writes what an older one would misread or damage, or changes a table's columns.
FORMAT_VERSION = 2
FORMAT_KEY = "_lake/format.json"


@dataclass(frozen=True, slots=True)
class Format:
    format_version: int
    tables_version: int = 1  # the format in which all the tables were last built


@dataclass(frozen=True, slots=True)
class Lake:
    store: Store

    @classmethod
    def open(cls, location: str | Path) -> Self:
        lake = cls(open_store(str(location)))
        if not lake.exists():
            raise FormnluError(f"There is no lake at {lake.location}: `formnlu ingest` makes one")
        return lake

    @classmethod
    def create(cls, location: str | Path) -> Self:
        """Open a lake for writing, and make it if need be."""
        lake = cls(open_store(str(location)))
        if unusable := re.search(r"[\[\]|\x00-\x1f]", lake.location):  # deltalake cannot open a table there
            raise UsageError(f"A lake's path cannot hold {unusable[0]!r}: {lake.location!r}")
        exists = lake.exists()
        lake.check_writable()
        if not exists:
            marker = _encode(Format(FORMAT_VERSION, FORMAT_VERSION))
            lake.store.update(FORMAT_KEY, lambda held: None if held else marker)
        return lake

    @property
    def location(self) -> str:
        return self.store.location

    def check_writable(self) -> None:
        self.store.check_writable()
        self.store.check_commits()

    def exists(self) -> bool:
        """Whether there is a lake here. Refuses one that this release cannot read."""
        return self._format(self.store.read_if_present(FORMAT_KEY)) is not None

    def has_current_tables(self) -> bool:
        """False from an upgrade until the next run has rebuilt the tables, which may meanwhile lack columns."""
        found = self._format(self.store.read_if_present(FORMAT_KEY))
        return found is not None and found.tables_version == FORMAT_VERSION

    def upgrade(self, *, tables: bool = False) -> None:
        """Shut older releases out, before writing what they would misread. `tables` says that all are now rebuilt."""

        def change(held: bytes | None) -> bytes | None:
            found = self._format(held) or Format(FORMAT_VERSION)
            wanted = Format(FORMAT_VERSION, FORMAT_VERSION) if tables else replace(found, format_version=FORMAT_VERSION)
            return None if wanted == found else _encode(wanted)

        self.store.update(FORMAT_KEY, change)

    def _format(self, marker: bytes | None) -> Format | None:
        if marker is None:
            return None
        try:
            written = json.loads(marker)
            found = Format(int(written["format_version"]), int(written.get("tables_version", 1)))
        except (ValueError, KeyError, TypeError):
            raise FormnluError(f"{self.store.uri(FORMAT_KEY)} is damaged: it names no format version") from None
        if found.format_version > FORMAT_VERSION:
            raise FormnluError(
                f"The lake at {self.location} has format version {found.format_version}, newer than the "
                f"{FORMAT_VERSION} that this release knows: upgrade formnlu"
            )
        return found

    def files(self, table: str) -> list[Path]:
        """The table's Parquet files on this machine, each in its `year=` folder. A table on S3 is mirrored first."""
        found = [file for file in self.store.list(table) if file.key.endswith(".parquet")]
        if isinstance(self.store, FolderStore):
            return [self.store.root / file.key for file in found]
        return self._mirror(table, found)

    def _mirror(self, table: str, found: list[StoredObject]) -> list[Path]:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "formnlu"
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        mirror = FolderStore(cache / _digest(self.location))
        mirror.check_writable()
        wanted = {f"{file.key.removesuffix('.parquet')}-{_digest(file.version)}.parquet": file.key for file in found}
        held = {file.key for file in mirror.list(table)}
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(lambda key: mirror.write(key, self.store.read(wanted[key])), wanted.keys() - held))
        for key in held - wanted.keys():
            (mirror.root / key).unlink(missing_ok=True)
        return [mirror.root / key for key in wanted]


def _encode(found: Format) -> bytes:
    return json.dumps(asdict(found)).encode()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
