"""From what a user types to one company or holder."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from formnlu_core.errors import UsageError
from formnlu_core.register.database import Database
from formnlu_core.register.naming import Role, name_key, stem, words_of

MOST_LISTED = 10
_NUMBER = re.compile(r"(?:(?:acn|abn|arsn|arbn)\W*)?((?:\d[ -]?){9}|(?:\d[ -]?){11})", re.I)


class Entity(NamedTuple):
    key: str
    name: str


def find_entity(database: Database, role: Role, text: str) -> Entity:
    """By key, ACN, ABN, ticker, any of its names, or the first words of one. The surest kind of match decides."""
    text = text.strip()
    key, typed = name_key(text), words_of(text)
    number = _NUMBER.fullmatch(text)
    acn = re.sub(r"\D", "", number[1])[-9:] if number else ""
    rows = database.query(
        """SELECT entity_key, coalesce(entity, entity_key), coalesce(name, ''), acn, list_contains(tickers, $ticker)
        FROM names WHERE role = $role AND (
            entity_key IN ($text, $acn) OR acn = $acn OR list_contains(tickers, $ticker)
            OR $stem != '' AND (starts_with(name_key, $stem) OR basis = 'alias'))
        ORDER BY notices DESC, entity_key""",
        role=role.value,
        text=text,
        acn=acn,
        stem=stem(key),
        ticker=text.upper().removeprefix("ASX:").removesuffix(".AX").strip(),
    ).fetchall()

    def sureness(entity_key: str, entity: str, name: str, its_acn: str | None, has_ticker: bool | None) -> int | None:
        keys = (name_key(name), name_key(entity))
        matches = (
            entity_key in (text, acn),
            its_acn == acn or key == keys[1] != "",
            key == keys[0] != "",
            has_ticker,
            stem(key) in map(stem, filter(None, keys)),
            typed and typed in (words_of(name)[: len(typed)], words_of(entity)[: len(typed)]),
        )
        return next((rank for rank, matched in enumerate(matches) if matched), None)

    ranked = [(rank, Entity(*row[:2])) for row in rows if (rank := sureness(*row)) is not None]
    best = min((rank for rank, _ in ranked), default=None)
    found = list(dict.fromkeys(entity for rank, entity in ranked if rank == best))
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"{text!r} could be any of these. Give its whole name, or the key:{_listing(found)}")
    near = _near(database, role, stem(key))
    raise UsageError(f"The register has no {role} {text!r}." + (f" The nearest are:{_listing(near)}" if near else ""))


def _near(database: Database, role: Role, key: str) -> list[Entity]:
    rows = database.query(
        """SELECT entity_key, any_value(entity), max(greatest(
            jaro_winkler_similarity(name_key, $key),
            jaro_winkler_similarity(left(name_key, length($key)), $key) - 0.02,
            0.95 * contains(name_key, $key)::INT)) AS likeness
        FROM names WHERE role = $role AND name_key IS NOT NULL AND $key != ''
        GROUP BY entity_key HAVING likeness > 0.7 ORDER BY likeness DESC, sum(notices) DESC, entity_key LIMIT 5""",
        role=role.value,
        key=key,
    ).fetchall()
    return [Entity(entity_key, name) for entity_key, name, _ in rows]


def _listing(entities: Iterable[Entity]) -> str:
    lines = [f"\n  {''.join(filter(str.isprintable, name))}  ({key})" for key, name in entities]
    more = f"\n  and {len(lines) - MOST_LISTED:,} more" if len(lines) > MOST_LISTED else ""
    return "".join(lines[:MOST_LISTED]) + more
