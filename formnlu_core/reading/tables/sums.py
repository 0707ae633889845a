"""Knows the rows that add up others: totals and balances."""

import re
from functools import lru_cache

_SUMMARY = re.compile(
    r"\W*(?:(?:sub\W?|grand |net )?totals?\b(?! return| produce)|balance\b(?! fund| sheet)"
    r"|net (?:change|movement|position)"
    r"|(?:opening|closing|previous|current|present|initial|final|start\w*|end\w*) (?:balance|position|holding|total)"
    r"|(?:holding|position|shares held|interest) (?:as )?(?:at|on|per)\b|(?:brought|carried) forward|[bc]/f\b)"
    r"|.{3,80} (?:sub\W?)?total\W*$",
    re.I | re.S,
)


@lru_cache(maxsize=4_000)
def _labels_sum(text: str) -> bool:
    return not text[1:2].isdigit() and _SUMMARY.match(text) is not None and "$" not in text


def is_summary(cells: list[str]) -> bool:
    return any(map(_labels_sum, cells))


class Sums:
    """Running sums of a table's counts, as written and as signed, to know a total that has no label."""

    def __init__(self) -> None:
        self._written = self._signed = 0.0
        self._rows = 0
        self._earlier = 0.0, 0.0  # at the last subtotal

    def add(self, count: float, direction: int | None = None) -> None:
        self._written += count
        self._signed += direction * abs(count) if direction else count
        self._rows += 1

    def restart(self) -> None:
        self._earlier = self._written, self._signed

    def is_total(self, count: float, alone: bool = False) -> bool:
        """`alone` allows the total of a single row."""
        totals = self._written, self._signed, self._written - self._earlier[0], self._signed - self._earlier[1]
        return self._rows > (not alone) and any(abs(abs(count) - abs(total)) < 1 for total in totals)
