"""Each event's company and holder, resolved, and each company's tickers."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from formnlu_core.register.aliases import Alias
from formnlu_core.register.claims import FEW, Sighting
from formnlu_core.register.entities import resolve, rule_for
from formnlu_core.register.events import Events, Ints, Reals
from formnlu_core.register.naming import Role, name_key, stem
from formnlu_core.register.schemas import NAMES

NOBODY = -1
MAY_BE = 75  # of 100: likeness at which a held name casts doubt on another's position


@dataclass(slots=True)
class Parties:
    """The entities in one role, numbered in the order of their keys."""

    keys: pa.Array
    names: pa.Array
    groups: pa.Array  # as the aliases give them
    of_event: Ints  # NOBODY where the notice does not say
    name_from_acn: NDArray[np.bool_]  # for each event
    sightings: pa.Table  # with the number of each one's entity


def find_parties(events: Events, days: Ints, role: Role, aliases: list[Alias]) -> Parties:
    of_event, distinct = events.coded(role)
    count = len(distinct)
    first, last = np.full(count, days.max(initial=0)), np.zeros(count, np.int64)
    np.minimum.at(first, of_event, days)
    np.maximum.at(last, of_event, days)
    notices = np.bincount(of_event, minlength=count)
    used = np.flatnonzero(notices)
    texts = pc.split_pattern(distinct.take(used), "\t", max_splits=3)
    written = [pc.list_element(texts, place) for place in range(4)]
    spans = [notices, first, last]
    if role is Role.COMPANY:
        least, most = np.full(count, np.inf), np.full(count, -np.inf)
        totals = np.log(implied_totals(events["present_votes"], events["present_pct"]))
        np.fmin.at(least, of_event, totals)
        np.fmax.at(most, of_event, totals)
        spans += [least, most]
    sightings = list(map(Sighting, *(text.to_pylist() for text in written), *(span[used].tolist() for span in spans)))
    resolve(sightings, role, aliases)

    table = pa.table(
        {name: _or_null(text) for name, text in zip(("name_key", "acn", "style", "name"), written, strict=True)}
        | {
            name: _or_null(pa.array(map(attrgetter(name), sightings), pa.string()))
            for name in ("entity_key", "entity", "basis")
        }
        | {"notices": notices[used], "role": pa.repeat(role.value, len(used))}
    )
    keys = table["entity_key"].drop_null().unique().sort()
    table = table.append_column("number", pc.index_in(table["entity_key"], keys).fill_null(NOBODY))
    row_of_event = (np.cumsum(notices > 0) - 1)[of_event]
    entities = table["number"].to_numpy().astype(np.int64)[row_of_event]
    from_acn = pc.and_(table["name"].is_null(), table["entity"].is_valid()).to_numpy()[row_of_event]
    names = table["entity"].take(pc.index_in(keys, table["entity_key"].combine_chunks())).combine_chunks()
    return Parties(keys, names, _groups(sightings, keys, role, aliases), entities, from_acn, table)


def implied_totals(votes: Reals, pct: Reals) -> Reals:
    totals: Reals = np.where(votes > 0, votes, np.nan) * 100 / np.where(pct > 0, pct, np.nan)
    return totals


def _groups(sightings: list[Sighting], keys: pa.Array, role: Role, aliases: list[Alias]) -> pa.Array:
    """A row of the aliases that covers any of an entity's notices, or gives its name, puts it in the group."""
    rules = {(alias.name_key, alias.acn): alias.group for alias in aliases if alias.role is role and alias.group}
    groups: dict[str, str] = {}
    for seen in sightings if rules else ():
        renamed = rules.get((name_key(seen.entity), "")) if seen.basis == "alias" else None
        if group := rule_for(seen, rules) or renamed:
            groups[seen.entity_key] = min(group, groups.get(seen.entity_key, group))
    return pa.array(groups.values(), pa.string()).take(pc.index_in(keys, pa.array(list(groups), pa.string())))


