"""Puts the notices of each company and holder in order, and makes one event of those that report the same one.

All is done on whole columns. A figure or a day is a float, and NaN where it is null, so that it equals nothing.
"""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

DAY = 86_400
SAME_OPENING = 90  # days by which an amendment may move a Form 603, which cites no previous notice
SYDNEY = 10 * 3600  # standard time: the end of its day is never earlier than in summer


class Doubt(IntEnum):
    NONE = 0
    HELD_FIGURE = 1
    RIVAL_NOTICES = 2
    NO_DATE = 3
    NO_NAME = 4


@dataclass(slots=True)
class Links:
    """Events, as columns."""

    event: Ints  # row of the table of events
    chain: Ints  # one number for each company and holder
    form: Ints
    day: Reals  # days since 1970
    previous_day: Reals  # that the previous notice bore
    previous_votes: Reals
    previous_pct: Reals
    votes: Reals
    pct: Reals
    filed: Reals  # seconds since 1970 of the release, or else of the day of signing
    known: Reals  # seconds since 1970
    estimated: Flags
    amended: Flags
    doubt: Ints
    withheld: Flags  # whether its figures cannot be put to this chain and day
    filings: Ints

    def take(self, rows: Ints) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))


def reals(column: pa.ChunkedArray) -> Reals:
    if pa.types.is_date(column.type):
        column = column.cast(pa.int32())
    values: Reals = column.cast(pa.float64(), safe=False).fill_null(np.nan).to_numpy()
    return values


def before(column: NDArray[Any]) -> NDArray[Any]:
    """Each row's value in the row before. Use it with `follows`, which is false for a chain's first row."""
    return np.roll(column, 1)


def follows(chain: Ints) -> Flags:
    flags: Flags = np.diff(chain, prepend=-1) == 0
    return flags


def links_of(events: pa.Table) -> Links:
    """Every event on its day, or on the best stand-in for that. They are not yet in chains."""
    released = np.ceil(reals(events["released_at"].cast(pa.int64())) / 1e6)
    release_day, signed = np.floor((released + SYDNEY) / DAY), reals(events["signature_date"])
    stated, previous_day = reals(events["event_date"]), reals(events["previous_notice_date"])
    stated = np.where(stated > release_day + 7, np.nan, stated)  # a slip in the year would stay current for ever
    # By the day of signing or release the event had happened. After the previous notice, it only may have.
    sure = _first_known(stated, np.fmin(signed, release_day))
    day = _first_known(sure, previous_day + 1)

    # A notice is due within two business days, and a late one shows in its signature.
    due = np.busday_offset(np.nan_to_num(day).astype("datetime64[D]"), 2, roll="backward").astype(np.int64)
    estimate = end_of(np.fmax(np.where(np.isnan(day), np.nan, due), signed))
    held = np.where(events["figure_held"].to_numpy(), Doubt.HELD_FIGURE, Doubt.NONE)
    return Links(
        event=np.arange(len(events)),
        chain=np.zeros(len(events), np.int64),
        form=events["form"].cast(pa.int64()).to_numpy(),
        day=day,
        previous_day=previous_day,
        previous_votes=reals(events["previous_votes"]),
        previous_pct=reals(events["previous_pct"]),
        votes=reals(events["present_votes"]),
        pct=reals(events["present_pct"]),
        filed=_first_known(released, signed * DAY - SYDNEY),
        known=_first_known(released, estimate),
        estimated=np.isnan(released),
        amended=events["amended"].to_numpy(),
        doubt=np.where(np.isnan(stated), Doubt.NO_DATE, held),
        withheld=np.isnan(sure),
        filings=np.ones(len(events), np.int64),
    )


def end_of(day: Reals) -> Reals:
    return (day + 1) * DAY - SYDNEY


def in_order(links: Links, events: pa.Table) -> Links:
    """One link for each event, by chain and day. The result does not depend on the order of the notices."""

    def ids_of(links: Links, rows: Ints) -> pa.ChunkedArray:
        return events["notice_id"].take(links.event[rows])

    _place_undated(links, events)
    slot = links.chain * 2**17 + np.nan_to_num(links.day).astype(np.int64)
    # Within a day: a 604 or 605 that looks back to an earlier day, then a 603, then those that look back to this day.
    turn = np.where(links.form == 603, 1, np.where(links.previous_day >= links.day, 2, 0))
    order = np.argsort(slot)
    places = _in_runs(follows(slot[order]))
    tied = order[places]
    previous, present = links.previous_votes[tied], links.votes[tied]
    carries_on = _found(slot[tied], previous, present) & (previous != present)
    filed = np.nan_to_num(links.filed[tied])
    order[places] = tied[_sorted(slot[tied], turn[tied], links.form[tied], carries_on, filed, ids_of(links, tied))]
    links = links.take(order)

    repeats = _repeats(links)
    shared = _in_runs(repeats)
    confirmed = _found(links.chain, links.votes, links.previous_votes, shared)
    standing = _merge(links, shared, np.cumsum((~repeats).astype(np.int64))[shared], confirmed, ids_of(links, shared))
    kept = np.ones(len(repeats), bool)
    kept[shared] = False
    kept[standing] = True
    return links.take(np.flatnonzero(kept))


