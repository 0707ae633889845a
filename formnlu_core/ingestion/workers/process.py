"""What runs inside a worker: `python -m formnlu_core.ingestion.workers.process CHANNEL BOARD`."""

import gc
import hashlib
import signal
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from multiprocessing.connection import Connection

from formnlu_core.domain.encoding import decode_record
from formnlu_core.domain.stages import Stage
from formnlu_core.errors import BadDocumentError
from formnlu_core.ingestion.workers.batch import OUTAGE, Aborted, Advance, Advanced, Finished, Load
from formnlu_core.ingestion.workers.board import SEVERAL, Board
from formnlu_core.lake.entries import Extraction, Grade, Source
from formnlu_core.models.cpu import CpuBackend
from formnlu_core.models.inference import weights_id
from formnlu_core.models.lifeline import end_with_parent
from formnlu_core.models.serving import GpuError, ServedBackend
from formnlu_core.reading.documents.limits import check_size
from formnlu_core.reading.pipeline import FileJob
from formnlu_core.reading.scheduling import Job, Scheduler
from formnlu_core.storage.base import StorageError, UnavailableError
from formnlu_core.storage.opening import read_uri
from formnlu_core.storage.secrets import redact

FETCH_THREADS = 8
REPORT_SECONDS = 0.1  # waking the parent for each document would cost a fiftieth of a digital summary

_served = cache(ServedBackend)  # one connection, and one failure, for all batches


class _Document(FileJob):
    """Reports its own end, whatever that is."""

    def __init__(self, reader: "BatchReader", place: int, data: bytes) -> None:
        super().__init__(reader.sources[place].uri, data, reader.options)
        self.reader, self.place = reader, place
        self.id = hashlib.sha256(data).hexdigest() if reader.identifies else None

    def run(self) -> None:
        try:
            super().run()
            assert self.record is not None
            extraction = Extraction.of(self.record, self.id, weights=weights_id())
            self.record = None  # or a long one would be in memory twice
            decode_record(extraction.record)  # the journal must never take what it cannot give back
        except Exception as error:
            cause = "ran out of memory" if isinstance(error, MemoryError) else f"raised {redact(repr(error))[:300]}"
            reason = f"the {self.reader.stage.name.lower()} stage {cause}"
            extraction = Extraction.failure(self.file, reason, self.id, Grade.FAULT)
        self.record = None
        self.reader.report(self.place, extraction)


class BatchReader:
    """Holds one batch's unfinished documents between stages."""

    def __init__(self, load: Load, send: Callable[[object], None], board: Board) -> None:
        self.send, self._board = send, board
        self.options, self.identifies = load.options, load.identifies
        self.sources = dict(load.sources)
        self.stage = Stage.FETCH
        self._unfetched = list(self.sources)
        self._served = load.gpu and _served(load.gpu, load.options.device)
        self._scheduler = Scheduler(self._served or CpuBackend(), self._announce)
        self._seconds: dict[Stage, float] = {}
        self._unavailable: list[UnavailableError] = []
        self._unsent: dict[int, Extraction] = {}
        self._sent_at = 0.0

    def advance(self, order: Advance) -> Advanced:
        self._seconds = dict.fromkeys(Stage, 0.0)
        while self._unfetched:
            count = 1 if order.singly else len(self._unfetched)
            places, self._unfetched = self._unfetched[:count], self._unfetched[count:]
            self._fetch(places)
            if order.singly:
                self._finish()
        if order.stage is None:
            self._finish()
        elif order.stage is not Stage.FETCH:
            self._run(order.stage)
        return Advanced(self._seconds, self._scheduler.next_stage, self._served.warning if self._served else None)

    def report(self, place: int, extraction: Extraction) -> None:
        del self.sources[place]
        self._unsent[place] = extraction
        if time.monotonic() - self._sent_at > REPORT_SECONDS:
            self._send_finished()

    def _send_finished(self) -> None:
        if self._unsent:
            self.send(Finished(self._unsent))
            self._unsent, self._sent_at = {}, time.monotonic()

    def _finish(self) -> None:
        while stage := self._scheduler.next_stage:
            self._run(stage)

    def _run(self, stage: Stage) -> None:
        with self._timed(stage):
            self._scheduler.run(stage)

    def _announce(self, job: Job | None) -> None:
        if isinstance(job, _Document):
            self._board.note(job.place, job.id or "")
        else:
            self._board.note(SEVERAL)

    def _fetch(self, places: list[int]) -> None:
        self._board.note(places[0] if len(places) == 1 else SEVERAL)
        remote = self.sources[places[0]].uri.startswith("s3://")
        with self._timed(Stage.FETCH), ThreadPoolExecutor(FETCH_THREADS) as threads:
            fetched = (threads.map if remote else map)(self._fetch_one, [self.sources[place] for place in places])
            for place, outcome in zip(places, fetched, strict=True):
                if isinstance(outcome, Extraction):
                    self.report(place, outcome)
                elif (document := _Document(self, place, outcome)).id in self.sources[place].already_read:
                    self.report(place, Extraction.known(document.id))
                else:
                    self._scheduler.add(document)

    def _fetch_one(self, source: Source) -> bytes | Extraction:
        try:
            check_size(source.size)
            if len(self._unavailable) >= OUTAGE:  # each would wait out its retries, only for the run to stop
                raise self._unavailable[0]
            return read_uri(source.uri)
        except BadDocumentError as error:
            return Extraction.failure(source.uri, str(error), None, Grade.FINAL)
        except StorageError as error:
            if isinstance(error, UnavailableError):
                self._unavailable.append(error)
            failure = Extraction.failure(
                source.uri, f"the file could not be fetched: {error.cause}", None, Grade.UNREAD
            )
            return replace(failure, fetch_error=error)

    @contextmanager
    def _timed(self, stage: Stage) -> Iterator[None]:
        self.stage, started = stage, time.perf_counter()
        yield
        self._send_finished()
        self._seconds[stage] += time.perf_counter() - started


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    end_with_parent()
    gc.freeze()  # or every full collection walks all that was imported
    gc.set_threshold(20_000)  # a long table makes many objects, and hardly any cycles
    channel, board = Connection(int(sys.argv[1])), Board(int(sys.argv[2]))
    with suppress(EOFError, ConnectionError):
        while True:
            order = channel.recv()
            if isinstance(order, Load):
                reader = BatchReader(order, channel.send, board)
                continue
            try:
                channel.send(reader.advance(order))
            except GpuError as error:
                channel.send(Aborted(str(error)))


if __name__ == "__main__":
    main()
