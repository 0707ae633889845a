"""The register from Python. `lake` is a folder or an `s3://` URI, and each question returns a pandas frame.

A company or a holder is given by name, ACN, ABN or ticker. An unknown or ambiguous one raises `UsageError`. Times are
in UTC, with no time zone attached, since Excel can hold none.
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyRelation

from formnlu_core.errors import UsageError
from formnlu_core.register import queries
from formnlu_core.register.database import Database, open_database
from formnlu_core.register.display.report import write_report
from formnlu_core.register.lookup import find_entity, find_holder_of
from formnlu_core.register.naming import Role
from formnlu_core.register.options import Driver, Period
from formnlu_core.register.queries import Day, Watched
from formnlu_core.register.watchlist import watched_in

__all__ = ["changes", "history", "holder_history", "holders", "positions", "prices", "report", "sql", "trades"]

Lake = str | Path
Watch = str | Path | Iterable[str]  # a file, or the tickers and names themselves


def holders(
    company: str,
    lake: Lake,
    *,
    as_of: Day | None = None,
    known: bool = False,
    since: Day | None = None,
    only: str | None = None,
) -> pd.DataFrame:
    """Who holds the company, largest first: now, or at the end of `as_of`. With `known`, as the market then knew.

    `since` keeps the positions reported from that day on, and `only` those whose last move had that `driver`.
    """
    with _opened(lake) as database:
        entity = find_entity(database, Role.COMPANY, company)
        return _frame(queries.standing(database, Role.COMPANY, entity, as_of, known, since, _driver(only)))


def positions(
    holder: str,
    lake: Lake,
    *,
    as_of: Day | None = None,
    known: bool = False,
    since: Day | None = None,
    only: str | None = None,
) -> pd.DataFrame:
    """What the holder holds, largest first. The options are as for `holders`."""
    with _opened(lake) as database:
        entity = find_entity(database, Role.HOLDER, holder)
        return _frame(queries.standing(database, Role.HOLDER, entity, as_of, known, since, _driver(only)))


def history(company: str, lake: Lake, *, since: Day | None = None, only: str | None = None) -> pd.DataFrame:
    """Every move in the company's register, oldest first."""
    return _moves(Role.COMPANY, company, lake, since, only)


def holder_history(holder: str, lake: Lake, *, since: Day | None = None, only: str | None = None) -> pd.DataFrame:
    """Every move that the holder has made, oldest first."""
    return _moves(Role.HOLDER, holder, lake, since, only)


def changes(
    lake: Lake, *, since: Day | None = None, watch: Watch | None = None, only: str | None = None
) -> pd.DataFrame:
    """The moves that the last run brought, or that became public from `since` on, largest first."""
    with _opened(lake) as database:
        return _frame(queries.changes(database, None, since, _watched(database, watch), _driver(only)))


def trades(company: str, lake: Lake, *, holder: str | None = None, since: Day | None = None) -> pd.DataFrame:
    """Each purchase and sale of the company's securities, once, oldest first."""
    with _opened(lake) as database:
        return _frame(_trades(database, company, holder, since))


def prices(
    company: str, lake: Lake, *, holder: str | None = None, since: Day | None = None, by: str = "all"
) -> pd.DataFrame:
    """The volume-weighted price of those trades for each holder, by `day`, `month`, `quarter`, `year` or `all`."""
    if by not in list(Period):
        raise UsageError(f"`by` is {by!r}, but must be one of {', '.join(Period)}")
    with _opened(lake) as database:
        return _frame(queries.prices(_trades(database, company, holder, since), Period(by)))


def report(
    company: str | None, lake: Lake, *, out: str | Path, since: Day | None = None, watch: Watch | None = None
) -> None:
    """Write an `.html` or `.xlsx` report of the company or, for None, of the changes."""
    with _opened(lake) as database:
        entity = None if company is None else find_entity(database, Role.COMPANY, company)
        write_report(database, Path(out), entity, since, _watched(database, watch))


def sql(query: str, lake: Lake, **parameters: object) -> pd.DataFrame:
    """Run DuckDB SQL, with every table as a view. Each keyword argument fills a `$name` in the query."""
    with _opened(lake) as database:
        answer = database.query(query, **parameters)
        return pd.DataFrame() if answer is None else _frame(answer)


@contextmanager
def _opened(lake: Lake) -> Iterator[Database]:
    with open_database(lake) as database:
        yield database
        for remark in database.remarks:
            warnings.warn(remark, stacklevel=4)


def _frame(answer: DuckDBPyRelation) -> pd.DataFrame:
    frame = answer.df()
    return frame.assign(**{name: frame[name].dt.tz_convert(None) for name in frame.select_dtypes("datetimetz")})


def _moves(role: Role, name: str, lake: Lake, since: Day | None, only: str | None) -> pd.DataFrame:
    with _opened(lake) as database:
        return _frame(queries.moves(database, role, find_entity(database, role, name), since, _driver(only)))


def _trades(database: Database, company: str, holder: str | None, since: Day | None) -> DuckDBPyRelation:
    entity = find_entity(database, Role.COMPANY, company)
    return queries.trades(database, entity, None if holder is None else find_holder_of(database, entity, holder), since)


def _watched(database: Database, watch: Watch | None) -> Watched | None:
    return None if watch is None else watched_in(database, Path(watch) if isinstance(watch, str) else watch)


def _driver(only: str | None) -> Driver | None:
    if only is not None and only not in list(Driver):
        raise UsageError(f"`only` is {only!r}, but must be one of {', '.join(Driver)}")
    return Driver(only) if only else None
