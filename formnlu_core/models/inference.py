"""Runs the trained networks: as ONNX on a CPU, and in torch on a GPU."""

import os
import shutil
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.options import Device
from formnlu_core.errors import UsageError

SHIPPED_WEIGHTS = Path(__file__).parent / "weights"
WEIGHTS_VARIABLE = "FORMNLU_WEIGHTS"

Network = Callable[..., list[Floats]]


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


@cache
def resolve_device(device: Device) -> Device:
    # Importing torch takes seconds, so `auto` first looks for a driver.
    if device is Device.CPU or (device is Device.AUTO and not shutil.which("nvidia-smi")):
        return Device.CPU
    if find_spec("torch"):
        import torch

        if torch.cuda.is_available():
            return Device.CUDA
    if device is Device.CUDA:
        cause = "torch finds no CUDA GPU" if find_spec("torch") else "torch is not installed (it is in the gpu extra)"
        raise UsageError(f"cannot use --device cuda: {cause}")
    return Device.CPU


class OnnxNetwork:
    def __init__(self, file: Path) -> None:
        import onnxruntime

        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1
        settings.enable_mem_pattern = False  # it plans memory for each shape, and ours seldom repeat
        settings.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(file, settings, providers=["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def __call__(self, *arrays: NDArray[Any]) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, dict(zip(self._inputs, arrays, strict=True)))
        return outputs


@cache
def network(model: Model, device: Device) -> Network:
    """`device` is one that has been resolved."""
    if device is Device.CUDA:
        from formnlu_core.models.torch_backend import torch_network

        return torch_network(model, "cuda")
    return OnnxNetwork(weights_file(f"{model}.onnx"))
