"""Shows how far a run has come: a bar on a terminal, and a line now and then in a log."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

LOG_SECONDS = 15.0


@contextmanager
def showing_progress(total: int) -> Iterator[Callable[[], None]]:
    """Gives a function to call, from any thread, as each document is finished."""
    columns, is_terminal = (*Progress.get_default_columns(), MofNCompleteColumn()), sys.stderr.isatty()
    progress = Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4, disable=not is_terminal
    )
    task, ended = progress.add_task("Reading", total=total), threading.Event()

    def log() -> None:
        while not is_terminal and not ended.wait(LOG_SECONDS):
            print(f"Read {progress.tasks[0].completed:,.0f} of {total:,} documents", file=sys.stderr, flush=True)

    threading.Thread(target=log, daemon=True).start()
    try:
        with progress:
            yield partial(progress.advance, task)
    finally:
        ended.set()
