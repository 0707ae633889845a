"""The tables that are derived from the notices."""

import pyarrow as pa

from formnlu_core.lake.schemas import LODGED_YEAR, TIMESTAMP, Column, Table

_TEXT, _COUNT, _REAL, _DAY, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.date32(), pa.bool_()

POSITIONS = Table(
    "positions",
    "A row for each holder, company and period. A Form 605's row marks the end of a holding, and has no length.",
    (
        Column("company_key", _TEXT, "The company, the same in all its notices: its ACN, or `name:` and its name."),
        Column("company", _TEXT, "The company's latest name, in its commonest spelling."),
        Column("ticker", _TEXT, "The company's latest ASX code, where the manifest or a notice gives one."),
        Column("holder_key", _TEXT, "The holder, the same in all its notices: its ACN, or `name:` and its name."),
        Column("holder", _TEXT, "The holder's latest name, in its commonest spelling."),
        Column("valid_from", _DAY, "First day of the period: the day of the event."),
        Column("valid_to", _DAY, "The day after the period: that of the next event. Null while the position stands."),
        Column("known_at", TIMESTAMP, "When these figures became public, in UTC."),
        Column("known_until", TIMESTAMP, "When a later event became public, in UTC. Null until one has."),
        Column("known_estimated", _FLAG, "Whether `known_at` is estimated, for want of a release time."),
        Column("form", _TEXT, "603 opens a position, 604 moves it and 605 closes it."),
        Column("votes", _COUNT, "Votes held. Null on a Form 605, and where `doubt` says why."),
        Column("pct", _REAL, "Voting power, 0-100. Null on a Form 605, and where `doubt` says why."),
        Column("change_votes", _COUNT, "Votes less the Form 604's previous votes, or else those of the row before."),
        Column("change_points", _REAL, "The same change in voting power, in percentage points."),
        Column("implied_total_votes", _COUNT, "All the company's votes, from `votes` and the rounded `pct`."),
        Column(
            "move",
            _TEXT,
            "`opened`, `closed`, `acquired`, `disposed` or `unchanged`; or `diluted` or `concentrated`, where the "
            "company's total did more to move the voting power than the holder did.",
        ),
        Column("gap", _FLAG, "Whether the notice does not follow from the row before, as when one is missing."),
        Column("doubt", _TEXT, "`held_figure`, `no_date`, `no_name` or `rival_notices`. Null where there is none."),
        Column("name_from_acn", _FLAG, "Whether a held or missing name was settled by its ACN in other notices."),
        Column("filings", _COUNT, "Notices that report this event: more than one if it was refiled or amended."),
        Column("notice_id", _TEXT, "The notice whose figures stand."),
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
        Column("basis", _TEXT, "What resolved it: `acn`, `name` or `alias`."),
        Column("notices", _COUNT, "Notices that name it so."),
        Column("tickers", pa.list_(_TEXT), "The company's ASX codes, the latest first."),
    ),
)
REGISTER_TABLES = {table.name: table for table in (POSITIONS, NAMES)}
