"""Trains the layout detector on painted pages and, where it is given them, real ones."""

from collections.abc import Sequence
from math import ceil, floor
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from formnlu_core.domain.geometry import Floats, Pixels, box_array
from formnlu_core.models import shapes
from formnlu_core.models.detector import Detector
from formnlu_core.models.shapes import CELL_HEIGHT, CELL_WIDTH
from formnlu_core.research.training.loop import Schedule, fit
from formnlu_core.research.training.page_pictures import LabelledPage, paint_page
from formnlu_core.samples.typecase import Typecase

_PAGES, _HEIGHT, _WIDTH = 2, 352, 576
_REAL = 0.25  # share of the pages
_ENLARGED = 0.15  # share that are as blurred as a page of small print is, once it has been enlarged
_UNKNOWN = -1
_KIND = shapes.CLASSES.start  # the target has one channel for the class, and then a weight for the core
_WEIGHT = _KIND + 1


def _cells(low: float, high: float, size: int) -> slice:
    """Those whose centres lie between two coordinates, and always the one in the middle."""
    middle = floor((low + high) / 2 / size)
    first, last = min(ceil(low / size - 0.5), middle), max(floor(high / size - 0.5), middle)
    return slice(max(first, 0), max(last + 1, 0))


def _example(page: LabelledPage, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A window on the page, a little tilted, and what the detector should say of each cell."""
    height, width = page.pixels.shape
    zoom = 1.0 if page.exact else rng.uniform(0.9, 1.12)
    shift_x = (_WIDTH - width * zoom) / 2 + rng.uniform(-12, 12)
    shift_y = 0.0 if page.exact else -rng.uniform(20, height * 0.35)
    tilt = rng.normal(0, 0.004) * (rng.random() < 0.5)
    matrix = np.array([[zoom, 0, round(shift_x)], [tilt, zoom, round(shift_y)]])
    pixels = cv2.warpAffine(page.pixels, matrix, (_WIDTH, _HEIGHT), flags=cv2.INTER_CUBIC, borderValue=(255,))
    if rng.random() < _ENLARGED:
        shrink = rng.uniform(0.58, 0.75)
        pixels = cv2.resize(cv2.resize(pixels, None, None, shrink, shrink, cv2.INTER_AREA), (_WIDTH, _HEIGHT))
    boxes = box_array(line.box for line in page.lines)
    drops = tilt * (boxes[:, 0] + boxes[:, 2]) / 2
    boxes = boxes * zoom + np.tile(matrix[:, 2], 2) + drops[:, None] * (0, 1, 0, 1)

    target = np.zeros((_HEIGHT // CELL_HEIGHT, _WIDTH // CELL_WIDTH, _WEIGHT + 1), np.float32)
    target[..., _WEIGHT] = 1
    xs = (np.arange(target.shape[1]) + 0.5) * CELL_WIDTH
    ys = (np.arange(target.shape[0])[:, None] + 0.5) * CELL_HEIGHT
    for line, (left, top, right, bottom) in zip(page.lines, boxes.tolist(), strict=True):
        size, middle = bottom - top, (top + bottom) / 2
        inset, half = min(0.3 * size, 0.3 * (right - left)), max(0.21 * size, 1.05)
        columns, rows = (
            _cells(left + inset, right - inset, CELL_WIDTH),
            _cells(middle - half, middle + half, CELL_HEIGHT),
        )
        # The gap between two lines that nearly touch is what matters most.
        target[rows, max(columns.start - 2, 0) : columns.stop + 2, _WEIGHT] = 3
        core = target[rows, columns]
        core[..., shapes.CORE], core[..., _WEIGHT] = (
            1,
            1.5 if right - left > 1.3 * size else 8,
        )  # a lone digit is few cells
        for channel, distance in enumerate(
            (xs[columns] - left, ys[rows] - top, right - xs[columns], bottom - ys[rows])
        ):
            core[..., shapes.EDGES.start + channel] = distance / shapes.REACH if page.exact else 99
        core[..., shapes.CONTINUES] = _UNKNOWN if line.continues is None else line.continues
        core[..., shapes.BY_HAND] = line.by_hand
        core[..., _KIND] = _UNKNOWN if line.kind is None else line.kind
    return (1 - pixels / 255).astype(np.float32), target


def detector_pictures(case: Typecase, count: int = 24) -> list[Pixels]:
    rng = np.random.default_rng(0)
    return [(255 - 255 * _example(paint_page(case, rng, _HEIGHT), rng)[0]).astype(np.uint8) for _ in range(count)]


def _loss(output: Tensor, target: Tensor) -> Tensor:
    on_core = target[..., shapes.CORE] > 0
    cores = max(int(on_core.sum()), 200)
    loss = functional.binary_cross_entropy_with_logits(
        output[..., shapes.CORE].float(), target[..., shapes.CORE], target[..., _WEIGHT], reduction="sum"
    )
    output, target = output[on_core].float(), target[on_core]
    edges = target[:, shapes.EDGES]
    errors = functional.smooth_l1_loss(output[:, shapes.EDGES], edges, reduction="none", beta=0.03)
    loss = loss + (errors * (edges < 1.8) * errors.new_tensor([10, 2, 10, 2])).sum()
    flags = target[:, shapes.CONTINUES : shapes.BY_HAND + 1]
    loss = loss + 0.5 * functional.binary_cross_entropy_with_logits(
        output[:, shapes.CONTINUES : shapes.BY_HAND + 1], flags.clamp(min=0), (flags >= 0).float(), reduction="sum"
    )
    # A paragraph's many cells would drown a short value's few.
    kinds = functional.cross_entropy(
        output[:, shapes.CLASSES], target[:, _KIND].long(), ignore_index=-1, reduction="none"
    )
    lengths = (edges[:, 0] + edges[:, 2]) * shapes.REACH
    return (loss + (kinds * (90 / lengths).clamp(0.4, 1.5)).sum()) / cores


def train_detector(
    case: Typecase, real: Sequence[LabelledPage], schedule: Schedule, checkpoint: Path, device: str = "cpu"
) -> Detector:
    torch.manual_seed(schedule.seed)
    model = Detector().to(device)

    def draw_page(rng: np.random.Generator) -> LabelledPage:
        return real[int(rng.integers(len(real)))] if real and rng.random() < _REAL else paint_page(case, rng, _HEIGHT)

    def loss_of(rng: np.random.Generator, _step: int) -> Tensor:
        examples = [_example(draw_page(rng), rng) for _ in range(_PAGES)]
        ink, target = (torch.from_numpy(np.stack(part)).to(device) for part in zip(*examples, strict=True))
        return _loss(model(ink[:, None].contiguous(memory_format=torch.channels_last)), target)

    fit(model, loss_of, schedule, checkpoint)
    return model
