"""Writes a trained network as the two files that the pipeline loads."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

from formnlu_core.domain.geometry import Pixels
from formnlu_core.models import torch_backend as torch_models
from formnlu_core.models.backend import batch_of
from formnlu_core.models.inference import Model
from formnlu_core.reading.kie.features import Inputs
from formnlu_core.research.training.pointer import invented_examples
from formnlu_core.research.training.quantising import quantise_convolutions, quantise_products

# Each network's outputs, with the axes whose length varies.
_OUTPUTS: dict[Model, dict[str, tuple[int, ...]]] = {
    Model.DETECTOR: {"maps": (0, 1, 2)},
    Model.RECOGNISER: {"scores": (0, 1)},
    Model.CLOSE_READER: {"scores": (0, 1)},
    Model.POINTER: {"picks": (0, 2), "roles": (0, 1), "classes": (0, 1)},
}


def halve(file: Path) -> None:
    """Stores at half precision each array that loses nothing by it. The runtime widens them once, as it loads."""
    model, casts = onnx.load(file), []
    for stored in model.graph.initializer:
        array = onnx.numpy_helper.to_array(stored)
        if array.dtype == np.float32 and array.size > 1000 and np.array_equal(array, array.astype(np.float16)):
            casts.append(onnx.helper.make_node("Cast", [f"{stored.name}.half"], [stored.name], to=stored.data_type))
            stored.CopyFrom(onnx.numpy_helper.from_array(array.astype(np.float16), f"{stored.name}.half"))
    for cast in casts:
        model.graph.node.insert(0, cast)
    onnx.save(model, file)


def export(model: Model, module: nn.Module, folder: Path, pictures: Iterable[Pixels] = ()) -> None:
    """The detector and the recogniser need `pictures` like those that they will see, to be quantised by."""
    folder.mkdir(parents=True, exist_ok=True)
    torch_models.save(module, folder / f"{model}.pt")
    rounded = torch_models.load(model, folder / f"{model}.pt")  # so that both files hold the same numbers
    if model is Model.POINTER:
        inputs = tuple(map(torch.from_numpy, batch_of([example.inputs for example in invented_examples(2, 0)])))
        sizes = {name: {0: "pages", 1: "tokens" if "token" in name else "entities"} for name in Inputs._fields}
        sizes["form"] = {0: "pages"}
    else:
        inputs, sizes = (torch.zeros(1, 1, 32, 64),), {"ink": {0: "pages", 2: "height", 3: "width"}}
    with warnings.catch_warnings(action="ignore"):
        file = folder / f"{model}.onnx"
        outputs = _OUTPUTS[model]
        axes = sizes | {name: {axis: f"{name}_{axis}" for axis in free} for name, free in outputs.items()}
        torch.onnx.export(
            rounded, inputs, file, input_names=list(sizes), output_names=list(outputs), dynamic_axes=axes, dynamo=False
        )
    if model is Model.CLOSE_READER:
        quantise_products(file)
    elif model is not Model.POINTER:
        quantise_convolutions(file, pictures)
    halve(file)
