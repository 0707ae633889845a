"""Models that take a stage over from the shipped network, as the paper's own do.

A package offers one under the entry point group `formnlu.models`, as a function of a checkpoint and a device. It is
used when the user's folder of weights has that checkpoint.
"""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from formnlu_core.domain.options import Device
from formnlu_core.errors import UsageError
from formnlu_core.models.devices import resolve_device
from formnlu_core.models.inference import WEIGHTS_VARIABLE, weights_file

PAPER_LAYOUT, PAPER_POINTER = "paper-layout.pt", "paper-pointer.pt"
_NEEDS = {PAPER_LAYOUT: ("torch", "detectron2"), PAPER_POINTER: ("torch", "transformers")}


def paper_checkpoint(name: str) -> Path | None:
    if WEIGHTS_VARIABLE not in os.environ or not (file := weights_file(name)).exists():
        return None
    if missing := [module for module in _NEEDS[name] if not find_spec(module)]:
        raise UsageError(f"{file} needs {missing[0]}, which is not installed: see docs/paper.md")
    return file


def plugin(name: str, device: str) -> Any:
    """The model in this checkpoint, or None where the user has none."""
    if not (file := paper_checkpoint(name)):
        return None
    from importlib.metadata import entry_points  # slow to import

    return entry_points(group="formnlu.models")[file.stem].load()(file, resolve_device(Device(device)).value)
