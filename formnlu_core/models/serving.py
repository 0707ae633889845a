"""One process owns each GPU, and the workers send it their requests. This is their side; `server` is its own."""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from typing import TYPE_CHECKING, Any

from formnlu_core.domain.options import Device
from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.models.devices import may_use_gpu
from formnlu_core.models.inference import Model

if TYPE_CHECKING:
    from formnlu_core.models.backend import Request

KEY_VARIABLE = "FORMNLU_SERVER_KEY"
_PATIENCE = 100.0  # seconds for one answer: less than a worker is given for one step


class GpuError(FormnluError):
    """A GPU failed, which is no fault of any document."""


@dataclass(frozen=True, slots=True)
class Gpu:
    """Where a GPU is served."""

    address: tuple[str, int]
    key: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Gpus:
    served: Sequence[Gpu] = ()
    warning: str | None = None  # why `auto` has none, where there seemed to be one


def gave_way(cause: object) -> str:
    return f"The GPU failed, so the CPU was used: {cause}"


@contextmanager
def serve_gpus(device: Device, host: str = "127.0.0.1") -> Iterator[Gpus]:
    """Starts a server for each GPU that `device` allows. They end with the block, or with this process."""
    key, served, count, warning = secrets.token_hex(), list[Gpu](), int(may_use_gpu(device)), None
    with ExitStack() as stack:
        while len(served) < count:
            command = [sys.executable, "-P", "-m", "formnlu_core.models.server", host, str(len(served))]
            environment = os.environ | {KEY_VARIABLE: key}
            server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
            stack.enter_context(server)
            said = json.loads((server.stdout and server.stdout.readline()) or '{"error": "its process crashed"}')
            if "error" in said:
                if device is Device.CUDA:
                    raise UsageError(f"cannot use --device cuda: {said['error']}")
                warning = gave_way(said["error"]) if not served else f"GPU {len(served)} failed: {said['error']}"
                break
            served.append(Gpu((host, said["port"]), key.encode()))
            count = said["gpus"]
        yield Gpus(served, warning)


class ServedBackend:
    """With `auto`, it goes on with the CPU once the GPU has failed."""

    device = Device.AUTO

    def __init__(self, gpu: Gpu, asked_for: Device) -> None:
        self._gpu, self._required = gpu, asked_for is Device.CUDA
        self._connection: Connection | None = None
        self.gathers = True
        self.warning: str | None = None

    def answer(self, model: Model, requests: Sequence["Request"]) -> list[list[Any]]:
        if not self.warning:
            try:
                answers: list[list[Any]] = self._call(model, requests)
                return answers
            except GpuError as error:
                if self._required:
                    raise GpuError(f"The GPU failed: {error}") from None
                self.warning, self.gathers = gave_way(error), False
        from formnlu_core.models.cpu import CpuBackend

        return CpuBackend().answer(model, requests)

    def statistics(self) -> dict[str, dict[str, float]]:
        """For each network, its `calls`, `inputs` and `seconds` so far, from all workers."""
        counts: dict[str, dict[str, float]] = self._call(None, ())
        return counts

    def _call(self, model: Model | None, requests: Sequence["Request"]) -> Any:
        try:
            self._connection = self._connection or Client(self._gpu.address, authkey=self._gpu.key)
            self._connection.send((model, requests))
            if not self._connection.poll(_PATIENCE):
                raise GpuError(f"it gave no answer in {_PATIENCE:.0f} s")
            answer = self._connection.recv()
        except (OSError, EOFError, AuthenticationError) as error:
            raise GpuError(f"its process is gone ({error!r})") from None
        if isinstance(answer, GpuError):
            raise answer
        return answer
