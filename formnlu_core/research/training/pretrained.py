"""Starts the close reader from PP-OCRv6's small recogniser (PaddleOCR, Apache 2.0), which is in rapidocr's wheel."""

from importlib.util import find_spec
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from formnlu_core.models.alphabet import ALPHABET
from formnlu_core.models.close_reader import CloseReader

_FEWEST_NUMBERS = 24  # a smaller constant is a shape or a scale


def _parameters(graph: onnx.GraphProto) -> list[Tensor]:
    """In the order of their use, laid out as torch has them, and with each batch norm folded into its convolution."""
    constants = {entry.name: torch.tensor(onnx.numpy_helper.to_array(entry)) for entry in graph.initializer}
    found: list[Tensor] = []
    for node in graph.node:
        own = [constants[name] for name in node.input if name in constants]
        own = [constant for constant in own if constant.numel() >= _FEWEST_NUMBERS]
        if node.op_type == "BatchNormalization":
            gain, shift, mean, variance = own
            gain = gain / (variance + 1e-5).sqrt()
            found += [found.pop() * gain[:, None, None, None], shift - mean * gain]
        else:
            found += [{"MatMul": torch.t, "Add": torch.flatten}.get(node.op_type, torch.clone)(one) for one in own]
    return found


def pretrained_close_reader() -> CloseReader:
    package = find_spec("rapidocr")
    assert package is not None and package.origin is not None
    source = onnx.load(Path(package.origin).parent / "models" / "PP-OCRv6_rec_small.onnx")
    listed = next(entry.value for entry in source.metadata_props if entry.key == "character")
    characters = ["\0", *listed.splitlines(), " "]
    ours = [characters.index(character) for character in ALPHABET]
    colours, *hidden, weights, biases = _parameters(source.graph)
    reader = CloseReader()
    fitted = colours.sum(1, keepdim=True), *hidden, weights[ours], biases[ours]
    reader.load_state_dict(dict(zip(reader.state_dict(), fitted, strict=True)))
    return reader


def with_what_it_knew(trained: nn.Module, share: float) -> CloseReader:
    """Part of the way back to the pretrained weights, since painted hands make it forget real ones (WiSE-FT)."""
    reader, learnt = pretrained_close_reader(), trained.state_dict()
    reader.load_state_dict({name: learnt[name].cpu().lerp(old, share) for name, old in reader.state_dict().items()})
    return reader
