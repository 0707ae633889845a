"""Takes a batch of files through the stages, though the code that reads a file is written as if it were alone.

That code calls `enter` before a stage's work, and `ask` when it wants a network's answer. Under a `Scheduler`, either
parks it, as a greenlet, until that stage runs; the stage then answers the whole batch's requests together. With no
scheduler, as in training, both go ahead at once.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from greenlet import getcurrent, greenlet

from formnlu_core.domain.stages import Stage
from formnlu_core.models.backend import Backend, Request
from formnlu_core.models.cpu import CpuBackend
from formnlu_core.models.inference import Model

Given = TypeVar("Given")
Made = TypeVar("Made")

STAGE_OF = {
    Model.DETECTOR: Stage.LAYOUT,
    Model.RECOGNISER: Stage.OCR,
    Model.CLOSE_READER: Stage.OCR,
    Model.POINTER: Stage.EXTRACT,
}
# Rendering comes last, so that the pages in hand are finished and let go before more are drawn.
_PRECEDENCE = (Stage.LAYOUT, Stage.OCR, Stage.EXTRACT, Stage.NORMALISE, Stage.RENDER)
_CPU_BYTES, _GPU_BYTES = 60 << 20, 384 << 20  # of pixels and words that may wait between stages
_SHARE_FOR_NEW_FILES = 0.75  # the rest is kept for the later pages of those that are begun
_JOINT_ITEMS = 16  # more would not stay in the processor's cache

_CPU = CpuBackend()
_unscheduled: ContextVar[Backend] = ContextVar("backend", default=_CPU)


class Job(Protocol):
    """One file's reading."""

    @property
    def held_bytes(self) -> int: ...

    def run(self) -> None: ...

    def rest(self) -> None:
        """Give back what is cheap to get again, since other files now have their turn."""


class _Coroutine(greenlet):
    def __init__(self, scheduler: "Scheduler", job: Job, run: Callable[[], None]) -> None:
        super().__init__(run, scheduler.hub)
        self.scheduler, self.job = scheduler, job

    def park(self, stage: Stage, model: Model | None = None, request: Request = ()) -> Any:
        self.scheduler.waiting[stage][self.job].append(_Wait(self, model, request))
        return self.scheduler.hub.switch()


class _Wait(NamedTuple):
    coroutine: _Coroutine
    model: Model | None = None
    request: Request = ()


class _Share(NamedTuple):
    coroutine: _Coroutine
    item: Any
    result: list[Any]  # stays empty if the joint call fails


def backend() -> Backend:
    current = getcurrent()
    return current.scheduler.backend if isinstance(current, _Coroutine) else _unscheduled.get()


@contextmanager
def using(chosen: Backend) -> Iterator[None]:
    """For code that runs under no scheduler."""
    token = _unscheduled.set(chosen)
    try:
        yield
    finally:
        _unscheduled.reset(token)


def enter(stage: Stage) -> None:
    """Waits for the stage and, for rendering, until there is room for another page."""
    current = getcurrent()
    if isinstance(current, _Coroutine) and not current.scheduler.admits(current.job, stage):
        current.park(stage)


def ask(model: Model, inputs: Request) -> list[Any]:
    """The network's output for each input."""
    if not inputs:
        return []
    current = getcurrent()
    if isinstance(current, _Coroutine) and current.scheduler.backend.gathers:
        outputs: list[Any] = current.park(STAGE_OF[model], model, inputs)
        return outputs
    enter(STAGE_OF[model])
    return backend().answer(model, [inputs])[0]


def jointly(function: Callable[[list[Given]], list[Made]], item: Given) -> Made:
    """For work of the render stage that costs less for several files' items in one call."""
    current, result = getcurrent(), list[Made]()
    if isinstance(current, _Coroutine) and current.scheduler.admits(current.job, Stage.RENDER):
        current.scheduler.shares[function].append(_Share(current, item, result))
        current.scheduler.hub.switch()
    return (result or function([item]))[0]


def together(function: Callable[[Given], Made], items: Iterable[Given]) -> list[Made]:
    """Like `map`, but a call that has to wait lets the next begin, so that their requests are answered together."""
    caller, given = getcurrent(), list(items)
    if not isinstance(caller, _Coroutine) or len(given) < 2:
        return [function(item) for item in given]
    scheduler, results, errors = caller.scheduler, dict[int, Made](), dict[int, Exception]()

    def call(place: int) -> None:
        try:
            results[place] = function(given[place])
        except Exception as error:
            errors[place] = error
        if len(results) + len(errors) == len(given):
            scheduler.ready.append(caller)

    scheduler.ready.extend(_Coroutine(scheduler, caller.job, partial(call, place)) for place in range(len(given)))
    scheduler.hub.switch()
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in range(len(given))]


