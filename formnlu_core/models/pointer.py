"""The paper's dual-level pointer model. Its sizes, aspects, position encoding and encoders are configuration."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from formnlu_core.domain.forms import ALL_FORMS, KEYS
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.models.shapes import SHAPE_BUCKETS, WORD_BUCKETS

_MASKED = -1e4


@dataclass(frozen=True, slots=True)
class PointerConfig:
    aspect_sizes: dict[str, int]  # the length of each aspect in an entity's vector
    width: int = 96
    heads: int = 4
    expansion: int = 2
    entity_layers: int = 3
    token_layers: int = 1
    dual_layers: int = 1
    position: Literal["none", "linear", "xy"] = "xy"
    position_steps: int = 32  # the paper's m. Its n is the width over this
    aspects: str = "VTPDG"


class Batch(NamedTuple):
    """The tensors of `features.Inputs`, with the aspects that are switched off zeroed."""

    form: Tensor
    aspects: Tensor
    boxes: Tensor
    tokens: Tensor
    token_boxes: Tensor
    context: Tensor | None = None  # for a pretrained token encoder: the page's picture, or its own cached output

    @property
    def entity_mask(self) -> Tensor:
        return self.boxes[..., 2] > self.boxes[..., 0]

    @property
    def token_mask(self) -> Tensor:
        return self.tokens[..., 0] > 0


def attention_bias(mask: Tensor) -> Tensor:
    return (1 - mask[:, None, None, :].float()) * _MASKED


class Layer(nn.Module):
    """A transformer layer that takes a bias for each head and pair."""

    def __init__(self, config: PointerConfig) -> None:
        super().__init__()
        width, self.heads, self.size = config.width, config.heads, config.width // config.heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.mix = nn.Linear(width, width)
        inner = config.expansion * width
        self.feed = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width))

    def forward(self, states: Tensor, bias: Tensor, kept: int | None = None) -> Tensor:
        """Only the first `kept` places are worked out, if no more are wanted. They still attend to all."""
        pages = states.shape[0]
        # As one matrix, so that each product and its bias are a single operation in the export.
        projected = self.project(states.flatten(0, 1)).reshape(pages, -1, 3 * self.heads, self.size).transpose(1, 2)
        queries, keys, values = projected.split(self.heads, 1)
        if kept is not None:
            queries, states = queries[:, :, :kept], states[:, :kept]
        scores = (queries * self.size**-0.5) @ keys.transpose(2, 3)
        attended = (scores + bias.to(scores.dtype)).softmax(-1) @ values
        mixed = states.flatten(0, 1) + self.mix(attended.transpose(1, 2).reshape(-1, self.heads * self.size))
        fed: Tensor = mixed + self.feed(mixed)
        return fed.reshape(pages, -1, self.heads * self.size)


def _pair_geometry(batch: Batch) -> Tensor:
    """How each entity stands to each other, in the page's mean line heights: (pages, measures, entities, entities)."""
    mask, boxes = batch.entity_mask, batch.boxes
    line = ((boxes[..., 3] - boxes[..., 1]).sum(1) / mask.sum(1))[:, None, None]
    sides = (boxes / line).transpose(1, 2)
    mine, theirs = sides[..., None], sides[:, :, None]
    left, top, right, bottom = torch.split(theirs - mine, 1, 1)
    across, down = (left + right) / 2, (top + bottom) / 2
    shared = torch.minimum(mine[:, 2:], theirs[:, 2:]) - torch.maximum(mine[:, :2], theirs[:, :2])
    overlap_x, overlap_y = torch.split(shared, 1, 1)
    measures = [down, down / 4, down / 16, across / 8, across / 40, overlap_x / 2, overlap_x / 16, overlap_y * 2]
    return torch.cat([*measures, overlap_y / 4, left.abs() / 2], 1).tanh()


class EntityEncoder(nn.Module):
    """Stands for the paper's LXMERT: the keys and the entities attend to each other, guided by their geometry."""

    def __init__(self, config: PointerConfig) -> None:
        super().__init__()
        self.heads, self.sees_boxes = config.heads, "P" in config.aspects
        self.keys = nn.Embedding(len(KEYS), config.width)
        self.forms = nn.Embedding(len(ALL_FORMS), config.width)
        self.embed = nn.Linear(sum(config.aspect_sizes.values()), config.width)
        self.relate = nn.Sequential(nn.Linear(10, 24), nn.ReLU(), nn.Linear(24, config.heads * config.entity_layers))
        self.layers = nn.ModuleList(Layer(config) for _ in range(config.entity_layers))
        for table in (self.keys, self.forms):
            nn.init.normal_(table.weight, std=0.2)

    def forward(self, batch: Batch, words: Tensor) -> Tensor:
        """The twelve keys and then the entities. `words` is the sum of each entity's tokens."""
        keys = self.keys.weight.expand(words.shape[0], -1, -1)
        states: Tensor = torch.cat([keys, self.embed(batch.aspects) + words], 1) + self.forms(batch.form)[:, None]
        geometry = _pair_geometry(batch) * float(self.sees_boxes)
        relations = geometry.flatten(2)
        for step in self.relate:  # along the measures, with the pairs last, which is quicker than the other way about
            relations = step.weight @ relations + step.bias[:, None] if isinstance(step, nn.Linear) else step(relations)
        relations = 4 * relations.reshape(geometry.shape[0], -1, *geometry.shape[2:])
        biases = functional.pad(relations, (len(KEYS), 0, len(KEYS), 0))
        padding = attention_bias(functional.pad(batch.entity_mask, (len(KEYS), 0), value=True)).to(biases.dtype)
        for layer, bias in zip(self.layers, torch.split(biases, self.heads, 1), strict=True):
            states = layer(states, bias + padding)
        return states


