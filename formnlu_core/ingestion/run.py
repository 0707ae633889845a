"""One run's dealings with the lake, from its first entry to its report."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from formnlu_core.domain.records import Status
from formnlu_core.errors import FormnluError
from formnlu_core.ingestion.changes import changes
from formnlu_core.ingestion.memory import keep_heap_small, release_freed_memory, reusing_large_buffers
from formnlu_core.ingestion.planning import Plan
from formnlu_core.ingestion.workers.batch import OUTAGE, Batch
from formnlu_core.lake import landing
from formnlu_core.lake.entries import Extraction, Grade, Run, RunState, Source, now
from formnlu_core.lake.headlines import is_contradicted, published_status
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.publishing import publish, publish_runs
from formnlu_core.lake.snapshot import rows_where
from formnlu_core.register.freshness import published_remarks
from formnlu_core.register.publishing import publish_register
from formnlu_core.storage.base import ObjectMissingError, UnavailableError
from formnlu_core.storage.opening import open_store
from formnlu_core.storage.secrets import redact

MOST_NAMED = 50  # documents in each of a report's lists
ENOUGH_TO_JUDGE = 20  # documents, before a run fails for how many of them did


@dataclass(slots=True)
class Report:
    run: Run
    lake: str
    dry_run: bool = False
    to_read: Counter[int | None] = field(default_factory=Counter)  # by year
    bytes_to_read: int = 0
    relabelled: int = 0
    unmatched_manifest_rows: int = 0
    changed: int | None = None  # documents whose record altered, where the run compared them
    undated: list[str] = field(default_factory=list)
    unlisted: list[tuple[str, str]] = field(default_factory=list)  # path and cause
    contradicted: list[tuple[str, str]] = field(default_factory=list)  # key and headline, where no notice was found
    remarks: list[str] = field(default_factory=list)  # on rows of aliases.csv that match no notice
    lapses: list[str] = field(default_factory=list)  # a sentence for each file
    failures: list[tuple[str, str]] = field(default_factory=list)  # key and reason
    changes: list[tuple[str, str]] = field(default_factory=list)

    def note(self, plan: Plan) -> None:
        run = self.run
        run.listed, run.unchanged, run.undated = plan.listed, plan.unchanged, len(plan.undated)
        run.list_seconds = (now() - run.started_at).total_seconds()
        self.to_read = Counter(source.lodgement.year for source in plan.sources)
        self.bytes_to_read = sum(source.size for source in plan.sources)
        self.relabelled, self.unmatched_manifest_rows = len(plan.relabelled), plan.unmatched_manifest_rows
        self.undated = plan.undated[:MOST_NAMED]
        run.unlisted = len(plan.unlisted)
        self.unlisted = [(error.place, error.cause) for error in plan.unlisted[:MOST_NAMED]]


class RunFailedError(FormnluError):
    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message, report)
        self.report = report

    def __str__(self) -> str:
        return str(self.args[0])


class Ingestion:
    """Lands batches, from any thread, and counts them."""

    def __init__(self, journal: Journal, report: Report) -> None:
        self.journal = journal
        self.report = report
        self._landing = threading.Lock()
        self._publishing = threading.Lock()
        self._unfetched = 0
        self._headlined: list[str] = []  # keys that this run has touched
        keep_heap_small()

    def begin(self, plan: Plan) -> None:
        self.report.note(plan)
        with self._timed():
            landing.relabel(self.journal, self.report.run.run_id, plan.relabelled)
            self._headlined = [source.uri for source in (*plan.sources, *plan.relabelled) if source.lodgement.headline]
            if not self.journal.snapshot().index:  # a new lake has its empty tables from the start
                publish(self.journal)
            if plan.sources:  # so that a long run, or a killed one, shows in `status`
                self._record()

    def land(self, batch: Batch) -> None:
        # An object that has gone since it was listed is treated as if it had never been.
        results = [pair for pair in batch.results() if not isinstance(pair[1].fetch_error, ObjectMissingError)]
        _stop_in_an_outage(results)
        with self._landing, self._timed():
            if self.report.changed is not None:
                self._compare(results)
            filled = landing.land(self.journal, self.report.run.run_id, results, batch.options.summary_only)
            self._count(batch, results)
            self.journal.compact()
            release_freed_memory()
        if filled:
            with self._publishing, self._timed():
                publish(self.journal, full_parts_only=True)
                release_freed_memory()

    def publish(self) -> None:
        """Also where nothing was read, as that mends what a crash left."""
        with self._timed():
            self._carry_corrections_over()
            self.journal.compact()
            publish(self.journal)
        self._name_contradictions()
        with reusing_large_buffers():
            started = time.perf_counter()
            publish_register(self.journal)
            self.report.run.register_seconds = time.perf_counter() - started
        self.report.remarks = published_remarks(self.journal.lake) or []

    def complete(self) -> None:
        run = self.report.run
        if run.documents >= ENOUGH_TO_JUDGE and 2 * run.failed > run.documents:
            raise RunFailedError(
                f"More than half of the documents failed: {run.failed} of {run.documents}", self.report
            )
        if run.documents and self._unfetched == run.documents:
            raise RunFailedError(f"No document could be fetched: {self.report.failures[0][1]}", self.report)
        self._end(RunState.COMPLETED)

    def fail(self, error: BaseException) -> None:
        """Leave word of it in the lake, if the lake can still be written."""
        cause = str(error) if isinstance(error, FormnluError) else repr(error)
        self.report.run.error = redact(cause) if isinstance(error, Exception) else "It was interrupted"
        with suppress(FormnluError):
            self._end(RunState.FAILED)

    def _end(self, state: RunState) -> None:
        run = self.report.run
        run.state, run.finished_at = state, now()
        run.seconds = (run.finished_at - run.started_at).total_seconds()
        self._record()

    def _record(self) -> None:
        self.journal.add_run(self.report.run)
        publish_runs(self.journal)

    def _compare(self, results: Sequence[tuple[Source, Extraction]]) -> None:
        found = [(uri, "; ".join(differences)) for uri, differences in changes(self.journal, results)]
        self.report.changed = (self.report.changed or 0) + len(found)
        self.report.changes = (self.report.changes + found)[:MOST_NAMED]

    def _carry_corrections_over(self) -> None:
        if self.journal.corrections():
            from formnlu_core.lake.carrying import carry_over  # the parsers, which a lake with none never needs

            self.report.lapses = carry_over(self.journal, self.report.run.run_id)
            self.report.run.lapsed = len(self.report.lapses)

    def _name_contradictions(self) -> None:
        snapshot = self.journal.snapshot()
        touched = rows_where(snapshot.where("status", [Status.NOT_A_NOTICE.value]), "source_uri", self._headlined)
        self.report.contradicted = [
            (row["source_uri"], row["headline"])
            for row in touched.sort_by("source_uri").to_pylist()
            if is_contradicted(row["status"], row["headline"])
            and row["document_id"] not in snapshot.corrections_by_document
        ]

    def _count(self, batch: Batch, results: Sequence[tuple[Source, Extraction]]) -> None:
        run = self.report.run
        vanished, fetched = len(batch.sources) - len(results), len(results)
        results = [pair for pair in results if pair[1].grade is not Grade.KNOWN]
        added = {
            "documents": len(results),
            "vanished": vanished,
            "unchanged": fetched - len(results),
            "notices": sum(reading.notices for _, reading in results),
            **Counter(published_status(reading.status, source.lodgement.headline) for source, reading in results),
            **{f"{stage.name.lower()}_seconds": seconds for stage, seconds in batch.seconds.items()},
        }
        for name, amount in added.items():
            setattr(run, name, getattr(run, name) + amount)
        self._unfetched += sum(reading.grade is Grade.UNREAD for _, reading in results)
        failures = [
            (source.uri, reading.reason or "") for source, reading in results if reading.status is Status.FAILED
        ]
        self.report.failures = (self.report.failures + failures)[:MOST_NAMED]

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.report.run.land_seconds += time.perf_counter() - started


def _stop_in_an_outage(results: Sequence[tuple[Source, Extraction]]) -> None:
    """An outage must not use up the tries of every object that it touches."""
    errors = {source.uri: reading.fetch_error for source, reading in results if reading.fetch_error}
    unavailable = [error for error in errors.values() if isinstance(error, UnavailableError)]
    if len(unavailable) >= OUTAGE:
        raise unavailable[0]
    if remote := next((uri for uri in errors if uri.startswith("s3://")), None):
        open_store(remote.rpartition("/")[0]).check()
