"""The lake's one source of truth: an append-only Delta table.

It is partitioned, so that a reader takes only what it needs: a slim index with an entry for each
reading, the records of each part, the corrections, and the runs. One commit can span partitions.
"""

import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from deltalake import ColumnProperties, CommitProperties, DeltaTable, Schema, WriterProperties, write_deltalake
from deltalake.exceptions import CommitFailedError, DeltaError, TableNotFoundError

from formnlu_core.domain.records import Status
from formnlu_core.lake.entries import Correction, Grade, Run, RunState
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.migration import read_columns, with_estimated_releases
from formnlu_core.lake.snapshot import INDEX_SCHEMA, Snapshot, rows_where
from formnlu_core.storage.base import StorageError
from formnlu_core.storage.secrets import redact

FOLDER = "_journal"
SCHEMA = pa.schema([*INDEX_SCHEMA, ("json", pa.string()), ("shelf", pa.string())])  # `shelf` names the partition
INDEX, CORRECTIONS, RUNS = "index", "corrections", "runs"
PROPERTIES = {"delta.checkpointInterval": "16", "delta.dataSkippingNumIndexedCols": "0"}
RECORDS_AT_ONCE = 8  # in writing a Parquet page and in reading it, as a record can be megabytes
WRITING = WriterProperties(
    compression="ZSTD",
    compression_level=1,
    write_batch_size=RECORDS_AT_ONCE,
    column_properties={"json": ColumnProperties(dictionary_enabled=False)},
)
MOST_SMALL_FILES = 16  # on one partition, before it is compacted
SMALL_FILE = 4 << 20


def records_partition(part: int) -> str:
    return f"records-{part:05}"


