"""Injects faults into the product's own processes. Python imports this at start-up when its folder is on PYTHONPATH."""

import ctypes
import os
import signal
import sys
import time


def _misbehave(file):
    if "segfault" in file:
        ctypes.string_at(0)
    if "hang" in file:
        ctypes.PyDLL(None).sleep(600)  # in C, holding the interpreter's lock
    if "glutton" in file:
        hoard = [b"x" * (50 << 20) for _ in range(30)]
        time.sleep(len(hoard))
    if "oom" in file:
        os.kill(os.getpid(), signal.SIGKILL)
    if "bug" in file:
        raise KeyError("a bug")
    if "slow" in file:
        time.sleep(0.3)


def _break_documents():
    """By file name, as the file is opened."""
    from formnlu_core.reading.pipeline import FileJob

    run = FileJob.run

    def faulty_run(job):
        _misbehave(os.path.basename(job.file))  # noqa: PTH119
        run(job)

    FileJob.run = faulty_run


def _kill_before_writing(prefix):
    from formnlu_core.storage.folder import FolderStore

    update = FolderStore.update

    def fatal_update(self, key, change):
        if key.startswith(prefix) and "part-" in key:
            os.kill(os.getpid(), signal.SIGKILL)
        return update(self, key, change)

    FolderStore.update = fatal_update


if "formnlu_core.ingestion.workers.process" in sys.orig_argv:
    _break_documents()
elif "FAULT_KILL_BEFORE" in os.environ:
    _kill_before_writing(os.environ["FAULT_KILL_BEFORE"])
