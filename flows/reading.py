"""Takes batches through the tasks, on this machine's workers or on a Ray cluster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from flows.progress import showing_progress
from flows.readers import Readers
from flows.settings import Settings
from formnlu_core.errors import UsageError
from formnlu_core.ingestion.run import Ingestion
from formnlu_core.ingestion.workers.batch import in_batches
from formnlu_core.ingestion.workers.pool import Pool
from formnlu_core.lake.entries import Source
from formnlu_core.models.serving import serve_gpus
from tasks import landing, stages

BATCH_SIZE = 128


def read_and_land(sources: Sequence[Source], ingestion: Ingestion, settings: Settings) -> None:
    if not sources:
        return
    run = ingestion.report.run
    with _readers(settings) as readers, Pool(readers.lanes) as pool, showing_progress(len(sources)) as on_finished:
        run.warning = readers.warning

        def work(chosen: Sequence[Source]) -> None:
            batch = readers.read(chosen, on_finished)
            run.warning = readers.warning
            # The lane lands its own batch while its worker waits, which is how N workers keep to N cores.
            landing.land(ingestion, batch)

        for _ in pool.map(work, in_batches(sources, readers.lanes, BATCH_SIZE)):
            pass


@contextmanager
def _readers(settings: Settings) -> Iterator[Readers]:
    if not settings.ray:
        with serve_gpus(settings.device) as gpus:
            yield Readers(settings, gpus, stages.through_stages)
        return
    try:
        from flows.cluster import cluster_readers
    except ModuleNotFoundError as error:
        raise UsageError(f"--ray needs {error.name}: install formnlu with its `ray` extra") from None
    with cluster_readers(settings.ray, settings) as readers:
        yield readers
