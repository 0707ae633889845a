"""The close reader: a larger recogniser for handwriting and for doubtful print.

Its layers have the shapes of PP-OCRv6's small recogniser, whose weights it starts from. It takes one channel, 32 pixels
high, keeps a step for every fourth pixel, and knows only our alphabet.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from formnlu_core.models.alphabet import ALPHABET
from formnlu_core.models.layers import Residual

_WIDTH, _HEADS = 120, 8
_PAD = nn.ZeroPad2d((0, 1, 0, 1))


class _Stem(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, 48, 3, 2, 1)
        self.detail = nn.Sequential(_PAD, nn.Conv2d(48, 24, 2), nn.ReLU(), _PAD, nn.Conv2d(24, 48, 2), nn.ReLU())
        self.merge = nn.Sequential(nn.Conv2d(96, 48, 3, 2, 1), nn.ReLU(), nn.Conv2d(48, 96, 1), nn.ReLU())

    def forward(self, ink: Tensor) -> Tensor:
        edges = self.first(1 - 2 * ink).relu()
        merged: Tensor = self.merge(torch.cat([functional.max_pool2d(_PAD(edges), 2, 1), self.detail(edges)], 1))
        return merged


class _Gate(nn.Module):
    """Squeeze and excitation."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.shares = nn.Sequential(
            nn.Conv2d(channels, channels // 4, 1), nn.ReLU(), nn.Conv2d(channels // 4, channels, 1), nn.Hardsigmoid()
        )

    def forward(self, features: Tensor, mask: Tensor | None) -> Tensor:
        if mask is None:
            mean = features.mean((2, 3), keepdim=True)
        else:
            mean = (features.mean(2, keepdim=True) * (mask / mask.sum(3, keepdim=True, dtype=torch.float32))).sum(
                3, keepdim=True
            )
        shares: Tensor = self.shares(mean.to(features.dtype))
        return features * shares


def _block(channels: int, *, gated: bool = False, shrinks: bool = False) -> nn.Module:
    """One that shrinks halves the height and doubles the channels."""
    nearby = nn.Conv2d(channels, channels, 3, (1 + shrinks, 1), 1, groups=channels)
    mixing = nn.Conv2d(channels, 2 * channels, 1), nn.GELU(), nn.Conv2d(2 * channels, channels * (1 + shrinks), 1)
    if shrinks:
        return nn.Sequential(nearby, *mixing)
    return nn.Sequential(nearby, _Gate(channels) if gated else nn.Identity(), Residual(*mixing))


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.split, self.join = nn.Linear(_WIDTH, 3 * _WIDTH), nn.Linear(_WIDTH, _WIDTH)

    def forward(self, steps: Tensor, mask: Tensor | None) -> Tensor:
        heads = self.split(steps).reshape(steps.shape[0], -1, 3, _HEADS, _WIDTH // _HEADS).permute(2, 0, 3, 1, 4)
        logits = heads[0] @ heads[1].transpose(2, 3) * (_WIDTH // _HEADS) ** -0.5
        attended = (logits if mask is None else logits.masked_fill(~mask, -1e4)).softmax(3) @ heads[2]
        joined: Tensor = self.join(attended.transpose(1, 2).flatten(2))
        return joined


def _context() -> nn.Module:
    return nn.Sequential(
        Residual(nn.LayerNorm(_WIDTH), _Attention()),
        Residual(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.SiLU(), nn.Linear(2 * _WIDTH, _WIDTH)),
    )


def _masked(module: nn.Module, features: Tensor, mask: Tensor | None) -> Tensor:
    """Runs the layers so that no step of a line depends on the padding after it."""
    if isinstance(module, nn.Sequential):
        for layer in module:
            features = _masked(layer, features, mask)
        return features
    if isinstance(module, Residual):
        return features + _masked(module.branch, features, mask)
    if mask is not None and isinstance(module, nn.Conv2d) and module.groups > 1:
        features = features * mask
    result: Tensor = module(features, mask) if isinstance(module, _Gate | _Attention) else module(features)
    return result


class CloseReader(nn.Module):
    """Takes and gives what the `Recogniser` does."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            _Stem(),
            *(_block(96, gated=place == 0) for place in range(3)),
            _block(96, shrinks=True),
            *(_block(192, gated=place % 2 == 0) for place in range(6)),
            _block(192, shrinks=True),
            *(_block(384, gated=place == 0) for place in range(2)),
        )
        self.direct = nn.Sequential(nn.Conv2d(384, _WIDTH, 1), nn.SiLU())
        self.nearby = nn.Sequential(
            nn.Conv2d(384, _WIDTH, 1),
            nn.SiLU(),
            Residual(nn.Conv2d(_WIDTH, _WIDTH, (1, 7), padding=(0, 3), groups=_WIDTH), nn.SiLU()),
        )
        self.context = nn.Sequential(_context(), _context(), nn.LayerNorm(_WIDTH))
        self.characters = nn.Linear(_WIDTH, len(ALPHABET))

    def forward(self, ink: Tensor, mask: Tensor | None = None) -> Tensor:
        """In a padded batch, `mask` says which steps each line has."""
        mask = None if mask is None else mask[:, None, None]
        columns = _masked(self.features, ink, mask).mean(2, keepdim=True)
        direct, nearby = (
            _masked(path, columns, mask).squeeze(2).transpose(1, 2) for path in (self.direct, self.nearby)
        )
        logits: Tensor = self.characters(direct + _masked(self.context, nearby, mask))
        return logits
