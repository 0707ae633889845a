"""Puts the notices of each company and holder in order, and makes one event of those that report the same one.

All is done on whole columns. A figure or a day is a float, and NaN where it is null, so that it equals nothing.
"""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from formnlu_core.register.days import DAY, SYDNEY, Days, due, end_of, first_known, year_end
from formnlu_core.register.events import Events, Flags, Ints, Reals

SAME_OPENING = 90  # days by which an amendment may move a Form 603, which cites no previous notice


class Doubt(IntEnum):
    NONE = 0
    ODD_PCT = 1
    HELD_FIGURE = 2
    RIVAL_NOTICES = 3
    HELD_FORM = 4
    NO_DATE = 5
    NO_NAME = 6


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
    dated: Flags  # whether its day is the one that it states, and no stand-in
    bounded: Flags  # whether the event had surely happened by about its day
    delay: Reals  # days from when it was due until it was first filed. NaN where that is unknown
    particulars: Ints  # the event whose rows stand: an amendment may come without the annexure
    filings: Ints

    def keep(self, rows: Ints) -> None:
        """These rows, in this order. A column at a time, so that each reuses the memory of the last."""
        for column in fields(self):
            setattr(self, column.name, getattr(self, column.name)[rows])


def before(column: NDArray[Any]) -> NDArray[Any]:
    """Each row's value in the row before. Use it with `follows`, which is false for a chain's first row."""
    return np.roll(column, 1)


def follows(chain: Ints) -> Flags:
    flags: Flags = np.diff(chain, prepend=-1) == 0
    return flags


def links_of(events: Events, days: Days, chain: Ints) -> Links:
    """Every event on its day, or on the best stand-in for that. They are not yet in order."""
    released, form, due_day = np.ceil(events["released_at"]), events["form"].astype(np.int64), due(days.day)
    # A late notice shows in its signature. One with neither date may be as late as the end of its year.
    estimate = np.fmax(due_day, np.where(days.bounded, days.signed, year_end(events["lodged_year"])))
    filed = first_known(days.released, np.where(days.signed > due_day, days.signed, np.nan))
    figure_held = events.has("held", "present_votes") | events.has("held", "present_pct")
    doubts = {Doubt.NO_DATE: np.isnan(days.stated), Doubt.HELD_FORM: form == 0, Doubt.HELD_FIGURE: figure_held}
    return Links(
        event=np.arange(len(events)),
        chain=chain,
        form=np.where(form == 0, 604, form),
        day=days.day,
        previous_day=events["previous_notice_date"],
        previous_votes=events["previous_votes"],
        previous_pct=events["previous_pct"],
        votes=events["present_votes"],
        pct=events["present_pct"],
        filed=first_known(released, days.signed * DAY - SYDNEY),
        known=first_known(released, end_of(estimate)),
        estimated=np.isnan(released) | events["release_estimated"],
        amended=events["amended"],
        doubt=np.select(list(doubts.values()), list(doubts), Doubt.NONE),
        dated=~np.isnan(days.stated),
        bounded=days.bounded,
        delay=np.where(np.isnan(days.stated), np.nan, filed - due_day),
        particulars=np.where(np.isnan(events["net_bought"]), -1, np.arange(len(events))),
        filings=np.ones(len(events), np.int64),
    )


def put_in_order(links: Links, events: Events) -> None:
    """Leaves one link for each event, by chain and day. The result does not depend on the order of the notices."""

    def ids_of(rows: Ints) -> pa.Array:
        return events.column("notice_id").take(links.event[rows])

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
    order[places] = tied[_sorted(slot[tied], turn[tied], links.form[tied], carries_on, filed, ids_of(tied))]
    links.keep(order)

    repeats = _repeats(links)
    shared = _in_runs(repeats)
    confirmed = _found(links.chain, links.votes, links.previous_votes, shared)
    standing = _merge(links, shared, np.cumsum((~repeats).astype(np.int64))[shared], confirmed, ids_of(shared))
    kept = np.ones(len(repeats), bool)
    kept[shared] = False
    kept[standing] = True
    kept &= ~((links.form == 605) & np.isnan(links.day))  # only a lone notice is left undated, and it closes nothing
    links.keep(np.flatnonzero(kept))


def _in_runs(joined: Flags) -> Ints:
    """The rows that are joined to the one before, or that the one after is joined to."""
    return np.flatnonzero(joined | np.roll(joined, -1))


def _place_undated(links: Links, events: Events) -> None:
    """A notice with no date of its own goes before the one that starts from its votes, on the day that one cites.

    Failing that it may be the latest of its chain, up to the end of the year of its lodgement.
    """
    unsure = np.flatnonzero(~links.bounded)
    if not len(unsure):
        return
    near = np.flatnonzero(np.isin(links.chain, links.chain[unsure]) & links.bounded & (links.previous_votes > 0))
    cited = np.fmin(links.previous_day[near], links.day[near] - 1)
    near, cited = near[np.argsort(-cited)], -np.sort(-cited)
    starts = dict(zip((links.chain[near] + 1j * links.previous_votes[near]).tolist(), cited.tolist(), strict=True))
    day = np.array([starts.get(end, np.nan) for end in (links.chain[unsure] + 1j * links.votes[unsure]).tolist()])
    day[day < links.previous_day[unsure]] = np.nan
    has_guess = links.day[unsure] == events.likeliest["event_date"][links.event[unsure]]
    links.day[unsure] = np.where(np.isnan(day) | (has_guess & (links.day[unsure] <= day)), links.day[unsure], day)

    undated = np.flatnonzero(np.isnan(links.day))
    latest = np.full(links.chain.max() + 1, np.nan)
    np.fmax.at(latest, links.chain, links.day)
    ends = year_end(events["lodged_year"][links.event[undated]])
    ends[ends > events["read_day"][links.event[undated]] + 366] = np.nan  # the year is that of an impossible date
    links.day[undated] = np.fmin(latest[links.chain[undated]] + 1, ends)
    links.known[unsure] = np.fmax(links.known[unsure], end_of(links.day[unsure]))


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


def _merge(links: Links, rows: Ints, group: Ints, confirmed: Flags, ids: pa.Array) -> Ints:
    """Of each group of rows that report one event, the row that stands: the amendment, or the later filed."""
    if not len(rows):
        return rows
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
    np.fmin.at(links.delay, standing, links.delay[rows])
    with_rows = np.maximum.reduceat(np.where(links.particulars[rows] < 0, -1, np.arange(len(rows))), starts)
    links.particulars[rows[starts + sizes - 1]] = np.where(with_rows < 0, -1, links.particulars[rows[with_rows]])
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
