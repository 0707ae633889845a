"""Answers requests on one core. Each is run apart, so that a record never depends on the rest of its batch."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.domain.options import Device
from formnlu_core.models.backend import Cells, Request, as_ink
from formnlu_core.models.inference import Model, network
from formnlu_core.models.probabilities import softmax
from formnlu_core.models.shapes import CHANNELS, CORE, FAINT, LINE_HEIGHT, STRIDE

_GAP = 3  # steps between the lines of a strip
_STRIP = 400  # steps, beyond which a strip's features no longer fit a core's cache


def _detect(pages: Sequence[Pixels]) -> Iterator[Cells]:
    for page in pages:
        maps = network(Model.DETECTOR)(as_ink(page))[0][0]
        places = np.flatnonzero(maps[..., CORE] > FAINT)
        yield Cells(maps.shape[:2], places, maps.reshape(-1, CHANNELS)[places])


def _probabilities(model: Model, strip: Pixels) -> Floats:
    return softmax(network(model)(as_ink(strip))[0][0])


def _recognise(lines: Sequence[Pixels]) -> Iterator[Floats]:
    """Lines are laid end to end, so that none is padded."""
    done = 0
    while done < len(lines):
        spans, used = [], 0
        for line in lines[done:]:
            spans.append(slice(used, used := used - (-line.shape[1] // STRIDE)))
            if (used := used + _GAP) > _STRIP:
                break
        strip = np.full((LINE_HEIGHT, used * STRIDE), 255, np.uint8)
        for line, span in zip(lines[done:], spans, strict=False):
            strip[:, span.start * STRIDE :][:, : line.shape[1]] = line
        probabilities = _probabilities(Model.RECOGNISER, strip)
        yield from (probabilities[span] for span in spans)
        done += len(spans)


def _read_closely(lines: Sequence[Pixels]) -> Iterator[Floats]:
    """The close reader attends to all that it is given, so it gets one line at a time."""
    return (_probabilities(Model.CLOSE_READER, line) for line in lines)


def _point(forms: Request) -> Iterator[list[Floats]]:
    return ([output[0] for output in network(Model.POINTER)(*(array[None] for array in form))] for form in forms)


_RUNNERS: dict[Model, Callable[[Request], Iterator[Any]]] = {
    Model.DETECTOR: _detect,
    Model.RECOGNISER: _recognise,
    Model.CLOSE_READER: _read_closely,
    Model.POINTER: _point,
}


class CpuBackend:
    device = Device.CPU
    gathers = False

    def answer(self, model: Model, requests: Sequence[Request]) -> list[list[Any]]:
        return [list(_RUNNERS[model](request)) for request in requests]
