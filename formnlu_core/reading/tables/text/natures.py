"""What the nature of a change or of an interest amounts to."""

import math
from functools import lru_cache
from typing import NamedTuple

from formnlu_core.domain.rows import InterestKind, TradeKind
from formnlu_core.reading.tables.text.classifier import classifier

_LIKELY = 0.6
_FLOOR = 0.005  # no wording is surer than this


class Nature(NamedTuple):
    kind: TradeKind
    lean: float  # the log odds that it is an increase

    @property
    def sign(self) -> int | None:
        return None if abs(self.lean) < 1.8 else 1 if self.lean > 0 else -1


@lru_cache(maxsize=1_000)
def read_nature(text: str) -> Nature:
    kinds, ways = dict.fromkeys(TradeKind, 0.0), {"+": _FLOOR, "-": _FLOOR, "": 0.0}
    for name, probability in classifier("changes").probabilities(text).items():
        kind = name.rstrip("+-")
        kinds[TradeKind(kind)] += probability
        ways[name[len(kind) :]] += probability
    best = max(kinds, key=kinds.__getitem__)
    lean = math.log((ways["+"] + ways[""] / 2) / (ways["-"] + ways[""] / 2))
    nature = Nature(best, lean)
    likely = kinds[best] > _LIKELY and (nature.sign or best not in (TradeKind.BUY, TradeKind.SELL))
    return nature if likely else Nature(TradeKind.OTHER, lean)


def is_nature(text: str) -> bool:
    """Whether the text says what happened."""
    nature = read_nature(text)
    return nature.kind is not TradeKind.OTHER or nature.sign is not None


@lru_cache(maxsize=1_000)
def read_interest_kind(text: str) -> InterestKind | None:
    name, probability = max(classifier("interests").probabilities(text).items(), key=lambda item: item[1])
    return InterestKind(name) if probability > _LIKELY and name != "none" else None
