"""What the networks are asked and what they answer, wherever they run.

| network | input | output |
| --- | --- | --- |
| detector | a page's pixels | `Cells` |
| recogniser, close reader | a line's pixels | each character's probability at each step |
| pointer | a form's arrays | its arrays of logits, perhaps padded |
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.domain.options import Device
from formnlu_core.models.inference import Model

Request = Sequence[Any]  # one caller's inputs


class Cells(NamedTuple):
    """The few cells of the detector's map that may lie on a line of text."""

    shape: tuple[int, int]  # of the whole map
    places: NDArray[np.intp]  # in the flattened map
    channels: Floats


class Backend(Protocol):
    device: Device  # for the models that plug in
    gathers: bool  # whether it gains by taking many callers' requests at once

    def answer(self, model: Model, requests: Sequence[Request]) -> list[list[Any]]:
        """For each request, an output for each of its inputs."""


def as_ink(picture: Pixels) -> Floats:
    """A batch of one, from 0 for paper to 1 for black."""
    return np.multiply(~picture[None, None], np.float32(1 / 255), dtype=np.float32)


def pad(arrays: Sequence[NDArray[np.generic]], fill: int = 0, multiple: int = 1) -> NDArray[np.generic]:
    longest = -(-max(map(len, arrays)) // multiple) * multiple
    padded = np.full((len(arrays), longest, *arrays[0].shape[1:]), fill, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded


def batch_of(forms: Sequence[Sequence[NDArray[Any]]], multiple: int = 1) -> list[NDArray[np.generic]]:
    """The pointer's inputs for several forms."""
    return [
        pad(arrays, multiple=multiple) if arrays[0].ndim else np.stack(arrays) for arrays in zip(*forms, strict=True)
    ]
