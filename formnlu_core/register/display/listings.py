"""What each answer shows to a person. The terminal, the nightly artifact and both kinds of report share these."""

import datetime as dt
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, NamedTuple

from duckdb import DuckDBPyRelation

from formnlu_core.register.naming import Role
from formnlu_core.register.options import STALE_YEARS


class Kind(Enum):
    """How a value is written: in Python's format, and in a spreadsheet's."""

    TEXT = ("", "@")
    DATE = ("", "yyyy-mm-dd")
    COUNT = (",.0f", "#,##0")
    CHANGE = ("+,.0f", "+#,##0;-#,##0;0")
    PCT = (".2f", "0.00")
    POINTS = ("+.2f", "+0.00;-0.00;0.00")
    PRICE = (",.4f", "#,##0.0000")
    MONEY = (",.2f", "#,##0.00")

    @property
    def is_number(self) -> bool:
        return bool(self.value[0])

    def writer(self) -> Callable[[Any], str]:
        spec = self.value[0]
        return lambda value: "" if value is None else "0" if value == 0 and self is Kind.CHANGE else format(value, spec)


class Column(NamedTuple):
    heading: str
    sql: str
    kind: Kind = Kind.TEXT
    always: bool = False  # else it is left out where no row has it


class Source(NamedTuple):
    uri: str | None
    page: int
    notice_id: str | None

    @property
    def name(self) -> str:
        return (self.uri or "").rpartition("/")[2]

    def __str__(self) -> str:
        return f"{self.name} p.{self.page}"


class Listing(NamedTuple):
    title: str
    columns: list[Column]
    rows: list[tuple[Any, ...]]
    sources: list[Source]  # one for each row
    total: int  # of the rows, those left out included
    note: str = ""

    def texts(self) -> list[list[str]]:
        """By column, with the source last."""
        cells = list(zip(*self.rows, strict=True)) or [()] * len(self.columns)
        written = [list(map(column.kind.writer(), values)) for column, values in zip(self.columns, cells, strict=True)]
        return [*written, list(map(str, self.sources))]

    @property
    def headings(self) -> list[str]:
        return [*(column.heading for column in self.columns), "source"]


_NOTES = (
    "if(inferred, 'inferred from a later notice', NULL)",
    "if(gap, 'gap before', NULL)",
    "if(doubt = 'odd_pct', 'the % looks mistyped', replace(doubt, '_', ' '))",
    "if(name_from_acn, 'name from ACN', NULL)",
    "'held by ' || custodian",
    "if(filings > 1, 'refiled', NULL)",
)
_MOVE = """CASE WHEN driver = 'lending' THEN move || ' (lending)'
    WHEN driver = 'buying' AND move = 'acquired' THEN 'bought' WHEN driver = 'selling' AND move = 'disposed' THEN 'sold'
    ELSE move END"""
_AGE = """if(doubt = 'no_date', 'about ', '')
    || if(age_days < 365, age_days || 'd', printf('%.1fy', age_days / 365.25))"""

_DAY = "if(inferred, valid_from, event_date)"
_VOTES = Column("votes", "votes", Kind.COUNT, True)
_PCT = Column("%", "pct", Kind.PCT, True)
_MEASURES = (Column("holding %", "holding_pct", Kind.PCT), Column("derivative %", "derivative_pct", Kind.PCT))
_CHANGE = (Column("change", "change_votes", Kind.CHANGE), Column("points", "change_points", Kind.POINTS))
_SPLIT = (
    Column("move", _MOVE),
    Column("net bought", "net_bought", Kind.CHANGE),
    Column("lending", "nullif(net_lending, 0)", Kind.CHANGE),
    Column("unexplained", "nullif(unexplained, 0)", Kind.CHANGE),
)


def holdings(answer: DuckDBPyRelation, role: Role, title: str, most: int) -> list[Listing]:
    """The positions that stand, and then those that are set apart."""
    other = _other(role)
    note = _note("'same shares as ' || same_shares_as", *_NOTES)
    columns = [other, Column("group", "holder_group"), Column("since", _DAY, Kind.DATE, True), Column("age", _AGE)]
    columns += [_VOTES, _PCT, *_MEASURES, *_CHANGE, *_split(answer), note]
    if role is Role.HOLDER:
        del columns[1]
    total, shared = answer.aggregate("sum(pct) FILTER (counted), count(same_shares_as) FILTER (NOT stale)").fetchall()[
        0
    ]
    remark = ""
    if role is Role.COMPANY and total:
        remark = f"Together {total:.2f}%{', counting once the shares that a group reports twice' if shared else ''}."
        remark += " That is over 100%: some are of one group, or have gone without a notice." * (total > 100)
    stale = f"Stale: no notice for over {STALE_YEARS} years"
    sections = (
        (title, "stale IS NOT TRUE AND substantial IS NOT FALSE", remark),
        ("Below 5%", "stale IS NOT TRUE AND NOT substantial", "A bidder must file at any level, and owes no Form 605."),
        (stale, "stale", "The holder may still be there, or the company or its closing notice may be gone."),
    )
    first, *others = (_listing(answer.filter(rows), heading, columns, most, note) for heading, rows, note in sections)
    return [first, *(listing for listing in others if listing.total)]


