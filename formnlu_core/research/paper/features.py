"""The pointer's inputs at the paper's size: V from a ResNet, T from BERT, and the page as word pieces."""

from functools import cache
from typing import Any, cast

import cv2
import numpy as np
import torch
import transformers

from formnlu_core.domain.forms import FORM_604, Form
from formnlu_core.domain.geometry import Box, Floats, Pixels
from formnlu_core.errors import UsageError
from formnlu_core.reading.documents.page import Raster
from formnlu_core.reading.kie.features import ASPECT_SIZES, Inputs, Integers, inputs_of
from formnlu_core.reading.kie.pointing import Pictures
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.research.paper.encoders import pretrained, token_states
from formnlu_core.research.paper.precision import quick_inference
from formnlu_core.research.paper.settings import PointerSettings

_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)[..., None, None]  # ImageNet's
_PAGE_SIDE = 224  # of LayoutLMv2's picture
_MOST_TOKENS = 504  # with a batch's padding, within the encoders' 512
_TEXTS_AT_ONCE = 16
_KEY_TEXTS = (
    *(wordings[0] for wordings in FORM_604.prompts.values()),
    "Class of securities",
    *(
        f"{notice} notice {figure}"
        for notice in ("Previous", "Present")
        for figure in ("person's votes", "voting power")
    ),
)


def _square(pixels: Pixels, side: int) -> Pixels:
    return np.asarray(cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA), np.uint8)


def _cut(raster: Raster, box: Box) -> Pixels:
    left, top, right, bottom = (max(round(side * raster.scale), 0) for side in box)
    area = raster.pixels[top : bottom + 1, left : right + 1]
    return area if area.size else np.full((1, 1), 255, np.uint8)


class PretrainedFeatures:
    """Holds the encoders that are never trained."""

    def __init__(self, settings: PointerSettings, device: str) -> None:
        self.settings, self.device = settings, device
        self.tokeniser = pretrained(settings.text_encoder, transformers.AutoTokenizer)
        self.text = pretrained(settings.text_encoder).to(device)
        self.visual = pretrained(settings.visual_encoder).to(device)
        if not hasattr(self.visual.config, "hidden_sizes"):
            raise UsageError(f"{settings.visual_encoder} is not a convolutional network, such as a ResNet")
        name = settings.pretrained_token_encoder
        self.frozen_tokens = self.reader_of_words(name).to(device) if name and settings.freeze else None
        self.sizes = ASPECT_SIZES | {"V": self.visual.config.hidden_sizes[-1], "T": self.text.config.hidden_size}

    def reader_of_words(self, name: str) -> Any:
        model = pretrained(name)
        if getattr(model.config, "vocab_size", None) != self.text.config.vocab_size:
            raise UsageError(f"{name} does not share the vocabulary of the text encoder, {self.settings.text_encoder}")
        return model

    def key_tokens(self) -> list[list[int]]:
        tokens: list[list[int]] = self.tokeniser(list(_KEY_TEXTS))["input_ids"]
        return tokens

    def _visual(self, entities: Entities, pictures: Pictures) -> Floats:
        picture = cache(pictures)
        cuts = (_cut(picture(page), entities.box_on_page(n)) for n, page in enumerate(entities.origins[:, 0].tolist()))
        crops = (
            np.stack([_square(cut, self.settings.crop) for cut in cuts])[:, None] / np.float32(255) - _MEAN
        ) / _DEVIATION
        pooled = self.visual(torch.from_numpy(crops).to(self.device)).pooler_output
        return cast(Floats, pooled.flatten(1).float().cpu().numpy())

    def _textual(self, entities: Entities) -> Floats:
        vectors = np.zeros((len(entities), self.sizes["T"]), np.float32)
        by_length = sorted(range(len(entities)), key=lambda n: len(entities.text(n)))  # which saves padding
        for start in range(0, len(entities), _TEXTS_AT_ONCE):
            group = by_length[start : start + _TEXTS_AT_ONCE]
            tokens = self.tokeniser(
                [entities.text(n) for n in group],
                padding=True,
                truncation=True,
                max_length=self.settings.entity_tokens + 2,
                return_tensors="pt",
            )
            vectors[group] = self.text(**tokens.to(self.device)).last_hidden_state[:, 0].float().cpu().numpy()
        return vectors

    def _tokens(self, entities: Entities, boxes: Floats) -> tuple[Integers, Floats]:
        """Rows of (1, word piece, entity). On a full page the longest entities are cut short, so that none is lost."""
        texts = [entities.text(n) or "?" for n in range(len(entities))]
        pieces = self.tokeniser(texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        counts = np.array([len(ids) for ids in pieces["input_ids"]])
        fitting = (n for n in range(self.settings.entity_tokens, 0, -1) if counts.clip(max=n).sum() + 2 <= _MOST_TOKENS)
        most = next(fitting, 0)
        rows, places = [(1, self.tokeniser.cls_token_id, -1)], [(0.0, 0.0, 0.0, 0.0)]
        for owner, (left, top, right, bottom) in enumerate(boxes.tolist()):
            step = (right - left) / len(texts[owner])
            rows += [(1, piece, owner) for piece in pieces["input_ids"][owner][:most]]
            places += [
                (left + a * step, top, left + b * step, bottom) for a, b in pieces["offset_mapping"][owner][:most]
            ]
        return np.array([*rows, (1, self.tokeniser.sep_token_id, -1)]), np.array([*places, (1, 1, 1, 1)], np.float32)

    def __call__(self, entities: Entities, form: Form, pictures: Pictures) -> Inputs:
        inputs = inputs_of(entities, form)
        geometry = inputs.aspects[:, ASPECT_SIZES["V"] + ASPECT_SIZES["T"] :]
        with quick_inference(self.device):
            inputs = inputs._replace(
                aspects=np.hstack([self._visual(entities, pictures), self._textual(entities), geometry])
            )
            if not self.settings.pretrained_token_encoder:
                return inputs
            tokens, boxes = self._tokens(entities, inputs.boxes)
            context = _square(pictures(int(entities.origins[0, 0])).pixels, _PAGE_SIDE)
            if self.frozen_tokens is not None:
                given = (
                    torch.from_numpy(a[None]).to(self.device) for a in (tokens[:, 1], boxes, tokens[:, 0], context)
                )
                context = token_states(self.frozen_tokens, *given)[0].half().cpu().numpy()
        # Batching pads whatever it is given, and the network takes a sixth input as its context.
        return cast(Inputs, (*inputs._replace(tokens=tokens, token_boxes=boxes), context))
