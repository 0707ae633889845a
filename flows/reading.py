"""Takes batches through the tasks, on this machine's workers or on a Ray cluster."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from flows.settings import Settings
from formnlu_core.errors import UsageError
from formnlu_core.ingestion.run import Ingestion
from formnlu_core.ingestion.workers.batch import Batch, in_batches
from formnlu_core.ingestion.workers.pool import Pool, usable_cores
from formnlu_core.lake.entries import Source
from tasks import landing, stages


class Readers(Protocol):
    lanes: int  # batches under way at once
    batch_size: int

    def read(self, sources: Sequence[Source], on_progress: "OnProgress") -> Batch: ...


class OnProgress:
    """Moves the bar for one batch."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.shown = 0.0

    def __call__(self, documents: float) -> None:
        self.shown += documents
        self._progress.advance(self._progress.task_ids[0], documents)


class LocalReaders:
    batch_size = 128

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.lanes = settings.workers or usable_cores()

    def read(self, sources: Sequence[Source], on_progress: OnProgress) -> Batch:
        batch = Batch(sources, self.settings.options, self.settings.limits)
        batch.on_progress = on_progress
        for task in stages.READING_TASKS:
            batch = task(batch)
        return batch


def read_and_land(sources: Sequence[Source], ingestion: Ingestion, settings: Settings) -> None:
    if not sources:
        return
    with _readers(settings) as readers, Pool(readers.lanes) as pool, _progress_bar(len(sources)) as progress:

        def work(chosen: Sequence[Source]) -> None:
            on_progress = OnProgress(progress)
            # The lane lands its own batch while its worker waits, which is how N workers keep to N cores.
            landing.land(ingestion, readers.read(chosen, on_progress))
            on_progress(len(chosen) - on_progress.shown)

        for _ in pool.map(work, in_batches(sources, readers.lanes, readers.batch_size)):
            pass


@contextmanager
def _readers(settings: Settings) -> Iterator[Readers]:
    if not settings.ray:
        yield LocalReaders(settings)
        return
    try:
        from flows.cluster import cluster_readers
    except ModuleNotFoundError as error:
        raise UsageError(f"--ray needs {error.name}: install formnlu with its `ray` extra") from None
    with cluster_readers(settings.ray, settings) as readers:
        yield readers


def _progress_bar(total: int) -> Progress:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4, disable=not sys.stderr.isatty()
    )
    progress.add_task("Reading", total=total)
    return progress
