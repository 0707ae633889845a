"""The same tasks on a Ray cluster. Needs the `ray` extra."""

import functools
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import ray
from prefect_ray import RayTaskRunner
from ray.exceptions import RayError

from flows.readers import Readers
from flows.settings import Settings
from formnlu_core.domain.options import Device
from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.ingestion.workers.batch import Batch
from formnlu_core.lake.entries import Source
from formnlu_core.models.serving import Gpus, gave_way, serve_gpus
from formnlu_core.storage.secrets import redact
from tasks import stages

TRIES = 3
GPU_WAIT = 120  # seconds for a GPU to come free and load the networks


@functools.cache
def _stay_loaded() -> object:
    """Ray ends a spare process after a second's idleness, and its models with it, unless it owns an object."""
    return ray.put(None)


@stages.batch_task
def read(batch: Batch) -> Batch:
    """Run the batch's stages on one node, so that its pixels never cross the network."""
    _stay_loaded()
    return stages.through_stages(batch)


class _GpuOwner:
    """An actor that holds one of the cluster's GPUs, and serves it to the workers of every node."""

    def serve(self) -> Gpus | str:
        self._stack, host = ExitStack(), ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        try:
            return self._stack.enter_context(serve_gpus(Device.CUDA, host))
        except UsageError as error:
            return str(error).removeprefix("cannot use --device cuda: ")


@contextmanager
def _cluster_gpus(device: Device) -> Iterator[Gpus]:
    count = 0 if device is Device.CPU else int(ray.cluster_resources().get("GPU", 0))
    if device is Device.CUDA and not count:
        raise UsageError("--device cuda was asked for, but the Ray cluster has no GPU")
    actor: Any = ray.remote(num_gpus=1, num_cpus=0)(_GpuOwner)
    owners = [actor.remote() for _ in range(count)]
    starting = [owner.serve.remote() for owner in owners]
    started, _ = ray.wait(starting, num_returns=count, timeout=GPU_WAIT) if count else ([], [])
    outcomes = [_outcome(reference) for reference in started]
    served = [gpu for outcome in outcomes if isinstance(outcome, Gpus) for gpu in outcome.served]
    cause = next((o for o in outcomes if isinstance(o, str)), None if served or not count else "no GPU came free")
    if cause and device is Device.CUDA:
        raise UsageError(f"cannot use --device cuda: {cause}")
    yield Gpus(served, cause and (f"A GPU failed: {cause}" if served else gave_way(cause)))


def _outcome(reference: Any) -> Gpus | str:
    try:
        outcome: Gpus | str = ray.get(reference)
    except RayError as error:
        return redact(str(error))[-300:]
    return outcome


class ClusterReaders(Readers):
    def __init__(self, runner: "RayTaskRunner[Batch]", settings: Settings, gpus: Gpus) -> None:
        super().__init__(
            settings, gpus, lambda batch: runner.submit(read, {"batch": batch}).result(raise_on_failure=False)
        )
        # One to spare, so that no core waits while a batch lands.
        self.lanes = settings.workers or int(ray.cluster_resources().get("CPU", 0)) + 1

    def _read(self, sources: Sequence[Source], on_finished: Callable[[], None]) -> Batch:
        """Ray itself repeats a task whose node has died. If it gives up, the batch starts again from its source."""
        for _ in range(TRIES):
            try:
                outcome = self._through_stages(self._new_batch(sources))
            except RayError as error:
                outcome = error
            if isinstance(outcome, Batch):
                for _ in sources:
                    on_finished()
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
        with _cluster_gpus(settings.device) as gpus, runner:
            yield ClusterReaders(runner, settings, gpus)
    finally:
        ray.shutdown()
