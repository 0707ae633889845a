"""Trains the pointer on invented forms and, where it is given them, real ones."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from formnlu_core.domain.forms import ALL_FORMS, FORMS
from formnlu_core.models.backend import batch_of, pad
from formnlu_core.models.pointer import DualLevelPointer, PointerConfig
from formnlu_core.models.shapes import WORD_BUCKETS
from formnlu_core.reading.kie.features import ASPECT_SIZES
from formnlu_core.research.training.loop import Schedule, fit
from formnlu_core.research.training.pointer_examples import (
    UNKNOWN,
    Example,
    LabelledEntities,
    example_of,
    invent_entities,
    vary_real,
)

_PAGES, _POOL = 8, 12  # pages to a batch, and batches' worth that are sorted by size together
_WORD_DROPOUT = 0.1
_FINE_TUNING = Schedule(10_000, 1e-3, cooling=0.7)
_FINE_FORMS, _FINE_COPIES = 24_000, 8


def invented_examples(count: int, seed: int) -> list[Example]:
    return [example_of(invent_entities(random.Random(f"{seed}/{number}"))) for number in range(count)]


def real_examples(pages: Sequence[LabelledEntities], copies: int, seed: int) -> list[Example]:
    rng = random.Random(seed)
    return [example_of(vary_real(page, rng)) for page in pages for _ in range(copies)]


def pointer_loss(model: nn.Module, examples: Sequence[Example], rng: np.random.Generator) -> Tensor:
    device = next(model.parameters()).device
    # Sizes are rounded up, so that few shapes need kernels planned for them.
    form, aspects, boxes, tokens, *others = batch_of([example.inputs for example in examples], multiple=8)
    words = tokens[..., 0]
    np.copyto(
        words,
        rng.integers(1, WORD_BUCKETS, words.shape),
        where=(words != 0) & (rng.random(words.shape) < _WORD_DROPOUT),
    )
    picks, roles, classes = model(*(torch.from_numpy(a).to(device) for a in (form, aspects, boxes, tokens, *others)))

    def total(scores: Tensor, name: str, multiple: int) -> Tensor:
        wanted = torch.from_numpy(pad([getattr(example, name) for example in examples], UNKNOWN, multiple))
        return functional.cross_entropy(scores.flatten(0, 1), wanted.to(device).flatten(), reduction="sum")

    return (
        (total(picks, "picks", 1) + total(roles, "roles", 8) + 0.2 * total(classes, "classes", 8)) / len(examples) / 12
    )


def train_pointer(
    build: Callable[[], nn.Module],
    examples: Sequence[Example],
    schedule: Schedule,
    checkpoint: Path,
    device: str = "cpu",
) -> nn.Module:
    torch.manual_seed(schedule.seed)
    model = build().to(device)

    def loss_of(rng: np.random.Generator, _step: int) -> Tensor:
        pool = sorted(
            (examples[i] for i in rng.integers(len(examples), size=_PAGES * _POOL)), key=lambda e: len(e.roles)
        )
        first = _PAGES * int(rng.integers(_POOL))
        return pointer_loss(model, pool[first : first + _PAGES], rng)

    fit(model, loss_of, schedule, checkpoint)
    return model


def widened(saved: Path) -> DualLevelPointer:
    """A trained pointer with room for today's forms and features. It gives the same answers as before."""
    stored = torch.load(saved, map_location="cpu", weights_only=True)
    config = PointerConfig(**stored["config"])
    model = DualLevelPointer(replace(config, aspect_sizes=ASPECT_SIZES))
    state = {name: tensor.float() for name, tensor in stored["state"].items()} | {"shown": model.shown}
    known = torch.cat([torch.arange(size) < config.aspect_sizes[name] for name, size in ASPECT_SIZES.items()])
    for name in ("entity_encoder.embed.weight", "join.0.weight"):
        weight = torch.zeros_like(model.get_parameter(name))
        weight[:, functional.pad(known, (weight.shape[1] - len(known), 0), value=True)] = state[name]
        state[name] = weight
    forms = state["entity_encoder.forms.weight"]
    like = [list(FORMS).index(form.number if form.number == "603" else "604") for form in ALL_FORMS[len(forms) :]]
    state["entity_encoder.forms.weight"] = torch.cat([forms, forms[like]])  # a new form starts from the likest old one
    model.load_state_dict(state)
    return model


def fine_tune_pointer(
    start: Path,
    real: Sequence[LabelledEntities],
    checkpoint: Path,
    effort: float = 1,
    seed: int = 0,
    device: str = "cpu",
) -> nn.Module:
    """Goes on from the pointer in the file `start`, with every form that the generator now draws."""
    examples = invented_examples(ceil(_FINE_FORMS * effort), seed) + real_examples(
        real, ceil(_FINE_COPIES * effort), seed
    )
    schedule = replace(_FINE_TUNING, steps=ceil(_FINE_TUNING.steps * effort), seed=seed)
    return train_pointer(lambda: widened(start), examples, schedule, checkpoint, device)
