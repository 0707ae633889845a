"""The tasks that write the lake. They run beside the flow, wherever the batches were read."""

from formnlu_core.ingestion.run import Ingestion
from formnlu_core.ingestion.workers.batch import Batch
from tasks.stages import batch_task


@batch_task
def land(ingestion: Ingestion, batch: Batch) -> None:
    """Append the batch's records to the journal."""
    ingestion.land(batch)


@batch_task
def publish(ingestion: Ingestion) -> None:
    """Bring the analysts' tables up to date with the journal."""
    ingestion.publish()