def _in_runs(joined: Flags) -> Ints:
    """The rows that are joined to the one before, or that the one after is joined to."""
    return np.flatnonzero(joined | np.roll(joined, -1))


def _place_undated(links: Links, events: pa.Table) -> None:
    """A notice with no date at all may be the latest of its chain, up to the end of the year of its lodgement."""
    undated = np.flatnonzero(np.isnan(links.day))
    if not len(undated):
        return
    latest = np.full(links.chain.max() + 1, np.nan)
    np.fmax.at(latest, links.chain, links.day)
    years = events["lodged_year"].to_numpy()[links.event[undated]]
    year_end = (years - 1969).astype("datetime64[Y]").astype("datetime64[D]").astype(np.int64) - 1
    day = np.fmin(latest[links.chain[undated]] + 1, np.where(years > 0, year_end, np.nan))
    links.day[undated], links.known[undated] = day, end_of(day)


def _repeats(links: Links) -> Flags:
    """Whether each notice reports the same event as the one before it."""

    def same(column: Reals) -> Flags:
        flags: Flags = column == before(column)
        return flags

    carries_on = (links.previous_votes == before(links.votes)) & ~same(links.previous_votes)
    same_day = same(links.day) & ~carries_on
    # A wrong date that was put right leaves the rest as it was.
    same_figures = same(links.votes) | ((links.form == 605) & same(links.previous_day))
    for column in (links.pct, links.previous_votes, links.previous_pct, links.previous_day):
        same_figures &= same(column) | (np.isnan(column) & np.isnan(before(column)))
    same_start = same(links.previous_day) | (same(links.previous_votes) & ~same(links.votes))
    same_start |= (links.form == 603) & (links.day - before(links.day) <= SAME_OPENING)
    amends = (links.amended | before(links.amended)) & same_start
    flags: Flags = follows(links.chain) & (links.form == before(links.form)) & (same_day | same_figures | amends)
    return flags


def _merge(links: Links, rows: Ints, group: Ints, confirmed: Flags, ids: pa.ChunkedArray) -> Ints:
    """Of each group of rows that report one event, the row that stands: the amendment, or the later filed."""
    doubt = links.doubt[rows]
    order = _sorted(group, links.amended[rows], np.nan_to_num(links.filed[rows]), confirmed, -doubt, ids)
    rows, confirmed = rows[order], confirmed[order]
    starts = np.flatnonzero(~follows(group))
    sizes = np.diff(starts, append=len(rows))
    last = np.repeat(starts + sizes - 1, sizes)
    standing = rows[last]

    # The next notice's previous figures also show which of two filings was right.
    outranked = (links.amended[standing] > links.amended[rows]) | (links.filed[standing] > links.filed[rows])
    outranked |= confirmed[last] > confirmed
    agrees = links.day[rows] == links.day[standing]
    for figures in (links.votes, links.pct):
        agrees &= np.nan_to_num(figures[rows], nan=-1) == np.nan_to_num(figures[standing], nan=-1)
        contested = standing[~outranked & (abs(figures[rows] - figures[standing]) > 0)]
        figures[contested], links.doubt[contested] = np.nan, Doubt.RIVAL_NOTICES

    # The figures became known with the first filing that gave them.
    agrees &= links.estimated[rows] == links.estimated[standing]
    np.fmin.at(links.known, standing[agrees], links.known[rows[agrees]])
    links.filings[standing] = np.repeat(sizes, sizes)
    return standing


def _found(scope: Ints, figures: Reals, among: Reals, rows: Ints | slice = slice(None)) -> Flags:
    """Whether the figure in each of these rows occurs in the other column, in a row of the same scope."""
    near = np.isin(scope, scope[rows])
    # A complex number pairs the two, and with a NaN in it equals nothing.
    return np.isin(scope[rows] + 1j * figures[rows], scope[near] + 1j * among[near])


def _sorted(*columns: Any) -> Ints:
    table = pa.table({str(place): column for place, column in enumerate(columns)})
    order: Ints = pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()
    return order.astype(np.int64)


def _first_known(first: Reals, second: Reals) -> Reals:
    return np.where(np.isnan(first), second, first)
