"""Writes a trained network as the two files that the pipeline loads."""

import warnings
from pathlib import Path

import torch
from torch import nn

from formnlu_core import torch_models
from formnlu_core.inference import Model
from formnlu_core.kie.features import Inputs, batch_of
from formnlu_core.training.pointer import invented_examples

# Each network's outputs, with the axes whose length varies.
_OUTPUTS: dict[Model, dict[str, tuple[int, ...]]] = {
    Model.DETECTOR: {"maps": (0, 1, 2)},
    Model.RECOGNISER: {"scores": (0, 1)},
    Model.POINTER: {"picks": (0, 2), "roles": (0, 1), "classes": (0, 1)},
}


def export(model: Model, module: nn.Module, folder: Path) -> None:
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
