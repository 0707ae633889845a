"""Trains the line recogniser on painted lines and, where it is given them, real ones."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from formnlu_core.geometry import Box, Pixels
from formnlu_core.ocr.alphabet import encode, plain
from formnlu_core.ocr.crops import HEIGHT
from formnlu_core.ocr.network import Recogniser
from formnlu_core.samples.typecase import Typecase
from formnlu_core.training.line_pictures import loose_crop, paint_line
from formnlu_core.training.line_texts import invent_line
from formnlu_core.training.loop import Schedule, fit

_STRIPS, _STRIP_WIDTH, _STRIDE = 6, 1024, 4
_BY_HAND, _REAL = 0.52, 0.08  # shares of the lines


class RealLine(NamedTuple):
    pixels: Pixels
    box: Box
    text: str


def _draw_line(
    case: Typecase, real: Sequence[RealLine], rng: np.random.Generator, chooser: random.Random
) -> tuple[Pixels, str]:
    luck = chooser.random()
    if real and luck > 1 - _REAL:
        line = chooser.choice(real)
        return loose_crop(line.pixels, line.box, rng, 0.06), line.text
    by_hand = luck < _BY_HAND
    text, neighbour = (invent_line(chooser, case.words, by_hand) for _ in range(2))
    return paint_line(text, neighbour, by_hand, case, rng), plain(text)


def train_recogniser(
    case: Typecase, real: Sequence[RealLine], schedule: Schedule, checkpoint: Path, device: str = "cpu"
) -> Recogniser:
    torch.manual_seed(schedule.seed)
    model = Recogniser().to(device)

    def loss_of(rng: np.random.Generator, _step: int) -> Tensor:
        # Lines lie end to end in strips of one shape, so that little is padding and no kernel is planned twice.
        chooser = random.Random(int(rng.integers(2**62)))
        strips = np.full((_STRIPS, HEIGHT, _STRIP_WIDTH), 255, np.uint8)
        filled, spans, targets, misfits = [0] * _STRIPS, [], [], 0
        while misfits < 2:
            picture, text = _draw_line(case, real, rng, chooser)
            width = picture.shape[1]
            strip = max(range(_STRIPS), key=lambda s: (filled[s] + width <= _STRIP_WIDTH, filled[s]))
            if filled[strip] + width > _STRIP_WIDTH:
                misfits += 1
                continue
            strips[strip, :, filled[strip] : filled[strip] + width] = picture
            frames = -(-width // _STRIDE)
            spans.append(((strip * _STRIP_WIDTH + filled[strip]) // _STRIDE, frames))
            targets.append(encode(text))
            filled[strip] += (frames + 3) * _STRIDE
        ink = 1 - torch.from_numpy(strips).to(device)[:, None] / 255
        scores = model(ink.contiguous(memory_format=torch.channels_last)).flatten(0, 1).float().log_softmax(1)
        starts, lengths = torch.tensor(spans).T
        frames_of_lines = (starts + torch.arange(int(lengths.max()))[:, None]).clamp(max=len(scores) - 1)
        codes = torch.tensor([code for target in targets for code in target])
        sizes = torch.tensor([len(target) for target in targets])
        total = functional.ctc_loss(scores[frames_of_lines], codes, lengths, sizes, reduction="sum", zero_infinity=True)
        return total / len(codes)

    fit(model, loss_of, schedule, checkpoint)
    return model
