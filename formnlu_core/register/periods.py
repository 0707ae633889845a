"""From the chains of events to the rows of `positions`."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from formnlu_core.register.chains import Doubt, Links, before, follows
from formnlu_core.register.days import EARLY, end_of, first_known
from formnlu_core.register.events import MEASURES, SHARES, Events, Flags, Ints, Reals
from formnlu_core.register.parties import Parties, implied_totals
from formnlu_core.register.schemas import POSITIONS

SUBSTANTIAL = 5  # per cent
ROUNDING = 0.051  # points by which one voting power can differ from itself, given to fewer places
_EVER = 2.0**33  # seconds: later than any notice
_WORDS = {
    "form": ("603", "604", "605"),
    "move": ("closed", "opened", "diluted", "concentrated", "acquired", "disposed", "unchanged"),
    "driver": ("unexplained", "lending", "buying", "selling"),
    "doubt": tuple(doubt.name.lower() for doubt in Doubt if doubt),
}

Columns = dict[str, NDArray[Any]]  # words are places in `_WORDS`, or -1; other nulls are NaN


def positions_table(events: Events, links: Links, companies: Parties, holders: Parties, tickers: pa.Array) -> pa.Table:
    stated = _periods(events, links, companies.of_event[links.event])
    opens, inferred = _inferred(events, links, stated)
    # Each year is a file, which is cut from these rows without a copy.
    event = np.concatenate([links.event[opens], links.event])
    order = np.argsort(np.concatenate([2 * opens, 2 * np.arange(len(links.event)) + 1]), kind="stable")
    order = order[np.argsort(events["lodged_year"][event[order]].astype(np.int16), kind="stable")]
    event = event[order]
    company, holder = companies.of_event[event], holders.of_event[event]

    rows = np.concatenate([opens, np.arange(len(links.event))])[order]
    places = np.flatnonzero(order < len(opens))  # of the inferred rows

    def both(name: str) -> NDArray[Any] | pa.Array | None:
        own = stated.pop(name)  # so that the next column reuses its memory
        if name not in inferred and own.dtype.kind == "f" and np.isnan(own).all():
            return None
        column: NDArray[Any] = own[rows]
        column[places] = inferred[name][order[places]] if name in inferred else -1 if name in _WORDS else np.nan
        return _chosen(pa.array(_WORDS[name]), column) if name in _WORDS else column

    def texts(name: str) -> pa.Array:
        codes, distinct = events.coded(name)
        return _chosen(distinct, codes[event])

    columns = {name: _typed(both(name), POSITIONS.schema.field(name).type, len(rows)) for name in list(stated)}
    columns |= {
        "company_key": companies.keys.take(company),
        "company": companies.names.take(company),
        "ticker": tickers.take(company),
        "holder_key": holders.keys.take(holder),
        "holder": holders.names.take(holder),
        "holder_group": holders.groups.take(holder),
        "name_from_acn": (companies.name_from_acn | holders.name_from_acn)[event],
        **{name: texts(name) for name in ("joint_holders", "custodian")},
        **{name: events.column(name).take(event) for name in ("notice_id", "source_uri")},
        **{name: events[name][event] for name in ("page", "lodged_year")},
    }
    return pa.table([columns[name] for name in POSITIONS.schema.names], POSITIONS.schema)


def _periods(events: Events, links: Links, company: Ints) -> Columns:
    has_next = np.roll(follows(links.chain), -1)
    next_day = np.where(has_next, np.roll(links.day, -1), np.nan)
    named = links.doubt != Doubt.NO_NAME  # else its figures may be another holder's
    closes = (links.form == 605) & named
    for figures in (links.previous_votes, links.previous_pct):
        figures[~named] = np.nan
    for figures in (links.votes, links.pct):
        figures[~named | closes] = np.nan
    links.doubt[_is_odd(links, company) & (links.doubt == Doubt.NONE)] = Doubt.ODD_PCT
    gap = _gaps(links, named & links.bounded)

    # The next notice says on what day this one was given, which shows up a late filing.
    given = np.roll(events["previous_given_date"][links.event], -1)
    unreleased = np.isnan(events["released_at"][links.event])
    given = np.where(has_next & ~np.roll(gap, -1) & unreleased & (given <= next_day + EARLY), given, np.nan)
    known = np.fmax(np.where(links.bounded | np.isnan(given), links.known, np.nan), end_of(given))
    # A row gives way when any later event is known, and that need not be the next.
    offset = links.chain * _EVER
    soonest = np.minimum.accumulate((np.nan_to_num(known) + offset)[::-1])[::-1] - offset
    known_until = np.where(has_next, np.fmax(np.roll(soonest, -1), known), np.nan)

    def copied(name: str) -> Reals:
        if events.is_blank(name):
            return blank
        return np.where(named & (~closes | name.startswith("previous")), events[name][links.event], np.nan)

    blank = np.full(len(gap), np.nan)
    beside = {name: copied(name) for name in (*MEASURES, *SHARES)}
    moves = _moves(links, closes, named & (events["form"][links.event] > 0))
    return {
        **moves,
        **beside,
        **_split(events, links, moves["change_votes"], named),
        "event_date": np.where(links.dated, links.day, np.nan),
        "valid_from": links.day,
        "valid_to": np.where(closes, links.day, next_day),
        "known_at": known * 1e6,
        "known_until": np.where(closes, known, known_until) * 1e6,
        "known_estimated": links.estimated,
        "late": np.where(np.isnan(links.delay), np.nan, links.delay > 0),
        "form": np.where(events["form"][links.event] > 0, links.form - 603, -1),
        "votes": links.votes,
        "pct": links.pct,
        "substantial": np.where(closes, False, _is_substantial(links.pct, beside["holding_pct"])),
        "inferred": np.zeros(len(gap), bool),
        "gap": gap,
        "doubt": links.doubt - 1,
        "filings": links.filings,
    }


def _inferred(events: Events, links: Links, stated: Columns) -> tuple[Ints, Columns]:
    """A Form 604 whose previous notice is missing still says what was held since then. Such a row goes before it.

    The stated period before that now ends where it starts.
    """
    since = first_known(links.previous_day, events["previous_given_date"][links.event])
    filed = np.fmax(links.day, stated["known_at"] / 1e6 // 86_400 * ~links.estimated)
    filed = np.fmax(filed, events["signature_date"][links.event])
    # A gap that leaves no room for a notice is a slip in one of the two.
    has_room = ~follows(links.chain) | (stated["gap"] & (since > before(filed) + EARLY))
    has_figures = (links.previous_votes > 0) | (links.previous_pct > 0)
    has_period = links.bounded & (since > 0) & (since < links.day)
    rows = np.flatnonzero((links.form == 604) & has_room & has_figures & has_period)
    cut = rows[follows(links.chain)[rows]]
    stated["valid_to"][cut - 1] = np.fmin(stated["valid_to"][cut - 1], since[cut])
    votes, pct, holding = links.previous_votes[rows], links.previous_pct[rows], stated["previous_holding_pct"][rows]
    return rows, {
        "valid_from": since[rows],
        "valid_to": links.day[rows],
        "known_at": stated["known_at"][rows],
        "known_until": stated["known_at"][rows],  # it was never the latest known
        "known_estimated": links.estimated[rows],
        "votes": votes,
        "pct": pct,
        "holding_pct": holding,
        "substantial": _is_substantial(pct, holding),
        "implied_total_votes": _whole(implied_totals(votes, pct)),
        "inferred": np.ones(len(rows), bool),
        "gap": np.zeros(len(rows), bool),
        "doubt": np.where(np.isnan(votes + pct), Doubt.HELD_FIGURE - 1, -1),
        "filings": np.zeros(len(rows), np.int64),
    }


def _is_substantial(pct: Reals, holding: Reals) -> Reals:
    largest = np.fmax(pct, holding)
    return np.where(np.isnan(largest), np.nan, largest >= SUBSTANTIAL)


def _is_odd(links: Links, company: Ints) -> Flags:
    """Whether a percentage has its point in the wrong place, by the total votes that it implies.

    A consolidation moves the total as far, but leaves the percentage, and the company's later notices bear it out.
    """
    total = np.log10(implied_totals(links.votes, links.pct))
    rows = np.flatnonzero(~np.isnan(total + links.day))
    rows = rows[np.argsort(company[rows] * 2**17 + links.day[rows].astype(np.int64), kind="stable")]
    earlier, later = np.full(len(total), np.nan), np.full(len(total), np.nan)
    same = follows(company[rows])[1:]
    earlier[rows[1:][same]], later[rows[:-1][same]] = total[rows[:-1][same]], total[rows[1:][same]]
    own = np.log10(implied_totals(links.previous_votes, links.previous_pct))

    def is_out_by_tens(other: Reals) -> Flags:
        flags: Flags = (abs(total - other) > 0.5) & (abs(total - other - (total - other).round()) < 0.1)
        return flags

    jumps = abs(np.log10(implied_totals(links.pct, links.previous_pct)) - 2) > 0.5
    by_itself = is_out_by_tens(own) & jumps & ~(abs(total - later) < 0.3)
    flags: Flags = by_itself | (np.isnan(own) & is_out_by_tens(earlier) & (abs(earlier - later) < 0.3))
    return flags


def _gaps(links: Links, placed: Flags) -> Flags:
    sound_pct = np.where(links.doubt == Doubt.ODD_PCT, np.nan, links.pct)
    other_figures = (abs(links.previous_votes - before(links.votes)) > 1) | (
        abs(links.previous_pct - before(sound_pct)) > ROUNDING
    )
    # A bidder files below 5% and owes no Form 605, so its next Form 603 is in turn.
    out_of_turn = ((links.form == 603) != (before(links.form) == 605)) & ~(before(links.pct) < SUBSTANTIAL)
    gaps: Flags = follows(links.chain) & (other_figures | out_of_turn) & placed & before(placed)
    return gaps


def _moves(links: Links, closes: Flags, has_form: Flags) -> Columns:
    def start(previous: Reals, present: Reals) -> Reals:
        return np.where(np.isnan(previous) & follows(links.chain) & (links.form != 603), before(present), previous)

    is_odd = links.doubt == Doubt.ODD_PCT
    pct = np.where(is_odd, np.nan, links.pct)
    previous_pct = start(links.previous_pct, pct)
    votes = np.where(links.form == 604, links.votes - start(links.previous_votes, links.votes), np.nan)
    points = np.where(links.form == 604, pct - previous_pct, np.nan).round(6)
    total = implied_totals(links.votes, pct)
    # Of the change in points, one share comes from the holder's votes and the rest from the company's total.
    by_holder = votes * 100 / total
    by_company = points - by_holder
    companys_doing = (abs(by_company) > abs(by_holder)) & (abs(by_company) > 0.011)
    opens = (links.form == 603) & has_form
    moves = [closes, opens, companys_doing & (points < 0), companys_doing & (points > 0), votes > 0, votes < 0]
    return {
        "previous_pct": previous_pct,
        "change_votes": votes,
        "change_points": points,
        "implied_total_votes": _whole(total),
        "move": _first_true(*moves, votes == 0),
    }


def _split(events: Events, links: Links, change: Reals, named: Flags) -> Columns:
    has_rows = named & (links.particulars >= 0)
    bought, lent = (
        np.where(has_rows, events[name][links.particulars], np.nan) for name in ("net_bought", "net_lending")
    )
    rest = change - bought - lent
    drivers = abs(rest) > np.maximum(abs(bought), abs(lent)), abs(lent) > abs(bought), bought > 0, bought < 0
    return {"net_bought": bought, "net_lending": lent, "unexplained": rest, "driver": _first_true(*drivers)}


def _first_true(*conditions: Flags) -> Ints:
    return np.select(conditions, range(len(conditions)), -1)


def _whole(values: Reals) -> Reals:
    return np.where(values < 1e18, values.round(), np.nan)


def _chosen(texts: pa.Array, places: Ints) -> pa.Array:
    return texts.take(pa.array(places, mask=places < 0))


def _typed(column: NDArray[Any] | pa.Array | None, kind: pa.DataType, count: int) -> pa.Array:
    if column is None:
        return pa.nulls(count, kind)
    if not isinstance(column, np.ndarray) or column.dtype.kind != "f":
        return column
    missing = np.isnan(column)
    column[missing] = 0  # what lies under a null must not vary
    stored = np.float64 if pa.types.is_floating(kind) else np.int32 if pa.types.is_date(kind) else np.int64
    valid = pa.py_buffer(np.packbits(~missing, bitorder="little"))
    buffers = [valid, pa.py_buffer(column.astype(stored, copy=False))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(stored), count, buffers).cast(kind)
