"""Trains the name tagger on invented name boxes."""

import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from formnlu_core.models.name_tagger import NameTagger
from formnlu_core.models.name_tokens import NETWORK_FILE, TOKEN, UNKNOWN_WORD, WORDS_FILE, Encoder, Part, word_of
from formnlu_core.research.training.export import halve
from formnlu_core.research.training.loop import Schedule, fit
from formnlu_core.samples.name_boxes import InventedBox, invent_box

_BOXES, _STEPS, _BATCH = 500_000, 36_000, 64
_LONGEST = 70  # tokens
_KNOWN_WORDS = 1_250
_FORGOTTEN = 0.04  # the share of words that are shown as unknown, so that context must do


def _commonest_words(boxes: Sequence[InventedBox]) -> list[str]:
    counts = Counter(word_of(token) for box in boxes for token in TOKEN.findall(box.text))
    words = (word for word, _ in counts.most_common() if not word.isdigit() or len(word) == 1)
    return sorted(list(words)[:_KNOWN_WORDS])


def _example(box: InventedBox, encode: Encoder, is_company: bool) -> NDArray[np.int16]:
    """A row for each token: its features, its part, and whether it is in the first name."""
    tokens = list(TOKEN.finditer(box.text))
    starts, labels = np.array([-1, *(token.start() for token in tokens)]), np.zeros((len(tokens) + 1, 2))
    for start, end, part in box.parts:
        within = np.flatnonzero((starts >= start) & (starts < end))
        labels[within, 0] = part
        if part is Part.NAME:
            labels[within[:1], 0], labels[within, 1] = Part.NAME_START, not labels[:, 1].any()
    labels[0, 1] = not labels[:, 1].any()
    return np.hstack([encode(tokens, is_company), labels]).astype(np.int16)


def _export(tagger: NameTagger, file: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            tagger.half().float(),
            (torch.zeros(1, 4, 5, dtype=torch.int64),),
            file,
            input_names=["features"],
            output_names=["logits"],
            dynamic_axes={"features": {1: "tokens"}, "logits": {1: "tokens"}},
            dynamo=False,
        )
    halve(file)


def train_name_tagger(out: Path, seed: int = 0, effort: float = 1.0) -> None:
    """Writes the network and its words to the folder. `effort` scales the numbers of boxes and steps."""
    rng, companies = random.Random(seed), [number % 3 == 0 for number in range(ceil(_BOXES * effort))]
    boxes = [invent_box(rng, is_company, untidy=True) for is_company in companies]
    words = _commonest_words(boxes[:60_000])
    encode, by_length = Encoder(words), defaultdict(list)
    for box, is_company in zip(boxes, companies, strict=True):
        if len(example := _example(box, encode, is_company)) <= _LONGEST:
            by_length[len(example)].append(example)
    groups = [np.stack(group) for group in by_length.values()]  # a batch of one length needs no padding
    shares = np.array([len(group) for group in groups]) / sum(map(len, groups))
    torch.manual_seed(seed)
    tagger = NameTagger(encode.size)

    def loss_on(group: NDArray[np.int16], draws: np.random.Generator) -> Tensor:
        batch = group[draws.integers(len(group), size=_BATCH // 2)].astype(np.int64)
        batch[:, 1:, 0][draws.random(batch[:, 1:, 0].shape) < _FORGOTTEN] = UNKNOWN_WORD
        rows = torch.from_numpy(batch)
        logits, first = tagger(rows[..., :-2]), rows[..., -1]
        start = first.argmax(dim=1)
        parts = cross_entropy(logits[..., :-2].transpose(1, 2), rows[..., -2], reduction="sum") / first.numel() ** 0.5
        ends = cross_entropy(logits[..., -2], start) + cross_entropy(logits[..., -1], start + first.sum(dim=1) - 1)
        loss: Tensor = ends + 0.1 * parts
        return loss

    def loss_of(draws: np.random.Generator, _: int) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return torch.stack([loss_on(groups[n], draws) for n in draws.choice(len(groups), 2, p=shares)]).mean()

    (out / "checkpoints").mkdir(parents=True, exist_ok=True)
    schedule = Schedule(ceil(_STEPS * effort), rate=6e-3, cooling=0.7, seed=seed)
    optimiser = torch.optim.AdamW(tagger.parameters(), weight_decay=0.03, fused=True)
    fit(tagger, loss_of, schedule, out / "checkpoints" / "name_tagger.pt", optimiser)
    _export(tagger, out / NETWORK_FILE)
    (out / WORDS_FILE).write_text("\n".join(words) + "\n", "utf-8")
