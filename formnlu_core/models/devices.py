"""Which GPUs there are."""

import os
import shutil
from functools import cache
from importlib.util import find_spec

from formnlu_core.domain.options import Device
from formnlu_core.errors import UsageError

GPUS_VARIABLE = "FORMNLU_GPUS"


def may_use_gpu(device: Device) -> bool:
    """Importing torch takes seconds, so `auto` first looks for a driver."""
    if device is Device.AUTO:
        return bool((os.environ.get(GPUS_VARIABLE) or shutil.which("nvidia-smi")) and find_spec("torch"))
    return device is Device.CUDA


def torch_devices() -> list[str]:
    """Those that the user has named, and else every CUDA GPU."""
    if not find_spec("torch"):
        raise UsageError("cannot use --device cuda: torch is not installed (it is in the gpu extra)")
    import torch

    if named := os.environ.get(GPUS_VARIABLE):
        return [name.strip() for name in named.split(",")]
    if not torch.cuda.is_available():
        raise UsageError("cannot use --device cuda: torch finds no CUDA GPU")
    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]


@cache
def resolve_device(device: Device) -> Device:
    """For work that runs torch in this process, as training does."""
    if not may_use_gpu(device):
        return Device.CPU
    try:
        return Device.CUDA if torch_devices()[0].startswith("cuda") else Device.CPU
    except UsageError:
        if device is Device.CUDA:
            raise
        return Device.CPU
