"""Reads batches on this machine's workers. `extract` uses it too, so it imports no Prefect."""

from collections.abc import Callable, Sequence
from itertools import cycle

from flows.settings import Settings
from formnlu_core.ingestion.workers.batch import Batch
from formnlu_core.ingestion.workers.pool import usable_cores
from formnlu_core.lake.entries import Source
from formnlu_core.models.serving import Gpus


class Readers:
    """Shares a run's GPUs among its batches, and keeps the first warning that any of them gives."""

    def __init__(self, settings: Settings, gpus: Gpus, through_stages: Callable[[Batch], object]) -> None:
        self.lanes = settings.workers or usable_cores()  # batches under way at once
        self.warning = gpus.warning
        self._settings, self._gpus, self._through_stages = settings, cycle(gpus.served), through_stages

    def read(self, sources: Sequence[Source], on_finished: Callable[[], None] = lambda: None) -> Batch:
        batch = self._read(sources, on_finished)
        self.warning = self.warning or batch.warning
        return batch

    def _read(self, sources: Sequence[Source], on_finished: Callable[[], None]) -> Batch:
        batch = self._new_batch(sources)
        batch.on_finished = on_finished
        self._through_stages(batch)
        return batch

    def _new_batch(self, sources: Sequence[Source]) -> Batch:
        return Batch(sources, self._settings.options, self._settings.limits, next(self._gpus, None))