class Journal:
    """Safe to share between threads, and to write from many machines at once."""

    def __init__(self, lake: Lake) -> None:
        self.lake = lake
        self._lock = threading.RLock()
        self._delta: DeltaTable | None = None
        self._options: dict[str, str] = {}
        self._files = pa.table({"path": [], "size_bytes": [], "shelf": []})
        self._listed_version = -1
        self._cache: dict[str, dict[str, pa.Table]] = {}  # by partition and path; a Delta table's files never change
        self._snapshot: Snapshot | None = None

    def append(self, partitions: Mapping[str, Sequence[Mapping[str, Any]]]) -> None:
        """Add rows to partitions: all of them, or none."""
        rows = [{**row, "shelf": partition} for partition, in_partition in partitions.items() for row in in_partition]
        if not rows:
            return
        with self._lock, self._explained("write"):
            write_deltalake(
                self._with_every_column(),
                pa.Table.from_pylist(rows, SCHEMA),
                mode="append",
                writer_properties=WRITING,
                commit_properties=CommitProperties(max_commit_retries=100),
            )

    def add_corrections(self, corrections: Iterable[Correction]) -> None:
        self.append({CORRECTIONS: [{"json": msgspec.json.encode(correction)} for correction in corrections]})

    def add_run(self, run: Run) -> None:
        self.append({RUNS: [{"json": msgspec.json.encode(run)}]})

    def corrections(self) -> list[Correction]:
        """Oldest first."""
        with self._lock:
            self.version()
            return self._corrections()

    def runs(self) -> list[Run]:
        """Oldest first, each as last recorded. One that is unfinished counts what it has landed so far."""
        with self._lock:
            self.version()
            found = [
                msgspec.json.decode(text, type=Run) for text in self._partition(RUNS, ["json"])["json"].to_pylist()
            ]
        found.sort(key=lambda run: (run.started_at, run.state is not RunState.UNFINISHED))
        runs = list({run.run_id: run for run in found}.values())
        return [self._counted(run) if run.state is RunState.UNFINISHED else run for run in runs]

    def version(self) -> int:
        """Catch up with other writers."""
        with self._lock, self._explained("read"):
            delta = self._latest()
            if delta.version() != self._listed_version:
                added = pa.table(delta.get_add_actions(flatten=True))
                if len(added):
                    added = added.select(["path", "size_bytes", "partition.shelf"])
                    self._files = added.rename_columns(self._files.column_names)
                self._listed_version = delta.version()
            return self._listed_version

    def snapshot(self) -> Snapshot:
        with self._lock:
            version = self.version()
            if self._snapshot and self._snapshot.version == version:
                return self._snapshot
            index, corrections, held = self._partition(INDEX, INDEX_SCHEMA.names), self._corrections(), self._snapshot
            # Nothing is ever removed, so the same counts mean the same rows, and what was worked out still holds.
            if held and (len(held.index), len(held.corrections)) == (len(index), len(corrections)):
                held.version = version
                return held
            self._snapshot = Snapshot(version, index, corrections, held.worked_out if held else None)
            return self._snapshot

    def records(self, part: int, reading_ids: Collection[int]) -> Iterator[tuple[int, bytes]]:
        """These readings' encoded records, a few at a time. They must come from a snapshot of this journal."""
        wanted = set(reading_ids)
        with self._lock:
            paths = self._paths(records_partition(part))
        for path in paths:
            for batch in self._open(path).iter_batches(
                RECORDS_AT_ONCE, columns=["entry_id", "json"], use_threads=False
            ):
                for entry_id, record in zip(batch["entry_id"].to_pylist(), batch["json"], strict=True):
                    if entry_id in wanted:
                        wanted.remove(entry_id)  # a commit whose answer was lost may have been made twice
                        yield entry_id, record.as_buffer().to_pybytes()

    def compact(self) -> None:
        """Merge the small files that commits leave, and delete those that have been out of use for a week."""
        with self._lock:
            self.version()
            small = Counter(row["shelf"] for row in self._files.to_pylist() if row["size_bytes"] < SMALL_FILE)
            crowded = [partition for partition, count in small.items() if count > MOST_SMALL_FILES]
            if not crowded:
                return
            with self._explained("write"), suppress(CommitFailedError):  # another run got there first
                self._latest().optimize.compact(
                    [("shelf", "in", crowded)], 2 * SMALL_FILE, max_concurrent_tasks=1, writer_properties=WRITING
                )
                self._latest().vacuum(dry_run=False, full=True)

    def _counted(self, run: Run) -> Run:
        entries = self.snapshot().index.select(["run_id", "grade", "status", "notices"])
        landed = entries.filter((pc.field("run_id") == run.run_id) & (pc.field("grade") > Grade.KNOWN.value))
        statuses = Counter(landed["status"].to_pylist())
        run.documents, run.notices = len(landed), pc.sum(landed["notices"]).as_py() or 0
        for status in Status:
            setattr(run, status, statuses[status])
        return run

    def _corrections(self) -> list[Correction]:
        texts = self._partition(CORRECTIONS, ["json"])["json"].to_pylist()
        return sorted((msgspec.json.decode(text, type=Correction) for text in texts), key=lambda made: made.made_at)

    def _paths(self, partition: str) -> list[str]:
        return sorted(rows_where(self._files, "shelf", [partition])["path"].to_pylist()) if len(self._files) else []

    def _partition(self, partition: str, columns: list[str]) -> pa.Table:
        held, paths = self._cache.get(partition, {}), self._paths(partition)
        schema = pa.schema([SCHEMA.field(name) for name in columns])

        def read(path: str) -> pa.Table:
            rows = read_columns(self._open(path), schema)
            is_older = partition == INDEX and rows["release_estimated"].null_count
            return with_estimated_releases(rows) if is_older else rows

        missing = [path for path in paths if path not in held]
        with ThreadPoolExecutor(4) as threads:  # which starts none until it has work
            held = held | dict(zip(missing, (threads.map if missing[1:] else map)(read, missing), strict=True))
        self._cache[partition] = {path: held[path] for path in paths}
        return pa.concat_tables([schema.empty_table(), *self._cache[partition].values()])

    def _open(self, path: str) -> pq.ParquetFile:
        return pq.ParquetFile(pa.BufferReader(self.lake.store.read(f"{FOLDER}/{path}")))

    def _with_every_column(self) -> DeltaTable:
        """An older release's journal gains columns when it is first written to."""
        while True:
            delta = self._latest()
            present = {column.name for column in delta.schema().fields}
            missing = pa.schema([column for column in SCHEMA if column.name not in present])
            if not missing:
                return delta
            self.lake.upgrade()
            with suppress(CommitFailedError):  # another writer's commit came first, and may have added them
                delta.alter.add_columns(
                    Schema.from_arrow(missing).fields, commit_properties=CommitProperties(max_commit_retries=0)
                )

    def _latest(self) -> DeltaTable:
        options = self.lake.store.delta_options()
        if self._delta is None or options != self._options:  # a role's credentials are renewed in a long run
            self._delta, self._options = self._open_delta(options), options
        else:
            self._delta.update_incremental()
        return self._delta

    def _open_delta(self, options: dict[str, str]) -> DeltaTable:
        url = self.lake.store.url(FOLDER)
        with suppress(TableNotFoundError):
            return DeltaTable(url, storage_options=options)
        try:
            return DeltaTable.create(
                url,
                SCHEMA,
                partition_by="shelf",
                configuration=PROPERTIES,
                storage_options=options,
                # Retried, the loser of a race would define the table again, and so fail the winner's first append.
                commit_properties=CommitProperties(max_commit_retries=0),
            )
        except DeltaError:
            if not DeltaTable.is_deltatable(url, options):
                raise
            return DeltaTable(url, storage_options=options)  # two first runs raced

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (DeltaError, OSError) as error:
            raise StorageError(verb, self.lake.store.uri(FOLDER), redact(str(error))) from None
