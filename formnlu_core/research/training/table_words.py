"""Trains the table reader's classifiers of headers and natures, on generated text alone."""

import random
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from formnlu_core.models.probabilities import softmax
from formnlu_core.reading.tables.text.classifier import WEIGHT_UNIT, WEIGHTS_FILE, features, words_in
from formnlu_core.samples.table_texts import examples, templates

_EXAMPLES = {"changes": 320_000, "interests": 12_000, "headers": 160_000}
_MOST_FEATURES = {"changes": 6000, "interests": 2500, "headers": 4500}
_EPOCHS, _BATCH, _RATE = 3, 64, 0.25
_DROPOUT = 0.25  # of the features, so that no class rests on a few


def train_table_words(out: Path, effort: float = 1.0, seed: int = 0) -> Path:
    """Writes the weights into the folder. It takes about a minute, and needs no torch."""
    arrays: dict[str, Any] = {}
    for name, classes in templates().items():
        made = examples(classes, max(round(_EXAMPLES[name] * effort), _BATCH), random.Random(seed))
        texts, labels = zip(
            *((features(words_in(text)), list(classes).index(label)) for text, label in made), strict=True
        )
        common = Counter(feature for text in texts for feature in text).most_common(_MOST_FEATURES[name])
        rows = {feature: row for row, (feature, _) in enumerate(common)}
        known = [np.array([rows[feature] for feature in text if feature in rows]) for text in texts]
        weights = _fit(known, np.array(labels), (len(rows), len(classes)), np.random.default_rng(seed))
        arrays[f"{name}.weights"] = (weights / WEIGHT_UNIT).round().clip(-127, 127).astype(np.int8)
        for part, lines in (("classes", classes), ("features", rows)):
            arrays[f"{name}.{part}"] = np.frombuffer("\n".join(lines).encode(), np.uint8)
    np.savez_compressed(out / WEIGHTS_FILE, **arrays)
    return out / WEIGHTS_FILE


def _fit(texts: list[np.ndarray], labels: np.ndarray, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Softmax regression, by Adagrad."""
    weights, squares = np.zeros(shape, np.float32), np.full(shape, 0.1, np.float32)
    order = np.concatenate([rng.permutation(len(texts)) for _ in range(_EPOCHS)])
    for batch in np.array_split(order, len(order) // _BATCH):
        rows, columns = np.unique(np.concatenate([texts[text] for text in batch]), return_inverse=True)
        present = np.zeros((len(batch), len(rows)), np.float32)
        owners = np.repeat(np.arange(len(batch)), [len(texts[text]) for text in batch])
        present[owners, columns] = (rng.random(len(columns)) > _DROPOUT) / (1 - _DROPOUT)
        errors = softmax(present @ weights[rows])
        errors[np.arange(len(batch)), labels[batch]] -= 1
        gradient = present.T @ errors
        squares[rows] += gradient**2
        weights[rows] -= _RATE * gradient / np.sqrt(squares[rows])
    return weights
