"""The register from Python. `lake` is a folder or an `s3://` URI, and each function returns a pandas frame.

A company or a holder is given by name, ACN, ABN or ticker. An unknown or ambiguous one raises `UsageError`.
"""

from pathlib import Path

import pandas as pd

from formnlu_core.register import queries
from formnlu_core.register.database import open_database
from formnlu_core.register.lookup import find_entity
from formnlu_core.register.naming import Role
from formnlu_core.register.queries import Day

__all__ = ["history", "holder_history", "holders", "positions", "sql"]


def holders(company: str, lake: str | Path, *, as_of: Day | None = None, known: bool = False) -> pd.DataFrame:
    """Who holds the company, largest first: now, or at the end of `as_of`. With `known`, as the market then knew."""
    return _standing(Role.COMPANY, company, lake, as_of, known)


def positions(holder: str, lake: str | Path, *, as_of: Day | None = None, known: bool = False) -> pd.DataFrame:
    """What the holder holds, largest first. `as_of` and `known` are as for `holders`."""
    return _standing(Role.HOLDER, holder, lake, as_of, known)


def history(company: str, lake: str | Path) -> pd.DataFrame:
    """Every move in the company's register, oldest first."""
    return _moves(Role.COMPANY, company, lake)


def holder_history(holder: str, lake: str | Path) -> pd.DataFrame:
    """Every move that the holder has made, oldest first."""
    return _moves(Role.HOLDER, holder, lake)


def sql(query: str, lake: str | Path, **parameters: object) -> pd.DataFrame:
    """Run DuckDB SQL, with every table as a view. Each keyword argument fills a `$name` in the query."""
    with open_database(lake) as database:
        answer = database.query(query, **parameters)
        return pd.DataFrame() if answer is None else answer.df()


def _standing(role: Role, name: str, lake: str | Path, as_of: Day | None, known: bool) -> pd.DataFrame:
    with open_database(lake) as database:
        return queries.standing(database, role, find_entity(database, role, name), as_of, known).df()


def _moves(role: Role, name: str, lake: str | Path) -> pd.DataFrame:
    with open_database(lake) as database:
        return queries.moves(database, role, find_entity(database, role, name)).df()