class Scheduler:
    def __init__(self, backend: Backend = _CPU, on_turn: Callable[[Job | None], None] = lambda _: None) -> None:
        """`on_turn` is told which job is about to run, or None before the networks answer several."""
        self.backend, self._on_turn = backend, on_turn
        self.hub = getcurrent()
        self.waiting: dict[Stage, dict[Job, deque[_Wait]]] = {stage: defaultdict(deque) for stage in _PRECEDENCE}
        self.ready: deque[_Coroutine] = deque()  # of the job whose turn it is
        self.shares: dict[Callable[[list[Any]], list[Any]], list[_Share]] = defaultdict(list)
        self._stage: Stage | None = None
        self._order: dict[Job, int] = {}
        self._held: dict[Job, int] = {}  # of the jobs that are begun
        self._room = 0  # for the job whose turn it is

    def add(self, job: Job) -> None:
        self._order[job] = len(self._order)
        self.waiting[Stage.RENDER][job].append(_Wait(_Coroutine(self, job, job.run)))

    @property
    def next_stage(self) -> Stage | None:
        return next((stage for stage in _PRECEDENCE if self.waiting[stage]), None)

    def admits(self, job: Job, stage: Stage) -> bool:
        return stage is self._stage and (stage is not Stage.RENDER or job.held_bytes < self._room)

    def run(self, stage: Stage) -> None:
        """Until nothing more can be done in this stage."""
        self._stage = stage
        if stage is Stage.RENDER:
            while self._render():
                self._call_jointly()
            return
        while waiting := self.waiting[stage]:
            self.waiting[stage] = defaultdict(deque)
            answers = self._answer([wait for waits in waiting.values() for wait in waits])
            for job, waits in waiting.items():
                self._on_turn(job)
                while waits:
                    wait = waits.popleft()
                    self._resume(wait.coroutine, *([answers.pop(wait.coroutine)] if wait.model else []))
                self._end_turn(job)

    def finish(self) -> None:
        while stage := self.next_stage:
            self.run(stage)

    def _render(self) -> bool:
        """The earliest files first, while their pages fit. The first is let through, or all could wait for ever.

        Returns whether it stopped for a joint call.
        """
        waiting, budget = self.waiting[Stage.RENDER], _GPU_BYTES if self.backend.gathers else _CPU_BYTES
        for rank, job in enumerate(sorted(waiting, key=self._order.__getitem__)):
            taken = sum(self._held.values())
            if sum(map(len, self.shares.values())) >= _JOINT_ITEMS:
                break
            if rank and taken >= budget * (1 if job in self._held else _SHARE_FOR_NEW_FILES):
                break
            self._room = job.held_bytes + max(budget - taken, budget // 8 if not rank else 0)
            self._on_turn(job)
            while waiting[job] and job.held_bytes < self._room:
                self._resume(waiting[job].popleft().coroutine)
            if not waiting[job]:
                del waiting[job]
            self._end_turn(job)
        return bool(self.shares)

    def _call_jointly(self) -> None:
        self._on_turn(None)
        while self.shares:
            function, shares = self.shares.popitem()
            with suppress(Exception):  # each then calls it alone, so that the fault reaches only its own file
                for share, made in zip(shares, function([share.item for share in shares]), strict=True):
                    share.result.append(made)
            for share in shares:
                self.waiting[Stage.RENDER][share.coroutine.job].append(_Wait(share.coroutine))

    def _answer(self, waits: Iterable[_Wait]) -> dict[_Coroutine, list[Any]]:
        by_model, answers = defaultdict(list), dict[_Coroutine, list[Any]]()
        for wait in waits:
            if wait.model:
                by_model[wait.model].append(wait)
        for model, asking in by_model.items():
            self._on_turn(None)
            outputs = self.backend.answer(model, [wait.request for wait in asking])
            answers.update(zip((wait.coroutine for wait in asking), outputs, strict=True))
        return answers

    def _resume(self, coroutine: _Coroutine, *answer: list[Any]) -> None:
        coroutine.switch(*answer)
        while self.ready:
            self.ready.popleft().switch()

    def _end_turn(self, job: Job) -> None:
        self._held[job] = job.held_bytes
        if len(self._order) > 1:
            job.rest()
