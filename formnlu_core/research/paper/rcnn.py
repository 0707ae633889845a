"""Task A on detectron2: its model zoo's configurations and its SGD, in the product's training loop."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from detectron2 import model_zoo
from detectron2.config import CfgNode
from detectron2.modeling import build_model
from detectron2.structures import Boxes, Instances, PolygonMasks
from detectron2.utils.events import EventStorage
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from formnlu_core.domain.geometry import Box, Pixels, areas, box_array, intersections
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.errors import UsageError
from formnlu_core.models.plugins import PAPER_LAYOUT
from formnlu_core.reading.layout.blocks import Block
from formnlu_core.reading.layout.maps import Lines
from formnlu_core.research.paper.data import LayoutPage
from formnlu_core.research.paper.precision import quick_inference
from formnlu_core.research.paper.settings import Rcnn, checkpoint_for
from formnlu_core.research.training.loop import Schedule, fit

_SETTINGS = {
    "MODEL.ROI_HEADS.NUM_CLASSES": len(LayoutClass),
    "MODEL.ROI_HEADS.BATCH_SIZE_PER_IMAGE": 128,  # the paper's batch size
    "SOLVER.IMS_PER_BATCH": 2,  # as in detectron2's tutorial
    # timm's ResNets stride in the 3x3 convolution, and take RGB of unit variance.
    "MODEL.RESNETS.STRIDE_IN_1X1": False,
    "MODEL.PIXEL_MEAN": [123.675, 116.28, 103.53],
    "MODEL.PIXEL_STD": [58.395, 57.12, 57.375],
}
_RENAMES = (
    (r"^(conv1|bn1)", r"stem.\1"),
    (r"^layer(\d)", lambda match: f"res{int(match[1]) + 1}"),
    (r"bn(\d)", r"conv\1.norm"),
    (r"downsample\.0", "shortcut"),
    (r"downsample\.1", "shortcut.norm"),
)
_BELOW_LAST = 6  # pixels of a training page that are kept under its last annotation
_SURE = 0.5  # the score from which the pipeline takes an entity


def configure(model: Rcnn, overrides: Sequence[str] = ()) -> Any:
    """An override is detectron2's own `KEY=VALUE`."""
    config = model_zoo.get_config(model.zoo_file)
    config.merge_from_list([part for setting in _SETTINGS.items() for part in setting])
    for override in overrides:
        try:
            config.merge_from_list(override.split("=", 1))
        except (AssertionError, ValueError) as error:
            raise UsageError(f"Cannot set {override}: give one of detectron2's keys as KEY=VALUE ({error})") from error
    return config


