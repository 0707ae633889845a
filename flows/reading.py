"""Takes batches through the tasks, on this machine's workers or on a Ray cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Protocol

from flows.progress import showing_progress
from flows.settings import Settings
from formnlu_core.errors import UsageError
from formnlu_core.ingestion.run import Ingestion
from formnlu_core.ingestion.workers.batch import Batch, in_batches
from formnlu_core.ingestion.workers.pool import Pool, usable_cores
from formnlu_core.lake.entries import Source
from formnlu_core.models.serving import Gpus, serve_gpus
from tasks import landing, stages


class Readers(Protocol):
    lanes: int  # batches under way at once
    batch_size: int
    warning: str | None

    def read(self, sources: Sequence[Source], on_finished: Callable[[], None]) -> Batch: ...


class LocalReaders:
    batch_size = 128

    def __init__(self, settings: Settings, gpus: Gpus) -> None:
        self.settings, self.warning = settings, gpus.warning
        self.lanes = settings.workers or usable_cores()
        self._gpus = cycle(gpus.served)

    def read(self, sources: Sequence[Source], on_finished: Callable[[], None]) -> Batch:
        batch = Batch(sources, self.settings.options, self.settings.limits, next(self._gpus, None))
        batch.on_finished = on_finished
        return stages.through_stages(batch)


def read_and_land(sources: Sequence[Source], ingestion: Ingestion, settings: Settings) -> None:
    if not sources:
        return
    run = ingestion.report.run
    with _readers(settings) as readers, Pool(readers.lanes) as pool, showing_progress(len(sources)) as on_finished:
        run.warning = readers.warning

        def work(chosen: Sequence[Source]) -> None:
            batch = readers.read(chosen, on_finished)
            run.warning = run.warning or batch.warning
            # The lane lands its own batch while its worker waits, which is how N workers keep to N cores.
            landing.land(ingestion, batch)

        for _ in pool.map(work, in_batches(sources, readers.lanes, readers.batch_size)):
            pass


@contextmanager
def _readers(settings: Settings) -> Iterator[Readers]:
    if not settings.ray:
        with serve_gpus(settings.device) as gpus:
            yield LocalReaders(settings, gpus)
        return
    try:
        from flows.cluster import cluster_readers
    except ModuleNotFoundError as error:
        raise UsageError(f"--ray needs {error.name}: install formnlu with its `ray` extra") from None
    with cluster_readers(settings.ray, settings) as readers:
        yield readers
