"""The register's questions. Each answer is a DuckDB relation."""

import datetime as dt
import json
from collections.abc import Mapping, Sequence
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyRelation

from formnlu_core.errors import UsageError
from formnlu_core.register.database import Database
from formnlu_core.register.lookup import Entity
from formnlu_core.register.naming import Role
from formnlu_core.register.options import STALE_YEARS, THRESHOLDS, Driver, Period

Day = dt.date | str
Watched = Mapping[Role, Sequence[str]]  # keys
_COLUMNS = "* EXCLUDE (year)"

# Unrelated holders can take the same round parcel in a placement, but hardly the same odd number.
_SAME_SHARES = """other.holder_group = held.holder_group
    OR list_contains(split(lower(other.joint_holders), '; '), lower(held.holder))
    OR list_contains(split(lower(held.joint_holders), '; '), lower(other.holder))
    OR other.votes = held.votes
        AND (held.votes % 10000 != 0 OR split(other.holder, ' ')[1] = split(held.holder, ' ')[1])"""
_RANK = "(-coalesce({0}.pct, 0), {0}.age_days, {0}.holder_key)"

# Before a Form 603, and after a Form 605, all that is known is that the holder had less than 5%.
_BEFORE = """CASE WHEN form = '603' THEN 0 WHEN t > 5 THEN previous_pct
    ELSE coalesce(greatest(previous_pct, previous_holding_pct), if(form = '605', 5, NULL)) END"""
_AFTER = "CASE WHEN form = '605' THEN 0 WHEN t > 5 THEN pct ELSE greatest(pct, holding_pct) END"
_UP = f"[t FOR t IN {list(THRESHOLDS)}::DOUBLE[] IF {_BEFORE} < t AND t <= {_AFTER}]"
_DOWN = f"[t FOR t IN {list(THRESHOLDS[::-1])}::DOUBLE[] IF {_AFTER} < t AND t <= {_BEFORE}]"
_CROSSED = f"""if(doubt IN ('odd_pct', 'no_name'), NULL, nullif(replace(concat_ws(', ',
    nullif(array_to_string({_UP}, '%, '), '') || '% up', nullif(array_to_string({_DOWN}, '%, '), '') || '% down'
), '.0%', '%'), ''))"""
_LEAST_MOVE = """CASE form WHEN '603' THEN greatest(greatest(pct, holding_pct) - 5, 0)
    WHEN '605' THEN greatest(previous_pct - 5, 0)
    ELSE greatest(abs(change_points), abs(holding_pct - previous_holding_pct)) END"""
_LEADING = "company, ticker, holder, form, event_date, previous_pct"


def standing(
    database: Database,
    role: Role,
    entity: Entity,
    as_of: Day | None = None,
    known: bool = False,
    since: Day | None = None,
    driver: Driver | None = None,
) -> DuckDBPyRelation:
    """A company's or a holder's positions, now or at the end of a day: as they were, or as the market knew them."""
    day = f"DATE '{today() if as_of is None else day_of(as_of)}'"
    if as_of is None:
        period = "valid_to IS NULL"
    elif known:
        moment = f"timezone('Australia/Sydney', ({day} + 1)::TIMESTAMP)"
        period = f"known_at <= {moment} AND coalesce(known_until > {moment}, true)"
    else:
        period = f"valid_from <= {day} AND coalesce(valid_to > {day}, true)"
    return database.keep(
        "_standing",
        f"""WITH held AS MATERIALIZED (
            SELECT {_COLUMNS}, {day} - valid_from AS age_days, valid_from < {day} - INTERVAL {STALE_YEARS} YEAR AS stale
            FROM positions WHERE {role}_key = $key AND {period} {_since("valid_from", since)} {_driven(driver)})
        SELECT held.*, other.holder AS same_shares_as,
            coalesce(held.substantial AND NOT held.stale AND held.pct IS NOT NULL, false) AND other.holder IS NULL
                AND held.doubt IS DISTINCT FROM 'odd_pct' AS counted
        FROM held LEFT JOIN held other ON other.company_key = held.company_key AND other.stale = held.stale
            AND other.doubt IS DISTINCT FROM 'odd_pct'
            AND {_RANK.format("other")} < {_RANK.format("held")} AND ({_SAME_SHARES})
        QUALIFY row_number() OVER (PARTITION BY held.company_key, held.holder_key ORDER BY {_RANK.format("other")}) = 1
        ORDER BY held.stale, held.pct DESC NULLS LAST, held.holder, held.company, held.notice_id""",
        key=entity.key,
    )


def moves(
    database: Database, role: Role, entity: Entity, since: Day | None = None, driver: Driver | None = None
) -> DuckDBPyRelation:
    """Every period of a company or a holder, oldest first."""
    return database.query(
        f"""SELECT {_COLUMNS} FROM positions WHERE {role}_key = $key {_since("valid_from", since)} {_driven(driver)}
        ORDER BY valid_from, holder, company, valid_to NULLS LAST, form, notice_id""",
        key=entity.key,
    )


def last_run(database: Database) -> str:
    """The last run that brought a notice. To read old ones again brings no news."""
    runs = "SELECT run_id FROM runs WHERE runs.notices > 0 AND command != 'reprocess' ORDER BY started_at DESC LIMIT 1"
    found = (
        database.query(runs).fetchall() or database.query("SELECT arg_max(run_id, read_at) FROM documents").fetchall()
    )
    return str(found[0][0] or "")


