"""How likely a reading is to be right, and why it is held if that is not likely enough."""

import json
import math
from functools import cache

from formnlu_core.errors import UsageError
from formnlu_core.models.inference import weights_file
from formnlu_core.normalise.ids import is_valid
from formnlu_core.reading.ocr.lexicon import lexicon_of
from formnlu_core.reading.values.readings import Candidate, Reading

PUBLISH_AT = 0.9
_LEAST_SUPPORT, _LEAST_SUPPORT_OF_WORDS = 0.05, 0.01  # by the pixels alone, which spread it thinner over many letters
_TINY_PRINT = 7.5  # pixels to a line, below which one digit can look just like another
_CLOSE, _GUESSED = 0.2, 0.8  # a rival's share of the best reading's support, and the most that it leaves
_CLOSE_IF_KNOWN = 0.02  # likewise of its weight, for a rival that has known words instead
_UNRIVALLED = 0.95  # the share that a figure needs in finer print, where a fax makes clean digits of the wrong kind
_LONGEST_STRAY = 2  # characters
CALIBRATION_FILE = "calibration.json"


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def is_well_formed(reading: Reading) -> bool:
    """Whether a scan's best reading is an ID that passes its check, or words that are all known."""
    value, grammar = reading.value, reading.grammar
    if not isinstance(value, str):
        return False
    return lexicon_of(grammar.noun).knows(value) if grammar.is_words else is_valid(value)


def _unrivalled(reading: Reading) -> float:
    weights = [candidate.weight for candidate in reading.candidates]
    return max(weights) / (sum(weights) + 1e-300)


def _is_guessed(reading: Reading) -> bool:
    """Whether the pixels leave a strange word open. What is likely, and a repeat that is misread alike, say little."""
    best, lexicon = reading.best, lexicon_of(reading.grammar.noun)
    assert best is not None
    words = set(str(best.value).lower().split())

    def contests(rival: Candidate) -> bool:
        own = set(str(rival.value).lower().split())
        is_known = rival.weight > _CLOSE_IF_KNOWN * best.weight and not any(map(lexicon.is_strange, own - words))
        return (is_known or rival.support > _CLOSE * best.support) and any(map(lexicon.is_strange, words - own))

    return any(map(contests, reading.candidates))


def features(reading: Reading) -> dict[str, float]:
    """What calibration has to go on."""
    assert reading.best is not None
    odds, noun, well_formed = _log_odds(reading.share), reading.grammar.noun, is_well_formed(reading)
    coarseness = min(max(_TINY_PRINT - reading.line_pixels, 0), 3) / 3
    return {
        "intercept": 1,
        "odds": odds,
        "support": _log_odds(reading.best.support),
        "by_hand": reading.by_hand,
        "odds_by_hand": reading.by_hand * odds,
        "odds_if_coarse": coarseness * odds,
        "page_doubt": min(10 * reading.page_doubt, 3),
        "name": noun == "name",
        "class": noun == "class",
        "known_words": well_formed and reading.grammar.is_words,
        "valid_id": well_formed and not reading.grammar.is_words,
    }


@cache
def coefficients() -> dict[str, float]:
    fitted = json.loads((file := weights_file(CALIBRATION_FILE)).read_text())
    if not isinstance(fitted, dict):
        raise UsageError(f"{file} is from an earlier release: delete it, and run `formnlu train --step calibration`")
    return fitted


def confidence(reading: Reading) -> float:
    if not reading.pieces:
        return reading.found
    if not reading.candidates:
        return 0.0
    if not (reading.scanned and reading.best):
        return reading.found / (1 + math.exp(-_log_odds(reading.share)))
    log_odds = sum(coefficients()[name] * feature for name, feature in features(reading).items())
    # One wrong ID in ten passes its check, so evidence alone never makes a reading sure.
    least = _LEAST_SUPPORT_OF_WORDS if reading.grammar.is_words else _LEAST_SUPPORT
    probability = min(1 / (1 + math.exp(-log_odds)), PUBLISH_AT * (2 + reading.best.support / least) / 3)
    if not (reading.by_hand or reading.grammar.is_words):
        # Calibration sees few printed digits with two readings, and those that are misread are misread alike.
        share = _unrivalled(reading)
        probability = min(probability, share if reading.is_coarse or share >= _UNRIVALLED else share * PUBLISH_AT)
    elif not reading.by_hand and _is_guessed(reading):
        probability = min(probability, _GUESSED)
    return reading.found * probability


def _doubt_of_words(words: str, noun: str) -> str | None:
    """Both recognisers can be sure of a speck, or of a letter whose tail a rule has taken."""
    if len(words) <= _LONGEST_STRAY:
        return "so few letters may be stray marks"
    mended = lexicon_of(noun).mended(words)
    return f"it could also be {mended}" if mended else None


def reason_to_hold(reading: Reading) -> str | None:
    is_seen = reading.scanned and reading.grammar.is_words and isinstance(reading.value, str)
    if is_seen and (doubt := _doubt_of_words(str(reading.value), reading.grammar.noun)):
        return reading.doubt or doubt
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