def moves(answer: DuckDBPyRelation, role: Role, title: str, most: int) -> Listing:
    leading = [Column("date", _DAY, Kind.DATE, True), _other(role), Column("form", "form")]
    return _listing(
        answer, title, [*leading, _VOTES, _PCT, *_MEASURES, *_CHANGE, *_split(answer), _note(*_NOTES)], most
    )


def changes(answer: DuckDBPyRelation, title: str, most: int) -> Listing:
    columns = [
        Column("company", "company", always=True),
        Column("ticker", "ticker"),
        Column("holder", "holder", always=True),
        Column("form", "form"),
        Column("date", "event_date", Kind.DATE),
        Column("previous %", "previous_pct", Kind.PCT),
        Column("present %", "present_pct", Kind.PCT),
        _CHANGE[1],
        *_MEASURES,
        Column("crossed", "crossed"),
        Column("late", "if(late, 'late', NULL)"),
        *_split(answer),
        _note(*_NOTES[1:]),
    ]
    return _listing(answer, title, columns, most)


def trades(answer: DuckDBPyRelation, title: str, most: int) -> Listing:
    columns = [
        Column("from", "date_from", Kind.DATE),
        Column("date", "coalesce(date, date_to)", Kind.DATE, True),
        Column("holder", "holder", always=True),
        Column("quantity", "quantity", Kind.CHANGE, True),
        Column("price", "price", Kind.PRICE, True),
        Column("value", "value", Kind.MONEY),
        Column("currency", "currency"),
        Column("class", "if(main_class, NULL, security_class)"),
    ]
    return _listing(answer, title, columns, most)


def prices(answer: DuckDBPyRelation, most: int) -> Listing:
    columns = [
        Column("holder", "holder", always=True),
        Column("period", "period", Kind.DATE),
        Column("side", "side"),
        Column("class", "security_class"),
        Column("from", "first_date", Kind.DATE),
        Column("to", "last_date", Kind.DATE),
        Column("trades", "trades", Kind.COUNT),
        Column("volume", "volume", Kind.COUNT),
        Column("average price", "vwap", Kind.PRICE, True),
        Column("currency", "currency"),
        Column("% priced", "priced_share", Kind.PCT),
    ]
    return _listing(answer.select("*, NULL AS notice_id"), "Prices, weighted by volume", columns, most)


def changes_title(since: dt.date | None) -> str:
    return f"Changes made public since {since}" if since else "Changes that the last run brought"


def _listing(answer: DuckDBPyRelation, title: str, columns: Sequence[Column], most: int, note: str = "") -> Listing:
    found = (
        answer.limit(most + 1)
        .select(", ".join(column.sql for column in columns) + ", source_uri, page, notice_id")
        .fetchall()
    )
    count = len(found) if len(found) <= most else answer.shape[0]
    *values, uris, pages, ids = list(zip(*found[:most], strict=True)) or [()] * (len(columns) + 3)
    shown = [place for place, column in enumerate(columns) if column.always or values[place].count(None) < len(uris)]
    rows = list(zip(*(values[place] for place in shown), strict=True))
    return Listing(title, [columns[place] for place in shown], rows, list(map(Source, uris, pages, ids)), count, note)


def _split(answer: DuckDBPyRelation) -> list[Column]:
    """What made the move, and what the stake is made of."""
    kinds = [name.removesuffix("_share") for name in answer.columns if name.endswith("_share")]
    shares = ", ".join(f"if({kind}_share >= 0.5, printf('%.0f%% {kind}', {kind}_share), NULL)" for kind in kinds)
    return [*_SPLIT, Column("stake", f"nullif(concat_ws(', ', {shares}), '')")]


def _note(*notes: str) -> Column:
    return Column("note", f"nullif(concat_ws(', ', {', '.join(notes)}), '')")


def _other(role: Role) -> Column:
    name = Role.HOLDER.value if role is Role.COMPANY else Role.COMPANY.value
    return Column(name, name, always=True)
