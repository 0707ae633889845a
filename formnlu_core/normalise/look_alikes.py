"""Digits that a scan can show for one another."""

_LOOK_ALIKES = {frozenset(pair) for pair in "06 08 09 14 17 23 27 35 38 39 49 56 58 68 79 89".split()}  # noqa: SIM905


def look_alike(one: str, other: str, most: int = 1) -> bool:
    """Whether two numbers differ in at most so many digits, each of which a scan could show for the other."""
    differences = [frozenset(pair) for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    return len(one) == len(other) and 0 < len(differences) <= most and _LOOK_ALIKES.issuperset(differences)