class RcnnDetector:
    def __init__(self, config: Any, device: str) -> None:
        config.MODEL.DEVICE = device
        self.config, self.device, self.module = config, device, build_model(config).eval()

    def load_backbone(self, name: str) -> None:
        """A ResNet in timm's naming: a safetensors file, or a model on the Hugging Face hub."""
        try:
            weights = load_file(name if Path(name).is_file() else hf_hub_download(name, "model.safetensors"))
        except (OSError, ValueError, SafetensorError) as error:
            raise UsageError(f"Cannot load {name}: {str(error).strip().splitlines()[0]}") from error
        state = {}
        for key, tensor in weights.items():
            if not key.startswith("fc.") and not key.endswith("num_batches_tracked"):
                for pattern, replacement in _RENAMES:
                    key = re.sub(pattern, replacement, key)
                state[key] = tensor
        try:
            self.module.backbone.bottom_up.load_state_dict(state)
        except RuntimeError as error:
            raise UsageError(f"{name} is not a ResNet-{self.config.MODEL.RESNETS.DEPTH} in timm's naming") from error

    def _image(self, pixels: Pixels, scale: float) -> Tensor:
        resized = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
        return torch.from_numpy(resized).expand(3, -1, -1)

    def _example(self, page: LayoutPage, rng: np.random.Generator) -> dict[str, Any]:
        """The annotations stop partway down a page, and what lies below is no background, so it is cut off."""
        sizes, boxes = self.config.INPUT, box_array(annotation.box for annotation in page.annotations)
        scale = min(
            rng.choice(sizes.MIN_SIZE_TRAIN) / min(page.pixels.shape), sizes.MAX_SIZE_TRAIN / max(page.pixels.shape)
        )
        image = self._image(page.pixels[: round(boxes[:, 3].max()) + _BELOW_LAST], scale)
        boxes = boxes * np.float32(scale)
        instances = Instances(
            tuple(image.shape[1:]),
            gt_boxes=Boxes(torch.from_numpy(boxes)),
            gt_classes=torch.tensor([int(annotation.kind) for annotation in page.annotations]),
            gt_masks=PolygonMasks([[box[[0, 1, 2, 1, 2, 3, 0, 3]]] for box in boxes]),  # the data set's are rectangles
        )
        return {"image": image, "instances": instances[instances.gt_boxes.nonempty()]}

    def train(self, pages: Sequence[LayoutPage], schedule: Schedule, out: Path, data: object) -> None:
        """`data` says what the pages and the starting weights were."""
        solver = self.config.SOLVER

        def loss_of(rng: np.random.Generator, _step: int) -> Tensor:
            batch = [self._example(pages[n], rng) for n in rng.integers(len(pages), size=solver.IMS_PER_BATCH)]
            with EventStorage():
                return torch.stack([loss.float() for loss in self.module(batch).values()]).sum()

        weights = [weight for weight in self.module.parameters() if weight.requires_grad]
        optimiser = torch.optim.SGD(weights, schedule.rate, solver.MOMENTUM, weight_decay=solver.WEIGHT_DECAY)
        fit(self.module, loss_of, schedule, checkpoint_for(out, self.config.dump(), schedule, data), optimiser)
        torch.save({"config": self.config.dump(), "state": self.module.state_dict()}, out / PAPER_LAYOUT)

    def blocks(self, pixels: Pixels) -> list[Block]:
        sizes, (height, width) = self.config.INPUT, pixels.shape
        scale = min(sizes.MIN_SIZE_TEST / min(height, width), sizes.MAX_SIZE_TEST / max(height, width))
        with quick_inference(self.device):
            image = self._image(pixels, scale)
            found = self.module.inference([{"image": image}], do_postprocess=False)[0]
        rows = zip(
            (found.pred_boxes.tensor.float() / scale).tolist(),
            found.pred_classes.tolist(),
            found.scores.tolist(),
            strict=True,
        )
        return [Block(Box(*box), LayoutClass(kind), score) for box, kind, score in rows]

    def classify(self, lines: Lines, pixels: Pixels) -> None:
        """As the pipeline's layout stage. OCR reads lines, so each takes its class from the entity that it lies in."""
        take_classes(lines, [block for block in self.blocks(pixels) if block.score >= _SURE])


def take_classes(lines: Lines, blocks: Sequence[Block]) -> None:
    blocks = sorted(blocks, key=lambda block: -block.score)
    inside = intersections(lines.boxes, box_array(block.box for block in blocks)) > areas(lines.boxes)[:, None] / 2
    first_lines: dict[int, int] = {}
    for line, row in enumerate(inside):
        owner = int(row.argmax()) if row.any() else None
        lines.classes[line] = np.eye(len(LayoutClass))[LayoutClass.OTHER if owner is None else blocks[owner].kind]
        lines.continues[line] = owner is not None and first_lines.setdefault(owner, line) != line


@cache
def load_rcnn(file: Path, device: str) -> RcnnDetector:
    saved = torch.load(file, map_location="cpu", weights_only=True)
    detector = RcnnDetector(CfgNode.load_cfg(saved["config"]), device)
    detector.module.load_state_dict(saved["state"])
    return detector
