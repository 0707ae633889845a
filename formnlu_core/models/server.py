"""The process that owns one GPU: `python -m formnlu_core.models.server HOST INDEX`. `serving` starts it."""

import json
import os
import queue
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener, answer_challenge, deliver_challenge
from typing import TYPE_CHECKING, Any, NamedTuple

from formnlu_core.models.backend import Request
from formnlu_core.models.devices import torch_devices
from formnlu_core.models.inference import Model
from formnlu_core.models.lifeline import end_with_parent
from formnlu_core.models.serving import KEY_VARIABLE, GpuError

if TYPE_CHECKING:
    from formnlu_core.models.gpu import TorchBackend


class _Call(NamedTuple):
    model: Model | None  # None asks for the statistics
    requests: Sequence[Request]
    reply: "Future[Any]"


class Server:
    """A thread talks to each worker. Calls that arrive while the GPU is busy share its next batch."""

    def __init__(self, backend: "TorchBackend", key: bytes) -> None:
        self._backend, self._key = backend, key
        self._calls: queue.SimpleQueue[_Call] = queue.SimpleQueue()
        self._seconds = dict.fromkeys(Model, 0.0)

    def accept(self, listener: Listener) -> None:
        while True:
            threading.Thread(target=self._talk, args=[listener.accept()], daemon=True).start()

    def _talk(self, connection: Connection) -> None:
        with connection, suppress(OSError, EOFError, AuthenticationError):
            # Here and not in `accept`, where one silent caller would keep all others out.
            deliver_challenge(connection, self._key)
            answer_challenge(connection, self._key)
            while True:
                model, requests = connection.recv()
                self._calls.put(call := _Call(model, requests, Future()))
                connection.send(call.reply.result())

    def run(self) -> None:
        while True:
            by_model = defaultdict(list)
            for _ in range(max(self._calls.qsize(), 1)):
                call = self._calls.get()
                by_model[call.model].append(call)
            for model, calls in by_model.items():
                replies = self._answer(model, calls) if model else [self._statistics()] * len(calls)
                for call, reply in zip(calls, replies, strict=True):
                    call.reply.set_result(reply)

    def _answer(self, model: Model, calls: Sequence[_Call]) -> Sequence[object]:
        started = time.perf_counter()
        try:
            answers = iter(self._backend.answer(model, [request for call in calls for request in call.requests]))
        except Exception as error:
            return [GpuError(_cause(error))] * len(calls)
        self._seconds[model] += time.perf_counter() - started
        return [list(islice(answers, len(call.requests))) for call in calls]

    def _statistics(self) -> dict[str, dict[str, float]]:
        calls, inputs = self._backend.calls, self._backend.inputs
        return {m: {"calls": calls[m], "inputs": inputs[m], "seconds": self._seconds[m]} for m in Model}


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].removeprefix("cannot use --device cuda: ")[:300] or repr(error)


def main(host: str, index: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    end_with_parent()
    try:
        devices = torch_devices()
        from formnlu_core.models.gpu import TorchBackend

        server = Server(TorchBackend(devices[index]), os.environ[KEY_VARIABLE].encode())
        listener = Listener((host, 0), backlog=256)
    except Exception as error:
        print(json.dumps({"error": _cause(error)}), flush=True)
        os._exit(1)
    threading.Thread(target=server.accept, args=[listener], daemon=True).start()
    print(json.dumps({"port": listener.address[1], "gpus": len(devices)}), flush=True)
    server.run()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
