"""From what a user types to one company or holder."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from formnlu_core.errors import UsageError
from formnlu_core.register.database import Database
from formnlu_core.register.naming import Role, name_key, stem, words_of

MOST_LISTED = 10
_NUMBER = re.compile(r"(?:(?:acn|abn|arsn|arbn)\W*)?((?:\d[ -]?){9}|(?:\d[ -]?){11})", re.I)
_TICKER = re.compile(r"(?:x?asx ?[:-] ?|au:)?([a-z0-9]{3,6})(?:[.:-](?:ax|asx|au)| a[ut](?: equity)?)?", re.I)


class Entity(NamedTuple):
    key: str
    name: str

    @property
    def title(self) -> str:
        return f"{self.name} (ACN {self.key})" if self.key.isdigit() else self.name


def find_entity(database: Database, role: Role, text: str) -> Entity:
    found = matching(database, role, text := text.strip())
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"{text!r} could be any of these. Give its whole name, or the key:{_listing(found)}")
    near = _near(database, role, stem(name_key(text)))
    raise UsageError(f"The register has no {role} {text!r}." + (f" The nearest are:{_listing(near)}" if near else ""))


def find_holder_of(database: Database, company: Entity, text: str) -> Entity:
    """Words that fit several holders will do, if just one of those has held the company."""
    found = matching(database, Role.HOLDER, text.strip())
    if len(found) > 1:
        own = database.query("SELECT DISTINCT holder_key FROM positions WHERE company_key = $key", key=company.key)
        keys = {key for (key,) in own.fetchall()}
        found = [holder for holder in found if holder.key in keys]
    return found[0] if len(found) == 1 else find_entity(database, Role.HOLDER, text)


def acn_in(text: str) -> str:
    """The ACN, if the text is one or an ABN."""
    number = _NUMBER.fullmatch(text)
    return re.sub(r"\D", "", number[1])[-9:] if number else ""


def ticker_in(text: str) -> str:
    """The code, if the text is one as brokers and data vendors write it: `ASX:WTB`, `WTB.AX`, `WTB AU Equity`."""
    found = _TICKER.fullmatch(text)
    return found[1].upper() if found else ""


def matching(database: Database, role: Role, text: str) -> list[Entity]:
    """By key, ACN, ABN, ticker, any of its names, or some words of one. The surest kind of match decides."""
    key, typed, acn = name_key(text), words_of(text), acn_in(text)
    rows = database.query(
        """SELECT entity_key, coalesce(entity, entity_key), coalesce(name, ''), acn, list_contains(tickers, $ticker)
        FROM names WHERE role = $role AND (
            entity_key IN ($text, $acn) OR acn = $acn OR list_contains(tickers, $ticker)
            OR $word != '' AND (contains(name_key, $word) OR basis = 'alias'))
        ORDER BY names.notices DESC, entity_key""",
        role=role.value,
        text=text,
        acn=acn,
        word=stem(typed[0]) if typed else "",
        ticker=ticker_in(text),
    ).fetchall()

    def sureness(entity_key: str, entity: str, name: str, its_acn: str | None, has_ticker: bool | None) -> int | None:
        words = [words_of(name), words_of(entity)]
        keys = ["".join(each) for each in words]
        matches = (
            entity_key in (text, acn),
            its_acn == acn or key == keys[1] != "",
            key == keys[0] != "",
            has_ticker,
            stem(key) in map(stem, filter(None, keys)),
            typed and any(each[: len(typed)] == typed for each in words),
            typed and any({*typed} <= {*each} for each in words),
            len(key) > 3 and any("".join(each[start:]).startswith(key) for each in words for start in range(len(each))),
        )
        return next((rank for rank, matched in enumerate(matches) if matched), None)

    ranked = [(rank, Entity(*row[:2])) for row in rows if (rank := sureness(*row)) is not None]
    best = min((rank for rank, _ in ranked), default=None)
    return list(dict.fromkeys(entity for rank, entity in ranked if rank == best))


def _near(database: Database, role: Role, key: str) -> list[Entity]:
    rows = database.query(
        """SELECT entity_key, any_value(entity), max(greatest(
            jaro_winkler_similarity(name_key, $key),
            jaro_winkler_similarity(left(name_key, length($key)), $key) - 0.02,
            0.95 * contains(name_key, $key)::INT)) AS likeness
        FROM names WHERE role = $role AND name_key IS NOT NULL AND $key != ''
        GROUP BY entity_key HAVING likeness > 0.7
        ORDER BY likeness DESC, sum(names.notices) DESC, entity_key LIMIT 5""",
        role=role.value,
        key=key,
    ).fetchall()
    return [Entity(entity_key, name) for entity_key, name, _ in rows]


def _listing(entities: Iterable[Entity]) -> str:
    lines = [f"\n  {''.join(filter(str.isprintable, name))}  ({key})" for key, name in entities]
    more = f"\n  and {len(lines) - MOST_LISTED:,} more" if len(lines) > MOST_LISTED else ""
    return "".join(lines[:MOST_LISTED]) + more
