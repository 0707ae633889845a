"""Turns the exports of the networks that see pixels into ones that multiply eight-bit integers."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_dynamic, quantize_static

from formnlu_core.domain.geometry import Floats, Pixels
from formnlu_core.models.backend import as_ink

# Weights keep to seven bits, or the sums would overflow on a processor without VNNI.
_WEIGHTS = {"weight_type": QuantType.QInt8, "per_channel": True, "reduce_range": True}


class _Pictures(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pictures: Iterable[Pixels]) -> None:
        self._inputs = ({"ink": as_ink(picture)} for picture in pictures)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._inputs, None)


def quantise_convolutions(file: Path, pictures: Iterable[Pixels]) -> None:
    """For a network of convolutions and ReLUs. The pictures show how large each layer's numbers get."""
    convolutions = [node.name for node in onnx.load(file).graph.node if node.op_type == "Conv"]
    quantize_static(
        file,
        file,
        _Pictures(pictures),
        quant_format=QuantFormat.QOperator,
        op_types_to_quantize=["Conv", "Relu", "Add"],
        nodes_to_exclude=[convolutions[0], convolutions[-1]],  # they cost little, and would lose the most
        activation_type=QuantType.QUInt8,
        **_WEIGHTS,
    )


def quantise_products(file: Path) -> None:
    """For the close reader, whose cost is in its pointwise convolutions. Each becomes a product of matrices, scaled for
    the line in hand, so that the layers between them lose no precision."""
    model, nodes, products = onnx.load(file), list[onnx.NodeProto](), []
    stored = {array.name: array for array in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == "Gelu":  # within a thousandth, which is less than eight bits lose, and a third quicker
            node.CopyFrom(helper.make_node("Gelu", node.input, node.output, node.name, approximate="tanh"))
        weights = stored[node.input[1]] if node.op_type == "Conv" else None
        if weights is None or weights.dims[2:] != [1, 1] or "shares" in node.name:  # a gate's costs nothing
            nodes.append(node)
            continue
        matrix = np.ascontiguousarray(numpy_helper.to_array(weights)[:, :, 0, 0].T)
        weights.CopyFrom(numpy_helper.from_array(matrix, weights.name))
        rows, product, shifted = (f"{node.name}/{part}" for part in ("rows", "product", "shifted"))
        products.append(node.name)
        nodes += [
            helper.make_node("Transpose", node.input[:1], [rows], perm=[0, 2, 3, 1]),
            helper.make_node("MatMul", [rows, weights.name], [product], node.name),
            helper.make_node("Add", [product, node.input[2]], [shifted]),
            helper.make_node("Transpose", [shifted], node.output, perm=[0, 3, 1, 2]),
        ]
    graph = model.graph
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer))
    quantize_dynamic(model, file, op_types_to_quantize=["MatMul"], nodes_to_quantize=products, **_WEIGHTS)
