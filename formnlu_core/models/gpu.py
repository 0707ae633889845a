"""Answers requests in torch, in large batches of like sizes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import torch
from torch import Tensor

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.domain.options import Device
from formnlu_core.models.backend import Cells, Request, batch_of
from formnlu_core.models.inference import Model, weights_file
from formnlu_core.models.shapes import CORE, FAINT, LINE_HEIGHT, STRIDE
from formnlu_core.models.torch_backend import load

# Pixels in one call, or for the pointer entities. Each is halved for good when a call does not fit.
_CAPACITY = {Model.DETECTOR: 32 << 20, Model.RECOGNISER: 16 << 20, Model.CLOSE_READER: 8 << 20, Model.POINTER: 32 << 10}
_FEWEST_LINES = 128  # in a bucket, below which one more call costs more than the padding that it saves
_BUCKET_SPREAD = 1.5  # between a bucket's widest line and its narrowest
_WIDTH_MULTIPLE = 64  # so that shapes repeat, and cuDNN plans each once
_MARGIN = 16  # pixels of paper after a line, as in the CPU's strips


class TorchBackend:
    device = Device.AUTO
    gathers = True

    def __init__(self, torch_device: str, half: bool | None = None) -> None:
        """The weights are stored in half precision, and by default a CUDA GPU runs the pixel networks so."""
        self._device = torch.device(torch_device)
        self._dtype = torch.float16 if (self._device.type == "cuda" if half is None else half) else torch.float32
        self._capacity = dict(_CAPACITY)
        self._modules = {
            model: load(model, weights_file(f"{model}.pt")).to(
                self._device, torch.float32 if model is Model.POINTER else self._dtype
            )
            for model in Model
        }
        self.calls: Counter[Model] = Counter()
        self.inputs: Counter[Model] = Counter()

    def answer(self, model: Model, requests: Sequence[Request]) -> list[list[Any]]:
        inputs = list(chain.from_iterable(requests))
        outputs: dict[int, Any] = {}
        for bucket in _buckets(model, inputs):
            outputs.update(zip(bucket, self._run_bucket(model, [inputs[place] for place in bucket]), strict=True))
        ordered = (outputs[place] for place in range(len(inputs)))
        return [list(islice(ordered, len(request))) for request in requests]

    def _run_bucket(self, model: Model, inputs: Request) -> Iterator[Any]:
        """`inputs` has the largest first."""
        while inputs:
            size = len(inputs[0][1]) if model is Model.POINTER else inputs[0].size
            batch = inputs[: max(self._capacity[model] // max(size, 1), 1)]
            try:
                outputs = self._run(model, batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._capacity[model] = len(batch) // 2 * size
                continue
            self.calls[model] += 1
            self.inputs[model] += len(batch)
            yield from outputs
            inputs = inputs[len(batch) :]

    @torch.inference_mode()
    def _run(self, model: Model, batch: Request) -> list[Any]:
        if model is Model.DETECTOR:
            return self._detect(batch)
        if model is not Model.POINTER:
            return self._recognise(model, batch)
        outputs = self._modules[model](*(torch.from_numpy(array).to(self._device) for array in batch_of(batch, 16)))
        return list(zip(*(output.cpu().numpy() for output in outputs), strict=True))

    def _ink(self, pictures: Pixels) -> Tensor:
        return (255 - torch.from_numpy(pictures).to(self._device)[:, None]).to(self._dtype) / 255

    def _detect(self, pages: Sequence[Pixels]) -> list[Cells]:
        maps = self._modules[Model.DETECTOR](self._ink(np.stack(pages)))
        shape, cells = (maps.shape[1], maps.shape[2]), maps.flatten(1, 2)
        kept = cells[..., CORE] > FAINT
        ends = kept.sum(1).cumsum(0).tolist()[:-1]
        places, channels = kept.nonzero()[:, 1].cpu().numpy(), cells[kept].float().cpu().numpy()
        return [Cells(shape, *page) for page in zip(np.split(places, ends), np.split(channels, ends), strict=True)]

    def _recognise(self, model: Model, lines: Sequence[Pixels]) -> list[Floats]:
        width = -(-(lines[0].shape[1] + _MARGIN) // _WIDTH_MULTIPLE) * _WIDTH_MULTIPLE
        padded = np.full((len(lines), LINE_HEIGHT, width), 255, np.uint8)
        for row, line in zip(padded, lines, strict=True):
            row[:, : line.shape[1]] = line
        steps = [-(-line.shape[1] // STRIDE) for line in lines]
        mask = torch.arange(width // STRIDE, device=self._device) < torch.tensor(steps, device=self._device)[:, None]
        logits = self._modules[model](self._ink(padded), *([mask] if model is Model.CLOSE_READER else []))
        return np.split(logits[mask].float().softmax(1).cpu().numpy(), np.cumsum(steps)[:-1])


def _buckets(model: Model, inputs: Request) -> list[list[int]]:
    """The places of the inputs that can share a call, the largest first."""
    if model is Model.POINTER:
        return [sorted(range(len(inputs)), key=lambda place: -len(inputs[place][1]))]
    if model is Model.DETECTOR:
        by_shape = defaultdict(list)
        for place, page in enumerate(inputs):
            by_shape[page.shape].append(place)
        return list(by_shape.values())
    widths, buckets = [line.shape[1] for line in inputs], [list[int]()]
    for rank, place in enumerate(sorted(range(len(widths)), key=lambda place: -widths[place])):
        bucket = buckets[-1]
        if min(len(bucket), len(widths) - rank) >= _FEWEST_LINES and widths[bucket[0]] > _BUCKET_SPREAD * widths[place]:
            buckets.append([])
        buckets[-1].append(place)
    return buckets
