"""What can be chosen in an experiment. The defaults are the paper's. Nothing here imports torch."""

import zlib
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from formnlu_core.errors import UsageError

ASPECTS = "VTPDG"
OWN = "own"  # in place of a name: the product's encoder, trained from scratch


class Rcnn(StrEnum):
    FASTER_50 = "faster-rcnn-50"
    FASTER_101 = "faster-rcnn-101"
    MASK_50 = "mask-rcnn-50"
    MASK_101 = "mask-rcnn-101"

    @property
    def depth(self) -> int:
        return int(self.rpartition("-")[2])

    @property
    def zoo_file(self) -> str:
        family = "COCO-InstanceSegmentation/mask" if self.startswith("mask") else "COCO-Detection/faster"
        return f"{family}_rcnn_R_{self.depth}_FPN_3x.yaml"


class Architecture(StrEnum):
    DUAL = "dual"
    VISUALBERT = "visualbert"
    LXMERT = "lxmert"
    M4C = "m4c"


class Size(StrEnum):
    COMPACT = "compact"  # the shipped pointer's width and inputs, with nothing pretrained
    PAPER = "paper"


class Position(StrEnum):
    NONE = "none"
    LINEAR = "linear"
    XY = "xy"


class Grain(StrEnum):
    """What a training page's entities are."""

    WHOLE = "whole"  # as the data set's annotators box them
    LINES = "lines"  # as the pipeline's layout stage finds them


_ENTITY_ENCODERS = {
    Architecture.DUAL: "unc-nlp/lxmert-base-uncased",
    Architecture.LXMERT: "unc-nlp/lxmert-base-uncased",
    Architecture.VISUALBERT: "uclanlp/visualbert-vqa-coco-pre",
}


@dataclass(frozen=True, slots=True)
class PointerSettings:
    """A name is one that `transformers` takes: of a model on its hub, or of a folder."""

    architecture: str = Architecture.DUAL.value
    size: str = Size.PAPER.value
    position: str = Position.XY.value
    aspects: str = ASPECTS
    # The rest apply at the paper's size.
    entity_encoder: str | None = None  # None is the architecture's own choice
    token_encoder: str = "microsoft/layoutlmv2-base-uncased"
    text_encoder: str = "google-bert/bert-base-uncased"
    visual_encoder: str = "microsoft/resnet-101"
    freeze: bool = False  # the token encoder, whose output is then worked out once for each page
    width: int = 768
    layers: int = 6
    crop: int = 224  # pixels to a side of an entity's picture
    entity_tokens: int = 50

    def __post_init__(self) -> None:
        if not self.aspects or set(self.aspects) - set(ASPECTS):
            raise UsageError(f"The aspects are one or more of the letters {ASPECTS}, not {self.aspects!r}")
        if self.width % 8:
            raise UsageError(f"The width is shared among 8 heads, so {self.width} will not do")

    @property
    def is_compact(self) -> bool:
        return self.size == Size.COMPACT

    @property
    def is_dual(self) -> bool:
        return self.architecture == Architecture.DUAL

    @property
    def pretrained_entity_encoder(self) -> str | None:
        name = self.entity_encoder or _ENTITY_ENCODERS.get(Architecture(self.architecture))
        return None if self.is_compact or name == OWN else name

    @property
    def pretrained_token_encoder(self) -> str | None:
        return None if self.is_compact or not self.is_dual or self.token_encoder == OWN else self.token_encoder


def checkpoint_for(out: Path, *choices: object) -> Path:
    """Named for all that was chosen, so that a run resumes only from its own like."""
    (out / "checkpoints").mkdir(parents=True, exist_ok=True)
    return out / "checkpoints" / f"{zlib.crc32(repr(choices).encode()):08x}.pt"
