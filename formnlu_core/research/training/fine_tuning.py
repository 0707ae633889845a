"""Fine-tunes the two recognisers, from the weights in use, on painted lines and real ones."""

from dataclasses import replace
from math import ceil
from pathlib import Path

import torch

from formnlu_core.models import torch_backend
from formnlu_core.models.close_reader import CloseReader
from formnlu_core.models.inference import Model
from formnlu_core.research.training.export import export
from formnlu_core.research.training.loop import Schedule
from formnlu_core.research.training.recogniser import LineMix, LineSource, train_recogniser

PLANS = {
    Model.RECOGNISER: (Schedule(2_600, 4e-4, cooling=0.8), LineMix(4, 1024, painted_hand=0.3, real=0.22)),
    Model.CLOSE_READER: (Schedule(1_400, 6e-5, cooling=0.8), LineMix(4, 640, painted_hand=0.35, real=0.25)),
}
_FROZEN = 2  # of the close reader's first blocks, which saves a fifth of the time


def fine_tune(model: Model, start: Path, source: LineSource, out: Path, effort: float, seed: int, device: str) -> None:
    schedule, mix = PLANS[model]
    module = torch_backend.load(model, start)
    if isinstance(module, CloseReader):
        module.features[:_FROZEN].requires_grad_(False)
    torch.manual_seed(seed)
    schedule = replace(schedule, steps=ceil(schedule.steps * effort), seed=seed)
    checkpoint = out / "checkpoints" / f"{model}.tuned.pt"
    export(model, train_recogniser(module, source, mix, schedule, checkpoint, device), out, source.pictures(mix))
