"""Each task takes a batch through one stage, in its thread's worker process."""

from prefect import task
from prefect.cache_policies import NO_CACHE

from formnlu_core.domain.stages import Stage
from formnlu_core.ingestion.workers.batch import Batch
from formnlu_core.ingestion.workers.pool import own_worker

# The journal remembers what is done. Prefect's cache would only hash and store every batch.
batch_task = task(cache_policy=NO_CACHE, persist_result=False)


@batch_task
def fetch(batch: Batch) -> None:
    """Read the objects' bytes, from S3 or a folder."""
    own_worker().advance(batch, Stage.FETCH)


@batch_task
def render(batch: Batch) -> None:
    """Turn pages into words, or into as many pixels as may be held."""
    own_worker().advance(batch, Stage.RENDER)


@batch_task
def layout(batch: Batch) -> None:
    """Find each page's lines and entities."""
    own_worker().advance(batch, Stage.LAYOUT)


@batch_task
def ocr(batch: Batch) -> None:
    """Read the lines that matter on each scan."""
    own_worker().advance(batch, Stage.OCR)


@batch_task
def extract(batch: Batch) -> None:
    """Point at the entity that answers each prompt."""
    own_worker().advance(batch, Stage.EXTRACT)


@batch_task
def normalise(batch: Batch) -> None:
    """Read the row tables, and hold what is doubtful."""
    own_worker().advance(batch, Stage.NORMALISE)


_TASKS = dict(zip(Stage, (fetch, render, layout, ocr, extract, normalise), strict=True))


def through_stages(batch: Batch) -> Batch:
    """Round and round, until its last page has been through them."""
    while batch.next_stage is not None:
        _TASKS[batch.next_stage](batch)
    return batch
