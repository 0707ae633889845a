"""Trains the line recogniser on painted lines and, where it is given them, real ones."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from formnlu_core.domain.geometry import Box, Pixels
from formnlu_core.models.alphabet import encode, plain
from formnlu_core.models.shapes import LINE_HEIGHT, STRIDE
from formnlu_core.reading.ocr.scan import Scan
from formnlu_core.research.training.line_pictures import loose_crop, paint_line
from formnlu_core.research.training.line_texts import invent_line
from formnlu_core.research.training.loop import Schedule, fit
from formnlu_core.samples.typecase import Typecase


class RealLine(NamedTuple):
    pixels: Pixels
    box: Box
    text: str

    @classmethod
    def cut(cls, scan: Scan, line: Box, text: str) -> "RealLine":
        """With room around it, from the pixels of a page that needed no straightening."""
        box = Box(*(side * scan.page.raster.scale for side in line))
        left, top = (max(int(side - box.height), 0) for side in box[:2])
        area = scan.page.raster.pixels[top : int(box.bottom + box.height), left : int(box.right + box.height)]
        return cls(area.copy(), Box(box.left - left, box.top - top, box.right - left, box.bottom - top), text)


@dataclass(frozen=True, slots=True)
class LineMix:
    """What a batch holds. The shares are of its lines, and the rest is painted print."""

    strips: int
    strip_width: int
    painted_hand: float
    real_print: float


@dataclass(frozen=True, slots=True)
class LineSource:
    case: Typecase
    real_print: Sequence[RealLine] = ()

    def draw(self, mix: LineMix, rng: np.random.Generator, chooser: random.Random) -> tuple[Pixels, str]:
        luck = chooser.random()
        if self.real_print and luck > 1 - mix.real_print:
            line = chooser.choice(self.real_print)
            return loose_crop(line.pixels, line.box, rng, 0.06), line.text
        by_hand = luck < mix.painted_hand
        text, neighbour = (invent_line(chooser, self.case.words, by_hand) for _ in range(2))
        return paint_line(text, neighbour, by_hand, self.case, rng), plain(text)

    def pictures(self, mix: LineMix, count: int) -> list[Pixels]:
        rng, chooser = np.random.default_rng(0), random.Random(0)
        return [self.draw(mix, rng, chooser)[0] for _ in range(count)]


def train_recogniser(
    model: nn.Module, source: LineSource, mix: LineMix, schedule: Schedule, checkpoint: Path, device: str = "cpu"
) -> nn.Module:
    model = model.to(device)

    def loss_of(rng: np.random.Generator, _step: int) -> Tensor:
        # Lines lie end to end in strips of one shape, so that little is padding and no kernel is planned twice.
        chooser = random.Random(int(rng.integers(2**62)))
        strips = np.full((mix.strips, LINE_HEIGHT, mix.strip_width), 255, np.uint8)
        filled, spans, targets, misfits = [0] * mix.strips, [], [], 0
        while misfits < 3:
            picture, text = source.draw(mix, rng, chooser)
            width = picture.shape[1]
            strip = max(range(mix.strips), key=lambda s: (filled[s] + width <= mix.strip_width, filled[s]))
            if filled[strip] + width > mix.strip_width:
                misfits += 1
                continue
            strips[strip, :, filled[strip] : filled[strip] + width] = picture
            frames = -(-width // STRIDE)
            spans.append(((strip * mix.strip_width + filled[strip]) // STRIDE, frames))
            targets.append(encode(text))
            filled[strip] += (frames + 3) * STRIDE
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
