"""From pictures of lines to the probability of each character at each step along them."""

from collections.abc import Sequence

import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.domain.options import Device
from formnlu_core.models.inference import Model, network
from formnlu_core.models.probabilities import softmax
from formnlu_core.models.shapes import LINE_HEIGHT, STRIDE

_GAP = 4  # steps between the lines of a strip
_STRIP = 400  # steps, beyond which a strip's features no longer fit a core's cache


def as_ink(picture: Pixels) -> Floats:
    return np.asarray(1 - picture[None, None] / np.float32(255), np.float32)


def _probabilities(model: Model, strip: Pixels, device: Device) -> Floats:
    return softmax(network(model, device)(as_ink(strip))[0][0])


def recognise(crops: Sequence[Pixels]) -> list[Floats]:
    """Lines are laid end to end, so that none is padded.

    It runs on the CPU even beside a GPU, which could not round its eight-bit numbers in the same way.
    """
    results: list[Floats] = []
    while len(results) < len(crops):
        spans, used = [], 0
        for picture in crops[len(results) :]:
            spans.append(slice(used, used := used - (-picture.shape[1] // STRIDE)))
            if (used := used + _GAP) > _STRIP:
                break
        strip = np.full((LINE_HEIGHT, used * STRIDE), 255, np.uint8)
        for picture, span in zip(crops[len(results) :], spans, strict=False):
            strip[:, span.start * STRIDE :][:, : picture.shape[1]] = picture
        probabilities = _probabilities(Model.RECOGNISER, strip, Device.CPU)
        results += [probabilities[span] for span in spans]
    return results


def read_closely(picture: Pixels, device: Device) -> Floats:
    """At fifteen times the cost. The close reader attends to all that it is given, so it gets one line at a time."""
    paper = np.full((LINE_HEIGHT, STRIDE + -picture.shape[1] % STRIDE), 255, np.uint8)
    return _probabilities(Model.CLOSE_READER, np.hstack([picture, paper]), device)
