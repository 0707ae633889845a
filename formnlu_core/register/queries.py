"""The register's questions. Each answer is a selection of rows from `positions`."""

import datetime as dt

from duckdb import DuckDBPyRelation

from formnlu_core.errors import UsageError
from formnlu_core.normalise.dates import parse_date
from formnlu_core.register.database import Database
from formnlu_core.register.lookup import Entity
from formnlu_core.register.naming import Role

Day = dt.date | str
_COLUMNS = "* EXCLUDE (year)"


def standing(database: Database, role: Role, entity: Entity, as_of: Day | None, known: bool) -> DuckDBPyRelation:
    """A company's or a holder's positions, now or at the end of a day: as they were, or as the market knew them."""
    if as_of is None:
        period, parameters = "valid_to IS NULL", {}
    elif known:
        moment = "timezone('Australia/Sydney', ($day + 1)::TIMESTAMP)"
        period = f"known_at <= {moment} AND coalesce(known_until > {moment}, true)"
        parameters = {"day": _day(as_of)}
    else:
        period, parameters = "valid_from <= $day AND coalesce(valid_to > $day, true)", {"day": _day(as_of)}
    return database.query(
        f"""SELECT {_COLUMNS} FROM positions WHERE {role}_key = $key AND {period}
        ORDER BY pct DESC NULLS LAST, holder, company, notice_id""",
        key=entity.key,
        **parameters,
    )


def moves(database: Database, role: Role, entity: Entity) -> DuckDBPyRelation:
    """Every period of a company or a holder, oldest first."""
    return database.query(
        f"""SELECT {_COLUMNS} FROM positions WHERE {role}_key = $key
        ORDER BY valid_from, holder, company, valid_to NULLS LAST, form, notice_id""",
        key=entity.key,
    )


def unplaced_notices(database: Database, role: Role, entity: Entity) -> int:
    """How many of the entity's notices are in no position, because the other party's name is held or missing."""
    (count,) = database.query(
        f"""SELECT (SELECT sum(notices) FROM names WHERE role = '{role}' AND entity_key = $key)
            - (SELECT coalesce(sum(filings), 0) FROM positions WHERE {role}_key = $key)""",
        key=entity.key,
    ).fetchall()[0]
    return max(int(count), 0)


def _day(day: Day) -> dt.date:
    if isinstance(day, dt.datetime):
        return day.date()
    if isinstance(day, dt.date):
        return day
    if parsed := parse_date(day):
        return parsed
    raise UsageError(f"{day!r} is not a date: write it as 2024-06-30, 30/06/2024 or '30 June 2024'")
