"""One worker process, as its parent sees it."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Connection, Pipe

import psutil

from formnlu_core.domain.stages import Stage
from formnlu_core.errors import FormnluError
from formnlu_core.ingestion.workers.batch import Aborted, Advance, Advanced, Batch, Finished, Load
from formnlu_core.ingestion.workers.board import SEVERAL, Board
from formnlu_core.lake.entries import Extraction, Grade

WATCH_SECONDS, START_SECONDS = 0.1, 120.0
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
# Each page takes and frees megabytes. glibc would give them back to the kernel every time, to be zeroed again.
# Huge pages suit PDFium's many small objects, and come only with a heap that grows in large steps.
# One arena, or each thread that fetches would take huge pages of its own.
_MALLOC = {"mmap_threshold": 4 << 20, "trim_threshold": 16 << 20, "hugetlb": 1, "top_pad": 4 << 20, "arena_max": 1}
TUNED_MALLOC = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items())}


class _Lost(Exception):
    """The process died or had to be killed. The message says how."""


class Worker:
    """A process that loads the models once, and is replaced if it dies. One thread uses it at a time."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._batch_id: str | None = None
        self._board: Board | None = None
        self._closed = False

    def advance(self, batch: Batch, stage: Stage | None = None) -> None:
        """Take the batch through the stage, or through all. A document that kills the process gets a failed reading."""
        singly, lost_idle = False, False
        while batch.unfinished():
            try:
                self._carry_out(batch, Advance(stage, singly))
                return
            except _Lost as lost:
                self._stop()
                working = self._board and self._board.read()
                suspect = working if working and working.place in batch.unfinished() else None
                if self._closed or (lost_idle and not suspect):
                    raise FormnluError(f"A worker could not be started: it {lost}") from None
                if suspect:
                    grade = Grade.FAULT if suspect.document_id else Grade.UNREAD
                    uri, reason = batch.sources[suspect.place].uri, f"the worker that was reading it {lost}"
                    batch.readings[suspect.place] = Extraction.failure(uri, reason, suspect.document_id, grade)
                # The others' work is lost too. Taken singly, they lose nothing to a second crash, and it has one cause.
                singly, lost_idle = True, not suspect
        batch.next_stage = None

    def close(self) -> None:
        """For good. Any thread may call this."""
        self._closed = True
        if running := self._running:
            running[0].kill()

    def join(self) -> None:
        self._stop()

    def _carry_out(self, batch: Batch, order: Advance) -> None:
        if self._board:
            self._board.clear()
        process, channel = self._running or self._start()
        try:
            if self._batch_id != batch.id:
                channel.send(Load(batch.unfinished(), batch.options, batch.gpu, batch.identifies))
                self._batch_id = batch.id
            channel.send(order)
            self._follow(batch, psutil.Process(process.pid), channel)
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            raise _Lost(_manner_of_death(process.wait())) from None

    def _follow(self, batch: Batch, process: psutil.Process, channel: Connection) -> None:
        since = watched = time.monotonic()
        while True:
            message = channel.recv() if channel.poll(WATCH_SECONDS) else None
            now = time.monotonic()
            match message:
                case Finished(readings):
                    since = now
                    for place, reading in readings.items():
                        batch.readings[place] = reading
                        if batch.on_finished:
                            batch.on_finished()
                case Aborted(reason):
                    raise FormnluError(reason)
                case Advanced(seconds, next_stage, warning):
                    batch.seconds = {stage: batch.seconds[stage] + seconds[stage] for stage in Stage}
                    batch.next_stage, batch.warning = next_stage, batch.warning or warning
                    return
            if now - watched >= WATCH_SECONDS:
                watched = now
                self._check_time(batch, since)
                if process.memory_info().rss > batch.limits.megabytes << 20:
                    raise _Lost(f"ran past the memory limit of {batch.limits.megabytes} MB")

    def _check_time(self, batch: Batch, since: float) -> None:
        """`since` is when the order was given, or the last document finished."""
        allowed = START_SECONDS
        if working := self._board and self._board.read():
            sources = batch.sources if working.place == SEVERAL else [batch.sources[working.place]]
            since, allowed = max(since, working.since), max(batch.limits.seconds_for(one.size) for one in sources)
        if time.monotonic() - since > allowed:
            raise _Lost(f"ran past the time limit of {allowed:.0f} s")

    def _start(self) -> tuple["subprocess.Popen[bytes]", Connection]:
        if self._closed:
            raise _Lost("was stopped")
        ours, theirs = Pipe()
        with theirs, tempfile.TemporaryFile() as shared:
            self._board, descriptors = Board(shared.fileno()), [theirs.fileno(), shared.fileno()]
            # A fresh interpreter: a fork would inherit the locks of Prefect's threads and of PDFium.
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "formnlu_core.ingestion.workers.process", *map(str, descriptors)],
                stdin=subprocess.PIPE,
                stdout=2,  # standard output may be a stream of records
                pass_fds=descriptors,
                env=TUNED_MALLOC | os.environ | ONE_THREAD,
            )
        self._running = process, ours
        return self._running

    def _stop(self) -> None:
        if self._running:
            process, channel = self._running
            self._running = self._batch_id = None
            with process, channel:
                process.kill()


def _manner_of_death(code: int) -> str:
    if code == -signal.SIGKILL:
        return "was killed (SIGKILL), perhaps for want of memory"
    return f"crashed ({signal.Signals(-code).name})" if code < 0 else f"exited with status {code}"
