"""Runs a command, and watches the time and memory of all its processes."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from formnlu_core.lake.lake import Lake
from formnlu_core.lake.reading import read_table

ROLES = {"formnlu_core.ingestion.workers.process": "worker", "flows.server_process": "server"}


@dataclass
class Timing:
    wall: float = 0.0
    processor: float = 0.0  # with its workers and its own Prefect server
    peak_mb: dict[str, float] = field(default_factory=dict)  # of the largest process in each role


def formnlu(
    *arguments: object, env: Mapping[str, str] | None = None, kill_when: Callable[[], bool] | None = None
) -> Timing:
    return timed([sys.executable, "-m", "flows.cli", *map(str, arguments)], env, kill_when)


def timed(
    command: list[str], env: Mapping[str, str] | None = None, kill_when: Callable[[], bool] | None = None
) -> Timing:
    timing, before, started = Timing(), _children_seconds(), time.perf_counter()
    with subprocess.Popen(command, env={**os.environ, **(env or {})}, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            _note_peaks(process.pid, timing.peak_mb)
            if kill_when and kill_when():
                process.kill()
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    if process.returncode and not kill_when:
        raise SystemExit(f"{command} exited with {process.returncode}")
    timing.wall, timing.processor = time.perf_counter() - started, _children_seconds() - before
    return timing


def last_run(lake: object) -> dict[str, Any]:
    return max(read_table(Lake.open(str(lake)), "runs").to_pylist(), key=lambda run: run["started_at"])


def _children_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _note_peaks(pid: int, peaks: dict[str, float]) -> None:
    with suppress(psutil.Error, OSError, IndexError):  # a process has just ended
        for process in (psutil.Process(pid), *psutil.Process(pid).children()):
            role = next((ROLES[word] for word in process.cmdline() if word in ROLES), "main")
            kilobytes = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
            peaks[role] = max(peaks.get(role, 0), int(kilobytes) / 1024)
