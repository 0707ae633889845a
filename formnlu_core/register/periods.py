"""From events to the register's tables."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from formnlu_core.register import chains
from formnlu_core.register.aliases import Alias
from formnlu_core.register.chains import Doubt, Flags, Links, Reals, before, follows
from formnlu_core.register.naming import Role
from formnlu_core.register.parties import NOBODY, find_parties, find_tickers, names_table, suspect_missing
from formnlu_core.register.schemas import NAMES, POSITIONS

ROUNDING = 0.051  # points by which one voting power can differ from itself, given to fewer places
_EVER = 2.0**33  # seconds: later than any notice


def build_register(events: pa.Table, aliases: list[Alias]) -> dict[str, pa.Table]:
    """`positions` and `names`. They depend on which notices there are, and never on the order of their coming."""
    links = chains.links_of(events)
    days = np.nan_to_num(links.day).astype(np.int64)
    companies, holders = (find_parties(events, days, role, aliases) for role in Role)
    tickers = find_tickers(events, days, companies, holders)

    company = suspect_missing(events, Role.COMPANY, companies, holders)
    holder = suspect_missing(events, Role.HOLDER, holders, companies)
    suspected = (company != companies.of_event) | (holder != holders.of_event)
    links.doubt[suspected] = Doubt.NO_NAME
    links.withheld |= suspected
    links.chain = np.unique(company * len(holders.keys) + holder, return_inverse=True)[1]
    links = chains.in_order(links.take(np.flatnonzero((company != NOBODY) & (holder != NOBODY))), events)
    if (closes_nothing := (links.form == 605) & np.isnan(links.day)).any():  # only a lone notice is left undated
        links = links.take(np.flatnonzero(~closes_nothing))

    latest_tickers = pa.array([codes[0] if codes else None for codes in tickers.to_pylist()], pa.string())
    periods = _periods(links, chains.reals(events["previous_given_date"])[links.event])
    # Each year is a file, which is cut from these rows without a copy.
    by_year = np.argsort(events["lodged_year"].to_numpy()[links.event].astype(np.int16), kind="stable")
    event = links.event[by_year]
    company, holder = company[event], holder[event]
    columns = {name: column.take(by_year) for name, column in periods.items()} | {
        "company_key": companies.keys.take(company),
        "company": companies.names.take(company),
        "ticker": latest_tickers.take(company),
        "holder_key": holders.keys.take(holder),
        "holder": holders.names.take(holder),
        "name_from_acn": (companies.name_from_acn | holders.name_from_acn)[event],
        **{name: events[name].take(event) for name in ("form", "notice_id", "lodged_year")},
    }
    positions = pa.table([_typed(columns[field.name], field.type) for field in POSITIONS.schema], POSITIONS.schema)
    return {POSITIONS.name: positions, NAMES.name: names_table(companies, holders, tickers)}


def _periods(links: Links, previous_given: Reals) -> dict[str, Any]:
    has_next = np.roll(follows(links.chain), -1)
    next_day = np.where(has_next, np.roll(links.day, -1), np.nan)
    closes = (links.form == 605) & (links.doubt != Doubt.NO_NAME)
    for figures in (links.previous_votes, links.previous_pct, links.votes, links.pct):
        figures[links.withheld | closes] = np.nan
    gap = _gaps(links)

    # The next notice says on what day this one was given, which shows up a late filing.
    given = np.where(has_next & ~np.roll(gap, -1) & links.estimated, np.roll(previous_given, -1), np.nan)
    known = np.fmax(links.known, chains.end_of(np.where(given <= next_day + 7, given, np.nan)))
    # A row gives way when any later event is known, and that need not be the next.
    offset = links.chain * _EVER
    soonest = np.minimum.accumulate((np.nan_to_num(known) + offset)[::-1])[::-1] - offset
    known_until = np.where(has_next, np.fmax(np.roll(soonest, -1), known), np.nan)
    return _moves(links, closes) | {
        "valid_from": links.day,
        "valid_to": np.where(closes, links.day, next_day),
        "known_at": known * 1e6,
        "known_until": np.where(closes, known, known_until) * 1e6,
        "known_estimated": links.estimated,
        "votes": links.votes,
        "pct": links.pct,
        "gap": gap,
        "doubt": pa.array([doubt.name.lower() if doubt else None for doubt in Doubt]).take(links.doubt),
        "filings": links.filings,
    }


def _gaps(links: Links) -> Flags:
    other_figures = (abs(links.previous_votes - before(links.votes)) > 1) | (
        abs(links.previous_pct - before(links.pct)) > ROUNDING
    )
    out_of_turn = (links.form == 603) != (before(links.form) == 605)
    gaps: Flags = follows(links.chain) & (other_figures | out_of_turn) & ~links.withheld & ~before(links.withheld)
    return gaps


def _moves(links: Links, closes: Flags) -> dict[str, Any]:
    def change(present: Reals, previous: Reals) -> Reals:
        previous = np.where(np.isnan(previous) & follows(links.chain), before(present), previous)
        return np.where(links.form == 604, present - previous, np.nan)

    votes, points = change(links.votes, links.previous_votes), change(links.pct, links.previous_pct).round(6)
    total = np.where(links.votes > 0, links.votes, np.nan) * 100 / np.where(links.pct > 0, links.pct, np.nan)
    # Of the change in points, one share comes from the holder's votes and the rest from the company's total.
    by_holder = votes * 100 / total
    by_company = points - by_holder
    companys_doing = (abs(by_company) > abs(by_holder)) & (abs(by_company) > 0.011)
    moves = {
        "closed": closes,
        "opened": (links.form == 603) & (links.doubt != Doubt.NO_NAME),
        "diluted": companys_doing & (points < 0),
        "concentrated": companys_doing & (points > 0),
        "acquired": votes > 0,
        "disposed": votes < 0,
        "unchanged": votes == 0,
    }
    return {
        "change_votes": votes,
        "change_points": points,
        "implied_total_votes": np.where(total < 1e18, total.round(), np.nan),
        "move": pa.array([*moves, None]).take(np.select(list(moves.values()), range(len(moves)), len(moves))),
    }


def _typed(column: NDArray[Any] | pa.Array, kind: pa.DataType) -> pa.Array:
    if not isinstance(column, np.ndarray) or column.dtype.kind != "f":
        return column
    values = pa.array(column, mask=np.isnan(column))
    if not pa.types.is_floating(kind):
        values = pc.cast(values, pa.int32() if pa.types.is_date(kind) else pa.int64(), safe=False)
    return values.cast(kind)
