"""Pairs of entities that may be one. They are for a person to judge: nothing here merges them."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from formnlu_core.register.database import Database
from formnlu_core.register.naming import stem

ALIKE = 88  # of 100
NEIGHBOURS = 4  # names are compared only with these in the alphabet, so that the work grows with their number
SHORTEST_START = 6  # letters


class Suggestion(NamedTuple):
    """The first four make a row of the aliases CSV."""

    role: str
    name: str
    acn: str | None
    entity: str
    why: str


class _Name(NamedTuple):
    notices: int  # of its entity, which makes the better known of two the greater
    entity_key: str
    entity: str
    name: str
    stem: str
    acn: str | None


def suggest_aliases(database: Database) -> list[Suggestion]:
    """Names that the aliases speak for have been judged already, and are left out."""
    found: dict[tuple[str, str, str], Suggestion] = {}
    for role in ("company", "holder"):
        rows = database.query(
            """SELECT sum(names.notices) OVER (PARTITION BY entity_key), entity_key, entity, name, name_key, acn
            FROM names WHERE role = $role AND name IS NOT NULL AND basis != 'alias'""",
            role=role,
        ).fetchall()
        names = [_Name(notices, key, entity, name, stem(same), acn) for notices, key, entity, name, same, acn in rows]
        for one, other, why in (*_sharing_an_acn(names), *_alike(names)):
            lesser, greater = sorted((one, other), key=lambda name: name[:2])
            if lesser.entity_key != greater.entity_key and lesser.entity != greater.entity:
                suggestion = Suggestion(role, lesser.name, None, greater.entity, why)
                found.setdefault((role, lesser.name.casefold(), greater.entity_key), suggestion)
    return sorted(found.values(), key=lambda suggestion: (suggestion.role, suggestion.entity, suggestion.name))


def _sharing_an_acn(names: Iterable[_Name]) -> Iterator[tuple[_Name, _Name, str]]:
    numbered = sorted((name for name in names if name.acn), key=lambda name: (name.acn, -name.notices, name[1:5]))
    for acn, (first, *others) in groupby(numbered, lambda name: name.acn):
        yield from ((first, other, f"both give ACN {acn}") for other in others)


def _alike(names: Iterable[_Name]) -> Iterator[tuple[_Name, _Name, str]]:
    distinct = sorted({(name.stem, name.entity_key): name for name in sorted(names, key=lambda n: n[:5])}.values())
    for backwards in (False, True):  # a slip near the start of a name shows in the order of the ends
        ordered = sorted(distinct, key=lambda name: name.stem[::-1] if backwards else name.stem)
        for place, one in enumerate(ordered):
            for other in ordered[place + 1 : place + 1 + NEIGHBOURS]:
                if one.entity_key.isdigit() and other.entity_key.isdigit():
                    continue  # each has an ACN of its own
                if ratio(one.stem, other.stem) >= ALIKE:
                    yield one, other, "the names are alike"
                elif len(one.stem) >= SHORTEST_START and other.stem.startswith(one.stem):
                    yield one, other, "one name starts the other"
