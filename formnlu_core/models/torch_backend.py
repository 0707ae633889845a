"""The trained networks in torch, and their files."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from formnlu_core.domain.geometry import Floats
from formnlu_core.models.close_reader import CloseReader
from formnlu_core.models.detector import Detector
from formnlu_core.models.inference import Model, Network
from formnlu_core.models.pointer import DualLevelPointer, PointerConfig
from formnlu_core.models.recogniser import Recogniser


def save(module: nn.Module, file: Path) -> None:
    """At half precision, which halves the package and changes no reading."""
    state = {name: t.half() if t.is_floating_point() else t for name, t in module.state_dict().items()}
    config = asdict(module.config) if isinstance(module, DualLevelPointer) else None
    torch.save({"state": {name: t.cpu().contiguous() for name, t in state.items()}, "config": config}, file)


def load(model: Model, file: Path) -> nn.Module:
    saved = torch.load(file, map_location="cpu", weights_only=True)
    module: nn.Module
    if model is Model.POINTER:
        module = DualLevelPointer(PointerConfig(**saved["config"]))
    else:
        module = {Model.DETECTOR: Detector, Model.RECOGNISER: Recogniser, Model.CLOSE_READER: CloseReader}[model]()
    module.load_state_dict(saved["state"])
    return module.eval()


def as_network(module: nn.Module, device: str) -> Network:
    module = module.to(device).eval()

    def run(*arrays: NDArray[Any]) -> list[Floats]:
        with torch.inference_mode():
            outputs = module(*(torch.from_numpy(array).to(device) for array in arrays))
        return [output.cpu().numpy() for output in (outputs if isinstance(outputs, tuple) else (outputs,))]

    return run
