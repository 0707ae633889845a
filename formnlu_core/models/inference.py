"""The four networks, their weights, and their ONNX exports on one core."""

import hashlib
import os
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from formnlu_core.errors import UsageError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from formnlu_core.domain.geometry import Floats

SHIPPED_WEIGHTS = Path(__file__).parent / "weights"
WEIGHTS_VARIABLE = "FORMNLU_WEIGHTS"
_NOT_WEIGHTS = ("NOTICE", "LICENSE", ".log")

Network = Callable[..., list["Floats"]]


class Model(StrEnum):
    DETECTOR = "detector"
    RECOGNISER = "recogniser"
    CLOSE_READER = "close_reader"
    POINTER = "pointer"


def weights_file(name: str) -> Path:
    """From the folder that the user has named, if it has that file, and else the shipped one."""
    if chosen := os.environ.get(WEIGHTS_VARIABLE):
        if not Path(chosen).is_dir():
            raise UsageError(f"{WEIGHTS_VARIABLE} names {chosen}, which is not a folder")
        if (Path(chosen) / name).exists():
            return Path(chosen) / name
    return SHIPPED_WEIGHTS / name


def weights_id() -> str:
    """A short hash of the weights in use, by which `reprocess --outdated` knows what other weights read."""
    return _hash_of_weights(os.environ.get(WEIGHTS_VARIABLE))


@cache
def _hash_of_weights(chosen: str | None) -> str:
    names = {file.name for file in SHIPPED_WEIGHTS.iterdir() if not file.name.endswith(_NOT_WEIGHTS)}
    names |= {file.name for file in Path(chosen).glob("*.pt")} if chosen else set()
    digest = hashlib.sha256()
    for name in sorted(names):
        with weights_file(name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


class OnnxNetwork:
    def __init__(self, file: Path) -> None:
        import onnxruntime

        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1
        settings.enable_mem_pattern = False  # it plans memory for each shape, and ours seldom repeat
        settings.enable_cpu_mem_arena = False  # each network would keep its own, as large as its largest input needed
        settings.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(file, settings, providers=["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def __call__(self, *arrays: "NDArray[Any]") -> list["Floats"]:
        outputs: list[Floats] = self._session.run(None, dict(zip(self._inputs, arrays, strict=True)))
        return outputs


@cache
def network(model: Model) -> Network:
    return OnnxNetwork(weights_file(f"{model}.onnx"))