def suspect_missing(events: Events, role: Role, parties: Parties, others: Parties) -> Ints:
    """`parties.of_event`, with the entity that each notice without a name may well concern.

    Such a notice publishes nothing, but the position that it would have replaced must not pass as current.
    """
    named = np.flatnonzero((parties.of_event != NOBODY) & (others.of_event != NOBODY))
    unnamed = np.flatnonzero((parties.of_event == NOBODY) & (others.of_event != NOBODY))
    if not len(unnamed):
        return parties.of_event
    named = named[np.argsort(others.of_event[named])]
    counterparts = others.of_event[named]
    votes, names = events["present_votes"], parties.names.to_pylist()

    @cache
    def stem_of(entity: int) -> str:
        return stem(name_key(names[entity] or ""))

    @cache
    def dealings(other: int) -> tuple[Ints, list[int], list[str]]:
        rows = named[slice(*np.searchsorted(counterparts, [other, other + 1]))]
        entities = sorted(set(parties.of_event[rows].tolist()))
        return rows, entities, list(map(stem_of, entities))

    suspected = parties.of_event.copy()
    guesses = [stem(name_key(readings[0])) if readings else "" for readings in events.texts(f"{role}_name", unnamed)]
    clues = events["previous_votes"][unnamed].tolist(), guesses
    for event, other, previous, guess in zip(unnamed, others.of_event[unnamed].tolist(), *clues, strict=True):
        rows, entities, stems = dealings(other)
        if previous > 0 and len(continued := parties.of_event[rows[votes[rows] == previous]]):
            suspected[event] = continued.min()
        elif guess and (alike := process.extractOne(guess, stems, scorer=fuzz.ratio, score_cutoff=MAY_BE)):
            suspected[event] = entities[alike[2]]
    return suspected


def find_tickers(events: Events, days: Ints, companies: Parties, holders: Parties) -> pa.Array:
    """Each company's tickers, the latest first. A listing may give the holder's code, which spans many companies."""
    seen = pa.table(
        {
            "ticker": pc.coalesce(
                *(events.table[name].cast(pa.string()) for name in ("named_ticker", "listed_ticker"))
            ),
            "named": events.table["named_ticker"].is_valid(),
            "company": companies.of_event,
            "holder": holders.of_event,
            "day": days,
        }
    ).filter(pc.field("ticker").is_valid() & (pc.field("company") != NOBODY))
    totals = [("day", "max"), ("day", "count"), ("named", "any"), ("holder", "min"), ("holder", "max")]
    by_ticker = defaultdict(list)
    for use in seen.group_by(["ticker", "company"], use_threads=False).aggregate(totals).to_pylist():
        by_ticker[use["ticker"]].append(use)

    found: list[list[tuple[int, str]]] = [[] for _ in range(len(companies.keys))]
    for ticker, uses in by_ticker.items():
        for use in uses:
            # A code that several companies share is one's own only if several holders have filed under it.
            widely = use["holder_min"] != use["holder_max"] and use["day_count"] >= FEW
            if len(uses) == 1 or use["named_any"] or widely:
                found[use["company"]].append((use["day_max"], ticker))
    return pa.array([[ticker for _, ticker in sorted(uses)[::-1]] for uses in found], pa.list_(pa.string()))


def names_table(companies: Parties, holders: Parties, tickers: pa.Array) -> pa.Table:
    of_companies = companies.sightings.filter(pc.field("number") != NOBODY)
    of_holders = holders.sightings.filter(pc.field("number") != NOBODY)
    table = pa.concat_tables(
        [
            of_companies.append_column("tickers", tickers.take(of_companies["number"])),
            of_holders.append_column("tickers", pa.nulls(len(of_holders), tickers.type)),
        ]
    )
    order = [(name, "ascending") for name in ("role", "number", "name", "acn", "style")]
    return table.sort_by(order).select(NAMES.schema.names).cast(NAMES.schema)


def unmatched_lines(aliases: list[Alias], names: pa.Table) -> list[int]:
    """The rows of the aliases that cover no notice, and lead on from no other row."""
    if not aliases:
        return []
    keys, acns = (pa.array({getattr(alias, name) for alias in aliases}, pa.string()) for name in ("name_key", "acn"))
    near = names.filter(pc.field("name_key").isin(keys) | pc.field("acn").isin(acns))
    covered = {
        (alias.role, name_key(name), "")
        for alias in aliases
        for name in (alias.via, alias.entity)
        if name_key(name) != alias.name_key
    }
    for role, key, acn in zip(*near.select(["role", "name_key", "acn"]).to_pydict().values(), strict=True):
        covered |= {(role, key, acn), (role, key, ""), (role, "", acn)}
    matched = {alias.line for alias in aliases if (alias.role, alias.name_key, alias.acn) in covered}
    return sorted({alias.line for alias in aliases} - matched)


def _or_null(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(texts, ""), None, texts)