def changes(
    database: Database,
    run_id: str | None = None,
    since: Day | None = None,
    watched: Watched | None = None,
    driver: Driver | None = None,
) -> DuckDBPyRelation:
    """The moves that a run brought, or that became public on or after a day, largest first."""
    if since is None:
        brought = "SELECT document_id, status FROM documents WHERE run_id = $run"
        database.keep("_brought", brought, run=run_id or last_run(database))
        chosen = "notice_id[:64] IN (SELECT document_id FROM _brought)"
        # A night's notices are of a year or two, and the other years' files need not be read whole.
        years = database.query(f"SELECT DISTINCT year FROM positions WHERE {chosen}").fetchall()
        chosen += f" AND year IN ({', '.join(str(year) for (year,) in years) or 0})"
    else:
        chosen = f"known_at > timezone('Australia/Sydney', TIMESTAMP '{day_of(since)}')"
    if watched is not None:
        keys = (f"""{role}_key IN (SELECT unnest(from_json(${role}, '["VARCHAR"]')))""" for role in Role)
        chosen += f" AND ({' OR '.join(keys)})"
    parameters = {role.value: json.dumps(keys) for role, keys in (watched or {}).items()}
    return database.query(
        f"""WITH chosen AS MATERIALIZED (FROM positions WHERE NOT inferred AND {chosen} {_driven(driver)})
        SELECT {_LEADING}, pct AS present_pct, change_points, {_CROSSED} AS crossed, late,
            * EXCLUDE ({_LEADING}, change_points, late, inferred, year)
        FROM chosen ORDER BY {_LEAST_MOVE} DESC NULLS LAST, company, holder, valid_from, notice_id""",
        **parameters,
    )


def trades(
    database: Database, company: Entity, holder: Entity | None = None, since: Day | None = None
) -> DuckDBPyRelation:
    """A company's purchases and sales, oldest first."""
    return database.keep(
        "_traded",
        f"""SELECT {_COLUMNS} FROM trades WHERE company_key = $company AND ($holder = '' OR holder_key = $holder)
            {_since("coalesce(date, date_to)", since)}
        ORDER BY coalesce(date, date_to), holder, notice_id, row""",
        company=company.key,
        holder=holder.key if holder else "",
    )


def prices(found: DuckDBPyRelation, by: Period) -> DuckDBPyRelation:
    """The volume-weighted price of those trades: a row for each holder, period, side, class and currency."""
    day = "coalesce(date, date_to)"
    period = "NULL::DATE" if by is Period.ALL else f"date_trunc('{by}', {day})::DATE"
    group = "holder_key, period, side, security_class"
    answer = found.query(
        "_trades",
        f"""SELECT any_value(company) AS company, any_value(holder) AS holder, period, side, security_class,
            min(coalesce(date, date_from)) AS first_date, max({day}) AS last_date, count(*) AS trades,
            sum(abs(quantity)) AS volume, priced_in AS currency,
            round(sum(price * abs(quantity)) / sum(abs(quantity)) FILTER (price > 0), 6) AS vwap,
            round(sum(value), 2) AS value,
            round(100 * coalesce(sum(abs(quantity)) FILTER (price > 0), 0) / sum(abs(quantity)), 1) AS priced_share,
            any_value(company_key) AS company_key, holder_key,
            arg_min(source_uri, ({day}, notice_id, row)) AS source_uri, arg_min(page, ({day}, notice_id, row)) AS page,
            string_agg(DISTINCT source_uri, '; ' ORDER BY source_uri) AS sources
        FROM (
            -- A trade with no price counts against the coverage of the usual currency.
            SELECT *, if(price > 0, currency, nullif(mode(coalesce(currency, '')) FILTER (price > 0)
                OVER (PARTITION BY {group}), '')) AS priced_in
            FROM (SELECT * REPLACE (if(main_class, NULL, security_class) AS security_class), {period} AS period
                FROM _trades))
        GROUP BY {group}, priced_in ORDER BY holder, holder_key, period, side, security_class NULLS FIRST, currency""",
    )
    assert answer is not None  # as it is for a statement that gives no rows
    return answer


def unplaced_notices(database: Database, role: Role, entity: Entity) -> int:
    """How many of the entity's notices are in no position, because the other party's name is held or missing."""
    (count,) = database.query(
        f"""SELECT (SELECT sum(names.notices) FROM names WHERE role = '{role}' AND entity_key = $key)
            - (SELECT coalesce(sum(filings), 0) FROM positions WHERE {role}_key = $key)""",
        key=entity.key,
    ).fetchall()[0]
    return max(int(count), 0)


def unlisted_documents(database: Database) -> int:
    """Of the run whose `changes` were asked for, the documents in review and in no position, as if a name is held."""
    waiting = "SELECT DISTINCT document_id FROM _brought WHERE status = 'needs_review'"
    placed = f"SELECT notice_id[:64] AS document_id FROM positions WHERE document_id IN ({waiting})"
    return len(database.query(f"{waiting} EXCEPT {placed}").fetchall())


def today() -> dt.date:
    return dt.datetime.now(ZoneInfo("Australia/Sydney")).date()


def day_of(day: Day) -> dt.date:
    if isinstance(day, dt.datetime):
        return day.date()
    if isinstance(day, dt.date):
        return day
    from formnlu_core.normalise.dates import parse_date

    if parsed := parse_date(day):
        return parsed
    raise UsageError(f"{day!r} is not a date: write it as 2024-06-30, 30/06/2024 or '30 June 2024'")


def _since(column: str, since: Day | None) -> str:
    return "" if since is None else f"AND {column} >= DATE '{day_of(since)}'"


def _driven(driver: Driver | None) -> str:
    return f"AND driver = '{Driver(driver)}'" if driver else ""
