"""How likely a reading is to be right, and why it is held if that is not likely enough."""

import json
import math
from functools import cache

from formnlu_core.models.inference import weights_file
from formnlu_core.reading.values.readings import Reading

PUBLISH_AT = 0.9
_COARSE = 7.5  # pixels to a line, below which one digit can look just like another
CALIBRATION_FILE = "calibration.json"


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def signs(reading: Reading) -> list[float]:
    """What calibration has to go on: the best candidate's share of the weight, its support, and what was read."""
    best = reading.best
    assert best is not None
    share = best.weight / (sum(candidate.weight for candidate in reading.candidates) + reading.unexplained + 1e-12)
    is_words = reading.grammar.is_words
    odds, coarseness = _log_odds(share), min(max(_COARSE - reading.line_pixels, 0), 3) / 3
    return [1, odds, _log_odds(best.support), reading.by_hand, is_words, reading.by_hand * odds, coarseness * odds]


@cache
def _coefficients() -> list[float]:
    coefficients: list[float] = json.loads(weights_file(CALIBRATION_FILE).read_text())
    return coefficients


def confidence(reading: Reading) -> float:
    if not reading.pieces:
        return reading.found
    if not reading.candidates:
        return 0.0
    terms = signs(reading)
    log_odds = sum(a * b for a, b in zip(_coefficients(), terms, strict=True)) if reading.scanned else terms[1]
    probability = 1 / (1 + math.exp(-log_odds))
    if reading.scanned and reading.best:
        # One wrong ID in ten passes its check, so evidence alone never makes a reading sure.
        probability = min(probability, 0.6 + 0.75 * reading.best.support)
    return reading.found * probability


def reason_to_hold(reading: Reading) -> str | None:
    if reading.doubt or confidence(reading) >= PUBLISH_AT:
        return reading.doubt
    if not reading.pieces:
        return "the box may not be blank"
    if not reading.candidates:
        return f"the text is no {reading.grammar.noun}"
    if reading.found**2 < confidence(reading):
        return "the value may stand in another box"
    rivals = sorted(reading.candidates, key=lambda candidate: -candidate.weight)
    if len(rivals) > 1 and rivals[1].weight > 0.02 * rivals[0].weight and rivals[1].value is not None:
        value = rivals[1].value
        return f"it could also be {f'{value:.15g}' if isinstance(value, float) else value}"
    return f"the {'handwriting' if reading.by_hand else 'print'} is unclear"
