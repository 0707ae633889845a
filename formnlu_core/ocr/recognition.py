"""From pictures of lines to the chance of each character at each step along them."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from formnlu_core.chances import softmax
from formnlu_core.geometry import Floats, Pixels
from formnlu_core.inference import Model, Network, OnnxNetwork, network
from formnlu_core.ocr.alphabet import ALPHABET, BLANK, CODES, plain
from formnlu_core.ocr.crops import HEIGHT
from formnlu_core.options import Device

STRIDE = 4  # pixels to a step
SECOND_HEIGHT = 48
_GAP = 4  # steps between the lines of a strip
_STRIP = 400  # steps, beyond which a strip's features no longer fit a core's cache


def recognise(crops: Sequence[Pixels], device: Device) -> list[Floats]:
    """Lines are laid end to end, so that none is padded."""
    results: list[Floats] = []
    while len(results) < len(crops):
        spans, used = [], 0
        for picture in crops[len(results) :]:
            spans.append(slice(used, used := used - (-picture.shape[1] // STRIDE)))
            if (used := used + _GAP) > _STRIP:
                break
        strip = np.full((HEIGHT, used * STRIDE), 255, np.uint8)
        for picture, span in zip(crops[len(results) :], spans, strict=False):
            strip[:, span.start * STRIDE :][:, : picture.shape[1]] = picture
        chances = softmax(network(Model.RECOGNISER, device)(1 - strip[None, None] / np.float32(255))[0][0])
        results += [chances[span] for span in spans]
    return results


@cache
def _second_recogniser(device: Device) -> tuple[Network, list[int], Floats]:
    """PP-OCRv6 from rapidocr's wheel, with the outputs that are in our alphabet and a matrix that puts them there."""
    package = find_spec("rapidocr")
    assert package is not None and package.origin is not None
    file = Path(package.origin).parent / "models" / "PP-OCRv6_rec_small.onnx"
    session = OnnxNetwork(file, device)
    characters = ["\0", *session.metadata["character"].splitlines(), " "]
    spelled = {place: c if c == " " else plain(unicodedata.normalize("NFKC", c)) for place, c in enumerate(characters)}
    outputs = [place for place, character in spelled.items() if character in CODES]
    return session, outputs, np.eye(len(ALPHABET), dtype=np.float32)[[CODES[spelled[place]] for place in outputs]]


def second_opinion(picture: Pixels, device: Device) -> Floats:
    """From a recogniser ten times the size, which errs in other places. It takes a crop of `SECOND_HEIGHT`."""
    session, outputs, to_ours = _second_recogniser(device)
    padded = np.pad(picture / np.float32(127.5) - 1, ((0, 0), (0, max(112 - picture.shape[1], 8))))
    chances: Floats = session(np.repeat(padded[None, None], 3, axis=1))[0][0][:, outputs] @ to_ours
    chances[:, BLANK] += (1 - chances.sum(axis=1)).clip(min=0)
    return chances
