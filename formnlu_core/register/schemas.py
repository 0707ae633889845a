"""The tables that are derived from the notices."""

import pyarrow as pa

from formnlu_core.domain.rows import InterestKind
from formnlu_core.lake.schemas import LODGED_YEAR, TIMESTAMP, Column, Table

_TEXT, _COUNT, _REAL, _DAY, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.date32(), pa.bool_()
_COMPANY = (
    Column("company_key", _TEXT, "The company, the same in all its notices: its ACN, or `name:` and its name."),
    Column("company", _TEXT, "The company's latest name, in its commonest spelling."),
)
_HOLDER = (
    Column("holder_key", _TEXT, "The holder, the same in all its notices: its ACN, or `name:` and its name."),
    Column("holder", _TEXT, "The holder's latest name, in its commonest spelling."),
)
_SOURCE_URI = Column("source_uri", _TEXT, "The notice's file. Of several with the same bytes, the first by name.")
_INTERESTS = {
    InterestKind.OWN: "the holder's own",
    InterestKind.MANAGED: "managed for others",
    InterestKind.LENDING: "lent or borrowed",
    InterestKind.COLLATERAL: "collateral",
    InterestKind.CUSTODIAN: "held as custodian or depositary",
    InterestKind.ASSOCIATE: "an associate's",
}

POSITIONS = Table(
    "positions",
    "A row for each holder, company and period. A Form 605's row marks the end of a holding, and has no length.",
    (
        *_COMPANY,
        Column("ticker", _TEXT, "The company's latest ASX code, where the manifest or a notice gives one."),
        *_HOLDER,
        Column("holder_group", _TEXT, "The group in which the aliases put the holder."),
        Column("joint_holders", _TEXT, "The other holders that the notice's name box gives, parted by semicolons."),
        Column("custodian", _TEXT, "The custodian or nominee that the name box gives as acting for the holder."),
        Column("event_date", _DAY, "The day of the event. Null where it is unknown."),
        Column("valid_from", _DAY, "First day of the period: `event_date`, or a stand-in where that is null."),
        Column("valid_to", _DAY, "The day after the period: that of the next event. Null while the position stands."),
        Column("known_at", TIMESTAMP, "When these figures became public, in UTC."),
        Column("known_until", TIMESTAMP, "When a later event became public, in UTC. Null until one has."),
        Column("known_estimated", _FLAG, "Whether `known_at` is estimated, for want of a release time."),
        Column("late", _FLAG, "Whether it was filed over two business days after the event. Null if unknown."),
        Column("form", _TEXT, "603 opens a position, 604 moves it and 605 closes it. Null on an inferred row."),
        Column("votes", _COUNT, "Votes held. Null on a Form 605, and where `doubt` says why."),
        Column("pct", _REAL, "Voting power, 0-100. Null on a Form 605, and where `doubt` says why."),
        Column("holding_pct", _REAL, "Relevant and deemed interests together, 0-100, where the notice gives that."),
        Column("derivative_pct", _REAL, "The derivative-based percentage, where the notice gives it."),
        Column("short_pct", _REAL, "The offsetting short position percentage, where the notice gives it."),
        Column("substantial", _FLAG, "Whether `pct` or `holding_pct` is 5 or more. Null where both are unknown."),
        Column("previous_pct", _REAL, "Voting power before the event: as the notice gives it, or the row before."),
        Column("previous_holding_pct", _REAL, "`holding_pct` before the event, where the notice gives it."),
        Column("change_votes", _COUNT, "Votes less the Form 604's previous votes, or else those of the row before."),
        Column("change_points", _REAL, "The same change in voting power, in percentage points."),
        Column("implied_total_votes", _COUNT, "All the company's votes, from `votes` and the rounded `pct`."),
        Column(
            "move",
            _TEXT,
            "`opened`, `closed`, `acquired`, `disposed` or `unchanged`; or `diluted` or `concentrated`, where the "
            "company's total did more to move the voting power than the holder did.",
        ),
        Column("net_bought", _COUNT, "Votes bought less votes sold, in the notice's rows. Null if it has none."),
        Column("net_lending", _COUNT, "The net change in votes from borrowing, lending and collateral, likewise."),
        Column("unexplained", _COUNT, "`change_votes` less those two: transfers, issues, and rows that are missing."),
        Column("driver", _TEXT, "The largest of those three: `buying`, `selling`, `lending` or `unexplained`."),
        *(
            Column(f"{kind}_share", _REAL, f"The percentage of the notice's relevant interests that is {words}.")
            for kind, words in _INTERESTS.items()
        ),
        Column("inferred", _FLAG, "Whether only a later Form 604 tells of this period, by its previous figures."),
        Column("gap", _FLAG, "Whether the notice does not follow from the row before, as when one is missing."),
        Column("doubt", _TEXT, "`held_figure`, `held_form`, `no_date`, `no_name`, `odd_pct`, `rival_notices` or null."),
        Column("name_from_acn", _FLAG, "Whether a held or missing name was settled by its ACN in other notices."),
        Column("filings", _COUNT, "Notices that report this event: more than one if it was refiled or amended."),
        Column("notice_id", _TEXT, "The notice whose figures stand."),
        _SOURCE_URI,
        Column("page", _COUNT, "The page of that file that gives the figures, from 1."),
        LODGED_YEAR,
    ),
)
NAMES = Table(
    "names",
    "A row for each way in which the notices name a company or a holder, with the entity that it was resolved to.",
    (
        Column("role", _TEXT, "`company` or `holder`."),
        Column("name", _TEXT, "The name as written. Null where it is held or missing."),
        Column("name_key", _TEXT, "The name without case, accents, spaces or punctuation, and with Ltd spelled out."),
        Column("acn", _TEXT, "The valid ACN that stood beside it."),
        Column("entity_key", _TEXT, "The `company_key` or `holder_key` in `positions`."),
        Column("entity", _TEXT, "The entity's name in `positions`."),
        Column("basis", _TEXT, "What resolved it: `acn`, `name`, `total_votes` or `alias`."),
        Column("notices", _COUNT, "Notices that name it so."),
        Column("tickers", pa.list_(_TEXT), "The company's ASX codes, the latest first."),
    ),
)
TRADES = Table(
    "trades",
    "A row for each purchase or sale, once, however many of its holder's notices or rows state it.",
    (
        *_COMPANY,
        *_HOLDER,
        Column("date", _DAY, "Day of the trade. Null for a range."),
        Column("date_from", _DAY, "First day of a range."),
        Column("date_to", _DAY, "Last day of a range."),
        Column("side", _TEXT, "`buy` or `sell`."),
        Column("quantity", _REAL, "Securities traded: negative for a sale."),
        Column("price", _REAL, "The price of each security: as given, or the total over the quantity."),
        Column("value", _REAL, "The sum paid or received, never negative: as given, or price times quantity."),
        Column("currency", _TEXT, "ISO 4217 code of those two. Null where the page gives a bare number."),
        Column("security_class", _TEXT, "Class of the securities, as written."),
        Column("main_class", _FLAG, "False for options, notes, depositary receipts and the like."),
        Column("person", _TEXT, "Whose relevant interest changed."),
        Column("notice_id", _TEXT, "The first notice that states it."),
        Column("row", _COUNT, "Its `row` in `transactions`."),
        _SOURCE_URI,
        Column("page", _COUNT, "The page of that file on which the row stands, from 1."),
        LODGED_YEAR,
    ),
)
REGISTER_TABLES = {table.name: table for table in (POSITIONS, NAMES, TRADES)}