class TokenEncoder(nn.Module):
    """Stands for the paper's LayoutLMv2: words, their shapes and their boxes."""

    def __init__(self, config: PointerConfig) -> None:
        super().__init__()
        self.sees_words = "T" in config.aspects
        self.words = nn.Embedding(WORD_BUCKETS, config.width)
        self.shapes = nn.Embedding(SHAPE_BUCKETS, config.width)
        self.place = nn.Linear(4, config.width)
        self.layers = nn.ModuleList(Layer(config) for _ in range(config.token_layers))
        for table in (self.words, self.shapes):
            nn.init.normal_(table.weight, std=0.05)

    def forward(self, batch: Batch) -> Tensor:
        words = self.words(batch.tokens[..., 0]) + self.shapes(batch.tokens[..., 1])
        states: Tensor = words * float(self.sees_words) + 0.3 * self.place(batch.token_boxes)
        for layer in self.layers:
            states = layer(states, attention_bias(batch.token_mask))
        return states


class PositionEncoding(nn.Module):
    def __init__(self, config: PointerConfig) -> None:
        super().__init__()
        self.config = config
        self.linear = nn.Linear(4, config.width) if config.position == "linear" else None

    def forward(self, boxes: Tensor) -> Tensor:
        if self.linear is not None:
            encoded: Tensor = self.linear(boxes)
            return encoded
        steps = self.config.position_steps
        along = (torch.arange(self.config.width, device=boxes.device) % steps + 1) / steps
        # XY-pos adds the points along the box's width to those along its height.
        start, end = boxes[..., :2].sum(-1, keepdim=True), boxes[..., 2:].sum(-1, keepdim=True)
        return (start + (end - start) * along) * float(self.config.position == "xy")


class DualLevelPointer(nn.Module):
    """Gives three sets of scores.

    The first is the paper's pointer: for each key, over "none" and then the entities. The second says of each entity
    whether it is part of a key's value ("none" first), which finds a value's other lines and a table's other rows.
    The third is the entity's layout class.
    """

    def __init__(
        self, config: PointerConfig, entity_encoder: nn.Module | None = None, token_encoder: nn.Module | None = None
    ) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.entity_encoder = entity_encoder or EntityEncoder(config)
        self.token_encoder = token_encoder or TokenEncoder(config)
        self.position = PositionEncoding(config)
        self.dual = nn.ModuleList(Layer(config) for _ in range(config.dual_layers))
        self.norm = nn.LayerNorm(width)
        self.join = nn.Sequential(nn.Linear(width + sum(config.aspect_sizes.values()), width), nn.ReLU())
        self.ask = nn.Linear(width, width + 1)
        self.label = nn.Linear(width, 1 + len(KEYS) + len(LayoutClass))
        shown = [name in config.aspects for name, size in config.aspect_sizes.items() for _ in range(size)]
        self.shown: Tensor
        self.register_buffer("shown", torch.tensor(shown, dtype=torch.float32))

    def forward(
        self, form: Tensor, aspects: Tensor, boxes: Tensor, tokens: Tensor, token_boxes: Tensor, *context: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        batch = Batch(form, aspects * self.shown, boxes, tokens, token_boxes, *context)
        words = self.token_encoder(batch)
        owners = torch.arange(boxes.shape[1], device=boxes.device)[:, None] == tokens[:, None, :, 2]
        entities = self.entity_encoder(batch, 0.5 * (owners & batch.token_mask[:, None]).to(words.dtype) @ words)

        places = functional.pad(self.position(torch.cat([boxes, token_boxes], 1)), (0, 0, len(KEYS), 0))
        states = torch.cat([entities, words], 1) + places
        present = functional.pad(torch.cat([batch.entity_mask, batch.token_mask], 1), (len(KEYS), 0), value=True)
        for layer in self.dual:
            states = layer(states, attention_bias(present), entities.shape[1] if layer is self.dual[-1] else None)
        states = self.norm(states[:, : entities.shape[1]])

        candidates = self.join(torch.cat([states[:, len(KEYS) :], batch.aspects], -1))
        questions = self.ask(states[:, : len(KEYS)])
        picks = (questions[..., 1:] @ candidates.transpose(1, 2)).float() * self.config.width**-0.5
        picks = torch.cat([questions[..., :1].float(), picks + attention_bias(batch.entity_mask)[:, 0]], -1)
        roles, classes = self.label(candidates).float().split([1 + len(KEYS), len(LayoutClass)], -1)
        return picks, roles, classes
