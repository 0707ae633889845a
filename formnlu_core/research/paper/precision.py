"""Runs large networks at the precision that they were trained in, where the hardware has it."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def quick_inference(device: str) -> Iterator[None]:
    native = torch.cuda.is_bf16_supported() if device == "cuda" else torch.ops.mkldnn._is_mkldnn_bf16_supported()
    with torch.no_grad(), torch.autocast(device, torch.bfloat16, enabled=native):
        yield
