"""One invented filer's habits."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from formnlu_core.samples.sheet import Type, Typesetter
from formnlu_core.samples.spelling import DATES, NUMERIC_DATES

T = TypeVar("T")


@dataclass(slots=True)
class HouseStyle:
    """A plain style makes none of the odd choices, and gives ASIC's own layout."""

    rng: random.Random
    plain: bool
    wording: Type
    values: Type
    spacing: float  # between blocks, in points
    date_pattern: str
    capitals: bool
    unusual: bool = False  # whether it may make the rare choices, which leave ASIC's layout far behind
    digital: bool = True  # whether it will be a PDF, which can have symbols and form fields

    def odd(self, probability: float) -> bool:
        return not self.plain and self.rng.random() < probability * (0.4 if self.values.by_hand else 1)

    def rare(self, probability: float) -> bool:
        return self.unusual and self.odd(probability)

    def any_of(self, choices: Sequence[T]) -> T:
        """For a form that has no usual wording."""
        return choices[0] if self.plain else self.rng.choice(choices)

    def between(self, usual: float, low: float, high: float) -> float:
        return usual if self.plain else self.rng.uniform(low, high)

    def word(self, wordings: Sequence[str]) -> str:
        return self.rng.choice(wordings) if self.odd(0.35) else wordings[0]

    def cased(self, text: str) -> str:
        return text.upper() if self.capitals else text

    def waver(self, amount: float) -> float:
        """How far a pen strays from where type would sit."""
        return self.rng.gauss(0, amount) if self.values.by_hand and not self.plain else 0

    def value_type(self, size: float | None = None) -> Type:
        if not self.values.by_hand:
            return self.values
        return replace(self.values, size=min(self.values.size * (1 + self.waver(0.1)), size or 99))

    def typesetter(self) -> Typesetter:
        width, height = (612, 792) if self.odd(0.2) else (595, 842)
        return Typesetter(width, height, self.between(50, 22, 80), self.between(40, 20, 85))


def invent_style(rng: random.Random, by_hand: bool = False, plain: bool = False) -> HouseStyle:
    if plain:
        values = Type(size=12, squeeze=1.15, leading=1.1, by_hand=True) if by_hand else Type(size=9)
        return HouseStyle(rng, True, Type(size=8), values, 10, DATES[0], capitals=False)
    family = rng.choice(("Helvetica",) * 7 + ("Times-Roman",) * 3)
    size = rng.uniform(4.6, 6.5) if rng.random() < 0.08 and not by_hand else rng.triangular(6.3, 11, 7.8)
    squeeze = rng.choice((1, 1, 0.82, rng.uniform(0.8, 1.1)))
    wording = Type(family, size, squeeze=squeeze, leading=rng.uniform(1.08, 1.35))
    if by_hand:
        wording = Type(size=rng.uniform(7, 8.6), squeeze=rng.uniform(0.76, 0.95), leading=1.15)
        values = Type(size=rng.uniform(9, 16), squeeze=rng.uniform(0.9, 1.4), leading=1.02, by_hand=True)
    elif rng.random() < 0.5:
        values = replace(wording, bold=rng.random() < 0.25)
    else:
        value_family = rng.choice((family, family, family, "Helvetica", "Times-Roman", "Courier"))
        values = Type(
            value_family, min(size * rng.uniform(0.95, 1.35), 12), rng.random() < 0.3, leading=wording.leading
        )
    pattern = rng.choice(NUMERIC_DATES if by_hand else DATES)
    return HouseStyle(
        rng, False, wording, values, size * rng.uniform(0.4, 2), pattern, rng.random() < 0.2 + by_hand / 3
    )
