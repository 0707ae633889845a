"""Task B: builds, trains, saves and runs the dual-level model and the baselines, at either size."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any, cast

import torch
from torch import nn

from formnlu_core.domain.forms import KEYS, Form
from formnlu_core.models.backend import batch_of
from formnlu_core.models.plugins import PAPER_POINTER
from formnlu_core.models.pointer import DualLevelPointer, PointerConfig
from formnlu_core.models.torch_backend import as_network
from formnlu_core.reading.documents.page import Raster
from formnlu_core.reading.kie.features import ASPECT_SIZES, Inputs, inputs_of
from formnlu_core.reading.kie.pointing import Pictures, Pointing, pointing_of
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.research.paper import encoders
from formnlu_core.research.paper.data import PointerPage
from formnlu_core.research.paper.features import PretrainedFeatures
from formnlu_core.research.paper.settings import Architecture, PointerSettings, checkpoint_for
from formnlu_core.research.training.loop import Schedule
from formnlu_core.research.training.pointer import real_examples, train_pointer
from formnlu_core.research.training.pointer_examples import Example, example_of

_COPIES = 4  # of each page at the compact size, each moved about


class PaperPointer:
    def __init__(self, settings: PointerSettings, device: str) -> None:
        self.settings, self.device = settings, device
        self.features = None if settings.is_compact else PretrainedFeatures(settings, device)
        config = PointerConfig(ASPECT_SIZES, position=cast(Any, settings.position), aspects=settings.aspects)
        if self.features:
            sizes = {"width": settings.width, "heads": 8, "expansion": 4, "dual_layers": settings.layers}
            config = replace(config, aspect_sizes=self.features.sizes, **cast(Any, sizes))
        if not settings.is_dual:
            config = replace(config, dual_layers=0, position="none")
        self.module = DualLevelPointer(config, self._entity_encoder(config), self._token_encoder(config))

    def _entity_encoder(self, config: PointerConfig) -> nn.Module | None:
        features, name = self.features, self.settings.pretrained_entity_encoder
        if features and name:
            return encoders.KeysAndEntities(features.reader_of_words(name), config, features.key_tokens())
        if self.settings.is_dual:
            return None
        # At the compact size there is no tokeniser, and each key is one word of its own.
        keys = features.key_tokens() if features else [[key] for key in range(len(KEYS))]
        model = encoders.untrained(Architecture(self.settings.architecture), config, max(map(max, keys)) + 1)
        return encoders.KeysAndEntities(model, config, keys)

    def _token_encoder(self, config: PointerConfig) -> nn.Module | None:
        features, name = self.features, self.settings.pretrained_token_encoder
        if not (features and name):
            return None if self.settings.is_dual else encoders.NoTokens(config.width)
        model = features.frozen_tokens or features.reader_of_words(name)
        return encoders.Tokens(None if self.settings.freeze else model, model.config.hidden_size, config.width)

    def inputs(self, entities: Entities, form: Form, pictures: Pictures) -> Inputs:
        return self.features(entities, form, pictures) if self.features else inputs_of(entities, form)

    def _example(self, page: PointerPage) -> Example:
        inputs = self.inputs(page.labelled.entities, page.labelled.form, lambda _: Raster(page.pixels, 1))
        return replace(example_of(page.labelled), inputs=inputs)

    def examples(self, pages: Sequence[PointerPage], seed: int) -> list[Example]:
        if self.features:
            return [self._example(page) for page in pages]
        return real_examples([page.labelled for page in pages], _COPIES, seed)

    def train(self, examples: Sequence[Example], schedule: Schedule, out: Path, data: object) -> None:
        """`data` says what the examples were made from."""
        checkpoint = checkpoint_for(out, self.settings, schedule, data)
        train_pointer(lambda: self.module, examples, schedule, checkpoint, self.device)
        torch.save({"settings": asdict(self.settings), "state": self.module.state_dict()}, out / PAPER_POINTER)

    def point(self, forms: Sequence[tuple[Entities, Form]], pictures: Sequence[Pictures]) -> list[Pointing]:
        network, pointings = as_network(self.module, self.device), []
        for (entities, form), picture in zip(forms, pictures, strict=True):
            outputs = network(*batch_of([self.inputs(entities, form, picture)]))
            pointings.append(pointing_of(entities, form, *(output[0] for output in outputs)))
        return pointings


@cache
def load_pointer(file: Path, device: str) -> PaperPointer:
    saved = torch.load(file, map_location="cpu", weights_only=True)
    pointer = PaperPointer(PointerSettings(**saved["settings"]), device)
    pointer.module.load_state_dict(saved["state"])
    return pointer
