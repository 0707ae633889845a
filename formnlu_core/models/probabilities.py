"""From a network's scores to probabilities."""

import numpy as np

from formnlu_core.domain.geometry import Floats


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return probabilities


def softmax(logits: Floats) -> Floats:
    """Over the last axis. Numpy reduces short rows slowly, but is quick to find their largest and to multiply them."""
    rows = logits.reshape(-1, logits.shape[-1])
    weights = rows - rows[np.arange(len(rows)), rows.argmax(axis=1), None]
    np.exp(weights, out=weights)
    weights /= weights @ np.ones((rows.shape[1], 1), weights.dtype)
    probabilities: Floats = weights.reshape(logits.shape)
    return probabilities
