"""Fits models from `transformers` into the pointer's two slots."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from formnlu_core.domain.forms import KEYS
from formnlu_core.errors import UsageError
from formnlu_core.models.pointer import Batch, PointerConfig
from formnlu_core.research.paper.settings import Architecture

_GRID = 1000  # LayoutLM's coordinates
_LAYERS = 4  # of a baseline that is not pretrained


def pretrained(name: str, loader: Any = transformers.AutoModel) -> Any:
    try:
        return loader.from_pretrained(name)
    except ImportError as error:
        raise UsageError(f"{name} needs detectron2: see infra/detectron2.yml") from error
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot load {name}: {str(error).strip().splitlines()[0]}") from error


def untrained(architecture: Architecture, config: PointerConfig, vocabulary: int) -> Any:
    sizes: dict[str, Any] = {
        "vocab_size": vocabulary,
        "hidden_size": config.width,
        "num_attention_heads": config.heads,
        "intermediate_size": config.expansion * config.width,
        "hidden_dropout_prob": 0.0,  # like the product's encoders
        "attention_probs_dropout_prob": 0.0,
        "pad_token_id": None,
    }
    visual = config.aspect_sizes["V"]
    kind, particular = {
        Architecture.LXMERT: ("lxmert", {"l_layers": 1, "r_layers": 1, "x_layers": 2, "visual_feat_dim": visual}),
        Architecture.VISUALBERT: ("visual_bert", {"num_hidden_layers": _LAYERS, "visual_embedding_dim": visual}),
        Architecture.M4C: ("bert", {"num_hidden_layers": _LAYERS}),
    }[architecture]
    loader: Any = transformers.AutoModel
    return loader.from_config(transformers.AutoConfig.for_model(kind, **sizes, **particular))


def _resize(size: int, wanted: int) -> nn.Module:
    return nn.Identity() if size == wanted else nn.Linear(size, wanted)


class KeysAndEntities(nn.Module):
    """An entity encoder. The twelve keys' texts go in as one sentence, so a page takes one pass and not twelve.

    LXMERT sees V and the boxes, and VisualBERT sees V. Any other model is used as M4C is: it sees V, T and P.
    """

    def __init__(self, model: Any, config: PointerConfig, key_tokens: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self.model, self.sizes, self.kind = model, config.aspect_sizes, model.config.model_type
        self.sees_boxes, hidden = "P" in config.aspects, model.config.hidden_size
        if self.kind in ("lxmert", "visual_bert"):
            wanted = model.config.visual_feat_dim if self.kind == "lxmert" else model.config.visual_embedding_dim
            self.embed = nn.ModuleDict({"V": _resize(self.sizes["V"], wanted)})
        else:
            self.embed = nn.ModuleDict(
                {name: nn.Sequential(nn.Linear(self.sizes[name], hidden), nn.LayerNorm(hidden)) for name in "VTP"}
            )
        self.out = _resize(hidden, config.width)
        owners = torch.tensor([key for key, tokens in enumerate(key_tokens) for _ in tokens])
        members = (torch.arange(len(KEYS))[:, None] == owners).float()
        self.sentence = nn.Buffer(torch.tensor([token for tokens in key_tokens for token in tokens]))
        self.key_means = nn.Buffer(members / members.sum(1, keepdim=True))

    def forward(self, batch: Batch, _words: Tensor) -> Tensor:
        aspects = dict(zip(self.sizes, torch.split(batch.aspects, list(self.sizes.values()), -1), strict=True))
        seen = torch.stack([embed(aspects[name]) for name, embed in self.embed.items()]).sum(0)
        sentence, mask = self.sentence.expand(len(seen), -1), batch.entity_mask.long()
        if self.kind == "lxmert":
            both = self.model(sentence, seen, batch.boxes * float(self.sees_boxes), visual_attention_mask=mask)
            states = torch.cat([both.language_output, both.vision_output], 1)
        elif self.kind == "visual_bert":
            states = self.model(sentence, visual_embeds=seen, visual_attention_mask=mask).last_hidden_state
        else:
            words = self.model.get_input_embeddings()(sentence)
            order = torch.cat([torch.ones_like(sentence).cumsum(1), 0 * mask], 1)  # entities are a set, not a sequence
            states = self.model(
                inputs_embeds=torch.cat([words, seen * words.detach().std()], 1),
                attention_mask=torch.cat([torch.ones_like(sentence), mask], 1),
                position_ids=order,
            ).last_hidden_state
        length = sentence.shape[1]
        encoded: Tensor = self.out(torch.cat([self.key_means @ states[:, :length], states[:, length:]], 1))
        return encoded


def token_states(model: Any, ids: Tensor, boxes: Tensor, mask: Tensor, picture: Tensor | None) -> Tensor:
    """LayoutLM also sees the words' boxes, and LayoutLMv2 the page's grey picture as well."""
    inputs = {"input_ids": ids, "attention_mask": mask.long()}
    if model.config.model_type in ("layoutlm", "layoutlmv2"):
        inputs["bbox"] = (boxes.clamp(0, 1) * _GRID).long()
    if model.config.model_type == "layoutlmv2" and picture is not None:
        inputs["image"] = picture[:, None].expand(-1, 3, -1, -1).float()
    states: Tensor = model(**inputs).last_hidden_state[:, : ids.shape[1]]
    return states


class Tokens(nn.Module):
    """A token encoder. Without a model it is a frozen one's, and its output comes ready in the batch."""

    def __init__(self, model: Any | None, hidden: int, width: int) -> None:
        super().__init__()
        self.model, self.out = model, _resize(hidden, width)

    def forward(self, batch: Batch) -> Tensor:
        assert batch.context is not None
        states = batch.context.float()
        if self.model is not None:
            states = token_states(self.model, batch.tokens[..., 1], batch.token_boxes, batch.token_mask, states)
        encoded: Tensor = self.out(states)
        return encoded


class NoTokens(nn.Module):
    """The baselines have no token level."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, batch: Batch) -> Tensor:
        return batch.token_boxes.new_zeros((*batch.tokens.shape[:2], self.width))
