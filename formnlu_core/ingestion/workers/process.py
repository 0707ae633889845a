"""What runs inside a worker: `python -m formnlu_core.ingestion.workers.process`, with its channel's descriptor."""

import gc
import hashlib
import pickle
import signal
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from formnlu_core.domain.encoding import decode_record
from formnlu_core.domain.options import Device
from formnlu_core.errors import BadDocumentError
from formnlu_core.ingestion.workers.batch import OUTAGE, Advance, Advanced, Finished, Load, Stage, Working
from formnlu_core.ingestion.workers.lifeline import end_with_parent
from formnlu_core.lake.entries import Extraction, Grade, Source
from formnlu_core.models.inference import resolve_device
from formnlu_core.reading import pipeline
from formnlu_core.reading.documents.limits import check_size
from formnlu_core.storage.base import StorageError, UnavailableError
from formnlu_core.storage.opening import read_uri
from formnlu_core.storage.secrets import redact

FETCH_THREADS = 8
TOGETHER = 32  # documents in one call of a model
MOST_HELD_BYTES = 64 << 20
FOR_MANY = {Stage.LAYOUT: pipeline.layout_batch, Stage.EXTRACT: pipeline.extract_batch}

Held = tuple[pipeline.Job, str, Stage]  # the job, its document's identifier, and the last stage that it passed


class Reader:
    """Holds one batch's unfinished documents between stages."""

    def __init__(self, load: Load, send: Callable[[object], None]) -> None:
        self.send = send
        self.options = load.options
        self.sources = dict(load.sources)
        parked: dict[int, Held] = pickle.loads(load.parked) if load.parked else {}
        self.held = {place: parked[place] for place in self.sources if place in parked}
        self.seconds: dict[Stage, float] = {}
        self.unavailable: list[UnavailableError] = []

    def advance(self, order: Advance) -> Advanced:
        self.seconds = dict.fromkeys(Stage, 0.0)
        if order.singly:
            for place in list(self.sources):
                self._finish(place)
        for stage in list(Stage)[: order.stage + 1]:
            if stage is Stage.FETCH:
                self._fetch([place for place in self.sources if place not in self.held])
                continue
            due = [place for place, (_, _, passed) in self.held.items() if passed < stage]
            self._run_all(due, stage)
        return Advanced(self.seconds, pickle.dumps(self.held, protocol=5) if order.park else None)

    def _fetch(self, places: list[int]) -> None:
        if not places:
            return
        remote = self.sources[places[0]].uri.startswith("s3://")
        with self._working(places, Stage.FETCH), ThreadPoolExecutor(FETCH_THREADS) as threads:
            fetched = (threads.map if remote else map)(self._fetch_one, [self.sources[place] for place in places])
            for place, outcome in zip(places, fetched, strict=True):
                if isinstance(outcome, Extraction):
                    self._report(place, outcome)
                else:
                    self.held[place] = outcome

    def _fetch_one(self, source: Source) -> Held | Extraction:
        try:
            check_size(source.size)
            if len(self.unavailable) >= OUTAGE:  # each would wait out its retries, only for the run to stop
                raise self.unavailable[0]
            data = read_uri(source.uri)
        except BadDocumentError as error:
            return Extraction.failure(source.uri, str(error), None, Grade.FINAL)
        except StorageError as error:
            if isinstance(error, UnavailableError):
                self.unavailable.append(error)
            reading = Extraction.failure(
                source.uri, f"the file could not be fetched: {error.cause}", None, Grade.UNREAD
            )
            return replace(reading, fetch_error=error)
        return pipeline.Job(source.uri, data, self.options), hashlib.sha256(data).hexdigest(), Stage.FETCH

    def _run_all(self, places: list[int], stage: Stage) -> None:
        # Layout gains from company only on a GPU. Alone, a long scan has a time limit of its own.
        on_gpu = stage is Stage.LAYOUT and resolve_device(self.options.device) is Device.CUDA
        step, held_bytes = TOGETHER if stage is Stage.EXTRACT or on_gpu else 1, 0
        for start in range(0, len(places), step):
            self._run(group := places[start : start + step], stage)
            for place in filter(self.held.__contains__, group):
                # Scans are small as files and large as pixels. Those that do not fit are not kept waiting.
                size = self.held[place][0].held_bytes
                if held_bytes + size > MOST_HELD_BYTES:
                    self._finish(place)
                else:
                    held_bytes += size

    def _finish(self, place: int) -> None:
        if place not in self.held:
            self._fetch([place])
        while place in self.held:
            self._run([place], Stage(self.held[place][2] + 1))

    def _run(self, places: list[int], stage: Stage) -> None:
        jobs = [self.held[place][0] for place in places]
        try:
            with self._working(places, stage):
                if len(jobs) == 1:
                    pipeline.STAGES[stage - 1](jobs[0])
                else:
                    FOR_MANY[stage](jobs)
        except Exception as error:
            if len(places) == 1:
                self._fault(places[0], stage, error)
                return
            for place in places:  # to find which one it was
                self._run([place], stage)
        else:
            for place in places:
                self._passed(place, stage)

    def _passed(self, place: int, stage: Stage) -> None:
        job, document_id, _ = self.held[place]
        if job.record is None:
            self.held[place] = job, document_id, stage
            # An open PDF keeps megabytes of fonts. A summary has loaded little, and will want the next pages' text.
            if job.pages and not self.options.summary_only:
                job.pages.close()
            return
        try:
            reading = Extraction.of(job.record, document_id)
            decode_record(reading.record)  # the journal must never take what it cannot give back
        except Exception as error:
            self._fault(place, stage, error)
        else:
            self._report(place, reading)

    def _fault(self, place: int, stage: Stage, error: Exception) -> None:
        cause = "ran out of memory" if isinstance(error, MemoryError) else f"raised {redact(repr(error))[:300]}"
        reason = f"the {stage.name.lower()} stage {cause}"
        self._report(place, Extraction.failure(self.sources[place].uri, reason, self.held[place][1], Grade.FAULT))

    def _report(self, place: int, reading: Extraction) -> None:
        del self.sources[place]
        self.held.pop(place, None)
        self.send(Finished(place, reading))

    @contextmanager
    def _working(self, places: list[int], stage: Stage) -> Iterator[None]:
        self.send(Working(places, self.held[places[0]][1] if places[0] in self.held else None))
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[stage] += time.perf_counter() - started


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    end_with_parent()
    gc.freeze()  # or every full collection walks all that was imported
    channel = Connection(int(sys.argv[1]))
    with suppress(EOFError, ConnectionError):
        while True:
            order = channel.recv()
            if isinstance(order, Load):
                reader = Reader(order, channel.send)
            else:
                channel.send(reader.advance(order))


if __name__ == "__main__":
    main()
