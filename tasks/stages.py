"""Each task takes a batch through one stage, in its thread's worker process."""

import functools

from prefect import task
from prefect.cache_policies import NO_CACHE

from formnlu_core.ingestion.workers.batch import Batch, Stage
from formnlu_core.ingestion.workers.pool import own_worker

# The journal remembers what is done. Prefect's cache would only hash and store every batch.
batch_task = task(cache_policy=NO_CACHE, persist_result=False)


@functools.cache
def _stay_loaded() -> object:
    """Ray ends a spare process after a second's idleness, and its models with it, unless it owns an object."""
    import ray

    return ray.put(None)


def _advanced(batch: Batch, stage: Stage) -> Batch:
    if batch.travels:
        _stay_loaded()
    own_worker().advance(batch, stage)
    return batch


@batch_task
def fetch(batch: Batch) -> Batch:
    """Read the objects' bytes, from S3 or a folder."""
    return _advanced(batch, Stage.FETCH)


@batch_task
def render(batch: Batch) -> Batch:
    """Turn files into pages of words, or of pixels."""
    return _advanced(batch, Stage.RENDER)


@batch_task
def layout(batch: Batch) -> Batch:
    """Find the entities on each form."""
    return _advanced(batch, Stage.LAYOUT)


@batch_task
def extract(batch: Batch) -> Batch:
    """Point at the entity that answers each prompt."""
    return _advanced(batch, Stage.EXTRACT)


@batch_task
def normalise(batch: Batch) -> Batch:
    """Parse the values, read the row tables, and hold what is doubtful."""
    return _advanced(batch, Stage.NORMALISE)


READING_TASKS = (fetch, render, layout, extract, normalise)
INFERENCE_TASKS = (layout, extract)
