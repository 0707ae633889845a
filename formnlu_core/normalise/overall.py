"""Which voting row gives the holder's overall position."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from formnlu_core.normalise.classes import voting_rank


class Votes(NamedTuple):
    security_class: str | None
    previous: float | None
    present: float | None
    is_called_total: bool
    table: int = 1


class Overall(NamedTuple):
    place: int
    holdings: list[int]  # the places of the rows of `holdings`: all but a total under its parts
    doubt: str | None = None


def _ends_in_sum(rows: Sequence[Votes]) -> bool:
    """Of two or more parts. Where one of them has been sold since, the previous votes show that it was one."""
    *parts, last = rows
    previous, present = [row.previous for row in parts if row.previous], [row.present for row in parts if row.present]
    return last.present == sum(present) and (len(present) > 1 or (len(previous) > 1 and last.previous == sum(previous)))


def find_overall(rows: Sequence[Votes]) -> Overall:
    """The last total or, where there is none, the main voting class."""
    totals = [place for place, row in enumerate(rows) if row.is_called_total]
    if _ends_in_sum(rows):
        totals.append(len(rows) - 1)
    if totals:
        sizes = Counter(row.table for row in rows)
        holdings = [place for place, row in enumerate(rows) if place not in totals or sizes[row.table] == 1]
        return Overall(totals[-1], holdings or totals[-1:])
    ranks = [voting_rank(row.security_class or "") for row in rows]
    leading = [place for place, rank in enumerate(ranks) if rank == min(ranks)]
    main = next((place for place in leading if rows[place].present), leading[0])
    has_rival = any(
        (row.present and row.present != rows[main].present) or (row.previous and row.previous != rows[main].previous)
        for row in (rows[place] for place in leading)
    )
    doubt = "several rows give votes, and none is their total" if has_rival else None
    return Overall(main, list(range(len(rows))), doubt)
