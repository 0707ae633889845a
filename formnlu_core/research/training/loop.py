"""The one training loop."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

logger = logging.getLogger(__name__)

_REPORT_EVERY = 200
_WARM_UP = 100


@dataclass(frozen=True, slots=True)
class Schedule:
    """The rate warms up, holds, and falls to nothing over the last steps."""

    steps: int
    rate: float = 2e-3
    cooling: float = 0.4  # the share of the steps
    seed: int = 0

    def rate_at(self, step: int) -> float:
        return self.rate * min((step + 1) / _WARM_UP, 1, (self.steps - step) / (self.steps * self.cooling))


class _Matrices:
    """Muon over hidden weights, which reaches AdamW's loss in about half the steps. It takes only 2-d tensors."""

    def __init__(self, weights: Iterable[Tensor]) -> None:
        self.weights = list(weights)
        self.views = [self._flat(weight.data) for weight in self.weights]
        self.optimiser = torch.optim.Muon(self.views, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")

    @staticmethod
    def _flat(weight: Tensor) -> Tensor:
        return (weight.permute(0, 2, 3, 1) if weight.ndim == 4 else weight).flatten(1)

    def share_gradients(self) -> None:
        for weight, view in zip(self.weights, self.views, strict=True):
            view.grad = None if weight.grad is None else self._flat(weight.grad)


def has_bfloat16(device: torch.device) -> bool:
    """Where the processor has no instructions for it, bfloat16 is emulated at many times the cost of float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


def _optimisers(model: nn.Module, with_muon: bool) -> tuple[_Matrices | None, list[torch.optim.Optimizer]]:
    hidden = [m.weight for m in model.modules() if isinstance(m, nn.Conv2d | nn.Linear) and m.weight.requires_grad]
    wide = [weight for weight in hidden if with_muon and min(weight.shape[0], weight[0].numel()) >= 32]
    rest = [p for p in model.parameters() if p.requires_grad and all(p is not weight for weight in wide)]
    adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    matrices = _Matrices(wide) if wide else None
    return matrices, [matrices.optimiser, adam] if matrices else [adam]


def fit(
    model: nn.Module,
    loss_of: Callable[[np.random.Generator, int], Tensor],
    schedule: Schedule,
    checkpoint: Path,
    own_optimiser: torch.optim.Optimizer | None = None,
) -> None:
    """Trains the model, going on from the checkpoint if there is one.

    `loss_of` draws a batch with the generator that it is given, which depends on the seed and the step alone.
    `own_optimiser` takes the place of Muon and AdamW.
    """
    device = next(model.parameters()).device
    for module in model.modules():
        if isinstance(module, nn.Conv2d):
            module.weight.data = module.weight.data.contiguous(memory_format=torch.channels_last)
    halved = has_bfloat16(device)  # which torch's Muon always computes in
    matrices, optimisers = (None, [own_optimiser]) if own_optimiser else _optimisers(model, halved)

    first_step = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        model.load_state_dict(saved["model"])
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        first_step = saved["step"]

    model.train()
    losses, started = [], time.process_time()
    for step in range(first_step, schedule.steps):
        with torch.autocast(device.type, torch.bfloat16, enabled=halved):
            loss = loss_of(np.random.default_rng((schedule.seed, step)), step)
        model.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        if matrices:
            matrices.share_gradients()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = schedule.rate_at(step)
            optimiser.step()
        losses.append(loss.item())
        if (step + 1) % _REPORT_EVERY == 0 or step + 1 == schedule.steps:
            spent = time.process_time() - started
            logger.info("%s: step %d, loss %.4f, %.0f s", checkpoint.stem, step + 1, np.mean(losses), spent)
            losses.clear()
            states = [optimiser.state_dict() for optimiser in optimisers]
            staged = checkpoint.with_suffix(".partial")
            torch.save({"model": model.state_dict(), "optimisers": states, "step": step + 1}, staged)
            staged.replace(checkpoint)
    model.eval()
