"""Threads that each drive one worker process, so that a batch stays in one process from stage to stage."""

import contextvars
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

from formnlu_core.ingestion.workers.worker import Worker

Given = TypeVar("Given")
Made = TypeVar("Made")

AHEAD = 64  # results that may wait behind a slow one, for each thread
_thread = threading.local()


def own_worker() -> Worker:
    """This thread's worker. It ends with its pool or, outside one (on Ray), with this process."""
    if not hasattr(_thread, "worker"):
        _thread.worker = Worker()
    worker: Worker = _thread.worker
    return worker


def usable_cores() -> int:
    """Those that this process may run on, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no control group, or no quota
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


class Pool:
    def __init__(self, size: int) -> None:
        self._size = size
        self._workers: list[Worker] = []
        self._threads = ThreadPoolExecutor(size, initializer=lambda: self._workers.append(own_worker()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()
        for worker in self._workers:
            worker.join()

    def map(self, work: Callable[[Given], Made], items: Iterable[Given]) -> Iterator[Made]:
        """In order. Each call runs in the caller's context, which is how a Prefect task finds its flow run."""
        waiting: deque[Future[Made]] = deque()
        for item in items:
            waiting.append(self._threads.submit(contextvars.copy_context().run, work, item))
            if len(waiting) >= AHEAD * self._size:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
