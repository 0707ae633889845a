"""Turns the recogniser's export into one of eight-bit integers, which runs in two fifths of the time."""

from collections.abc import Iterable
from pathlib import Path

import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.models.backend import as_ink


class _Pictures(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pictures: Iterable[Pixels]) -> None:
        self._inputs = ({"ink": as_ink(picture)} for picture in pictures)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._inputs, None)


def quantise(file: Path, pictures: Iterable[Pixels]) -> None:
    """The pictures of lines show how large each layer's numbers get."""
    convolutions = [node.name for node in onnx.load(file).graph.node if node.op_type == "Conv"]
    quantize_static(
        file,
        file,
        _Pictures(pictures),
        quant_format=QuantFormat.QOperator,
        op_types_to_quantize=["Conv", "Relu", "Add"],
        nodes_to_exclude=[convolutions[0], convolutions[-1]],  # they cost little, and would lose the most
        per_channel=True,
        reduce_range=True,  # or the sums overflow on a processor without VNNI
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
    )
