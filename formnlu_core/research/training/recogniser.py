"""Trains the line recogniser on painted lines and, where it is given them, real ones."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from formnlu_core.domain.geometry import Pixels
from formnlu_core.models.alphabet import encode, plain
from formnlu_core.models.shapes import LINE_HEIGHT, STRIDE
from formnlu_core.reading.ocr.crops import crop
from formnlu_core.research.training.line_pictures import loosely, paint_line
from formnlu_core.research.training.line_texts import invent_line
from formnlu_core.research.training.loop import Schedule, fit
from formnlu_core.research.training.real_lines import RealLine
from formnlu_core.samples.typecase import Typecase

_WORDING, _MISREAD = 0.1, 8  # how often such a line is drawn, against a value that was read rightly


@dataclass(frozen=True, slots=True)
class LineMix:
    """What a batch holds. The shares are of its lines, and the rest is painted print."""

    strips: int
    strip_width: int
    painted_hand: float
    real: float = 0.0
    skimmed: float = 0.0  # the forms' own wording, squeezed as it is where only its likeness is wanted


class LineSource:
    def __init__(self, case: Typecase, real: Sequence[RealLine] = ()) -> None:
        self.case, self.real = case, real
        # A few filers send most of the pages, and a line teaches most if it was misread.
        counts = Counter(line.filer for line in real)
        self._odds = list(
            accumulate(
                (1 if line.is_value else _WORDING) * (_MISREAD if line.was_misread else 1) / counts[line.filer] ** 0.5
                for line in real
            )
        )

    def draw(self, mix: LineMix, rng: np.random.Generator, chooser: random.Random) -> tuple[Pixels, str]:
        luck = chooser.random()
        is_skimmed = chooser.random() < mix.skimmed
        stretch = rng.uniform(0.52, 0.75) if is_skimmed else rng.uniform(0.88, 1.15)
        if self.real and not is_skimmed and luck > 1 - mix.real:
            [line] = chooser.choices(self.real, cum_weights=self._odds)
            area = loosely(line.box, rng, 0.06)
            return crop(line.pixels, area, stretch=stretch, slope=line.slope, frame=line.frame), line.text
        by_hand = luck < mix.painted_hand and not is_skimmed
        text, neighbour = (invent_line(chooser, self.case.words, by_hand, is_skimmed) for _ in range(2))
        return paint_line(text, neighbour, by_hand, self.case, rng, stretch), plain(text)

    def pictures(self, mix: LineMix, count: int = 200) -> Iterator[Pixels]:
        rng, chooser = np.random.default_rng(0), random.Random(0)
        return (self.draw(mix, rng, chooser)[0] for _ in range(count))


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
