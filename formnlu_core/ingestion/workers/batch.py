"""Documents that pass through the stages together, and the messages by which a worker takes them through."""

import math
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.stages import Stage
from formnlu_core.ingestion.workers.limits import Limits
from formnlu_core.lake.entries import Extraction, Source
from formnlu_core.models.serving import Gpu

OUTAGE = 10  # fetches in one batch that the server fails, before it is taken to be down
MOST_BYTES = 32 << 20  # in a batch of more than one


class Batch:
    """The reference that tasks hand on. The documents themselves stay in a worker.

    It is no dataclass, as Prefect would then walk through all its contents at every task.
    """

    def __init__(self, sources: Sequence[Source], options: ReadOptions, limits: Limits, gpu: Gpu | None = None) -> None:
        self.id = uuid.uuid4().hex
        self.sources = sources
        self.options = options
        self.limits = limits
        self.gpu = gpu
        self.identifies = True  # whether the documents get their IDs, which only a lake needs
        self.next_stage: Stage | None = Stage.FETCH  # None once every document is finished
        self.readings: dict[int, Extraction] = {}  # by place in `sources`
        self.seconds = dict.fromkeys(Stage, 0.0)
        self.warning: str | None = None
        self.on_finished: Callable[[], None] | None = None  # told of each document

    def unfinished(self) -> dict[int, Source]:
        return {place: source for place, source in enumerate(self.sources) if place not in self.readings}

    def results(self) -> list[tuple[Source, Extraction]]:
        return [(source, self.readings[place]) for place, source in enumerate(self.sources)]


def in_batches(sources: Sequence[Source], workers: int, most: int) -> Iterator[Sequence[Source]]:
    """Large batches, which spread the cost of a task or a commit; then smaller, so that the workers end together."""
    start, fewest = 0, min(4, math.ceil(len(sources) / workers))
    while start < len(sources):
        share = math.ceil((len(sources) - start) / (2 * workers - 1))
        end, size = start + 1, sources[start].size
        last = min(len(sources), start + min(most, max(share, fewest)))
        while end < last and (size := size + sources[end].size) <= MOST_BYTES:
            end += 1
        yield sources[start:end]
        start = end


@dataclass(frozen=True, slots=True)
class Load:
    """To a worker: drop what you hold, and take these."""

    sources: dict[int, Source]
    options: ReadOptions
    gpu: Gpu | None
    identifies: bool


@dataclass(frozen=True, slots=True)
class Advance:
    """To a worker: take what you hold through this stage."""

    stage: Stage | None  # None for every stage
    singly: bool  # each document to the very end before the next is begun


@dataclass(frozen=True, slots=True)
class Finished:
    readings: dict[int, Extraction]  # by place


@dataclass(frozen=True, slots=True)
class Advanced:
    seconds: dict[Stage, float]
    next_stage: Stage | None
    warning: str | None


@dataclass(frozen=True, slots=True)
class Aborted:
    """From a worker: the run cannot go on, through no fault of any document."""

    reason: str
