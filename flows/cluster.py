"""The same tasks on a Ray cluster. Needs the `ray` extra."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import ray
from prefect_ray import RayTaskRunner
from prefect_ray.context import remote_options
from ray.exceptions import RayError

from flows.settings import Settings
from formnlu_core.domain.options import Device
from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.ingestion.workers.batch import Batch
from formnlu_core.lake.entries import Source
from formnlu_core.storage.secrets import redact
from tasks import stages

TRIES = 3
# The models are small, so four tasks share a GPU. Ray would otherwise end a GPU task's process, and unload them.
GPU_SHARE = {"num_gpus": 0.25, "max_calls": 0}


class ClusterReaders:
    batch_size = 64  # these batches travel, pixels and all, through Ray's object store

    def __init__(self, runner: "RayTaskRunner[Batch]", settings: Settings) -> None:
        resources = ray.cluster_resources()
        has_gpu = resources.get("GPU", 0) > 0
        if settings.device is Device.CUDA and not has_gpu:
            raise UsageError("--device cuda was asked for, but the Ray cluster has no GPU")
        self.runner = runner
        self.limits = settings.limits
        self.inference = GPU_SHARE if has_gpu and settings.device is not Device.CPU else {}
        # A task sees a GPU only if it has asked for one, so `auto` is right for each of them.
        self.options = replace(settings.options, device=Device.AUTO if self.inference else Device.CPU)
        # One to spare, so that no core waits while a batch lands.
        self.lanes = settings.workers or int(resources.get("CPU", 0)) + 1

    def read(self, sources: Sequence[Source], on_progress: Callable[[float], None]) -> Batch:
        """Ray itself repeats a task whose node has died. If it gives up, the batch starts again from its source."""
        for _ in range(TRIES):
            handed_on: Any = Batch(sources, self.options, self.limits, travels=True)
            for task in stages.READING_TASKS:
                with remote_options(**(self.inference if task in stages.INFERENCE_TASKS else {})):
                    handed_on = self.runner.submit(task, {"batch": handed_on})
            try:
                outcome = handed_on.result(raise_on_failure=False)
            except RayError as error:
                outcome = error
            if isinstance(outcome, Batch):
                return outcome
        raise FormnluError(f"The Ray cluster could not read a batch in {TRIES} tries: {redact(str(outcome))[-300:]}")


@contextmanager
def cluster_readers(address: str, settings: Settings) -> Iterator[ClusterReaders]:
    try:  # left to itself, the task runner would answer `auto` by starting a cluster of its own
        ray.init(address, namespace="prefect", log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise FormnluError(f"Cannot reach the Ray cluster at {redact(f'{address}: {error}')}") from None
    try:
        runner: RayTaskRunner[Batch] = RayTaskRunner()
        with runner:
            yield ClusterReaders(runner, settings)
    finally:
        ray.shutdown()
