"""From pictures of lines to the probability of each character at each step along them."""

from collections.abc import Sequence

import numpy as np

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.models.inference import Model
from formnlu_core.models.shapes import LINE_HEIGHT, STRIDE
from formnlu_core.reading.scheduling import ask


def recognise(crops: Sequence[Pixels]) -> list[Floats]:
    return ask(Model.RECOGNISER, crops)


def read_closely(picture: Pixels) -> Floats:
    """With the close reader, which is surer and far dearer."""
    paper = np.full((LINE_HEIGHT, STRIDE + -picture.shape[1] % STRIDE), 255, np.uint8)
    probabilities: Floats = ask(Model.CLOSE_READER, [np.hstack([picture, paper])])[0]
    return probabilities
