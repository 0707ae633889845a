"""A report to hand to someone with no terminal: a company's register, or the morning's changes."""

from pathlib import Path

from duckdb import DuckDBPyRelation

from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.register import queries
from formnlu_core.register.database import Database
from formnlu_core.register.display import listings
from formnlu_core.register.display.listings import Listing
from formnlu_core.register.lookup import Entity
from formnlu_core.register.naming import Role
from formnlu_core.register.options import Period
from formnlu_core.register.queries import Day, Watched

MOST_ROWS = {".html": 1000, ".htm": 1000, ".xlsx": 1_000_000}  # in one listing
MOST_CROPS = 8  # each costs the rendering of a page


def write_report(
    database: Database, file: Path, company: Entity | None, since: Day | None = None, watched: Watched | None = None
) -> None:
    if (suffix := file.suffix.lower()) not in MOST_ROWS:
        raise UsageError(f"Cannot tell the kind of report from {file.name!r}: end it in .html or .xlsx")
    if company and watched is not None:
        raise UsageError("A watch list is for the report of changes, so it cannot go with a company")
    most, is_workbook, chart = MOST_ROWS[suffix], suffix == ".xlsx", None
    since = None if since is None else queries.day_of(since)
    subtitle = f"From substantial-holder notices, as at {queries.today():%-d %B %Y}."
    if company:
        history = queries.moves(database, Role.COMPANY, company)
        title, found = company.title, _of_company(database, company, since, most)
        if tickers := history.filter("ticker IS NOT NULL").select("ticker").limit(1).fetchall():
            subtitle = f"ASX: {tickers[0][0]}. {subtitle}"
        subtitle += f" Moves and trades since {since}." * bool(since)
        chart = _chart(history, "png" if is_workbook else "svg")
    else:
        changes = queries.changes(database, None, since, watched)
        title, found = listings.changes_title(since), [listings.changes(changes, "Moves, largest first", most)]

    if is_workbook:
        from formnlu_core.register.display.workbook import as_workbook

        data = as_workbook(title, subtitle, found, chart)
    else:
        from formnlu_core.register.display.crops import crops_of
        from formnlu_core.register.display.page import as_page

        data = as_page(title, subtitle, found, chart, dict(crops_of(database, found[0].sources[:MOST_CROPS])))
    try:
        file.write_bytes(data)
    except OSError as error:
        raise FormnluError(f"Cannot write {file}: {error.strerror}") from None


def _of_company(database: Database, company: Entity, since: Day | None, most: int) -> list[Listing]:
    moves = queries.moves(database, Role.COMPANY, company, since).order(
        "valid_from DESC, holder, valid_to DESC NULLS FIRST"
    )
    trades = queries.trades(database, company, None, since)
    latest = trades.order("coalesce(date, date_to) DESC, holder, notice_id, row")
    return [
        *listings.holdings(queries.standing(database, Role.COMPANY, company), Role.COMPANY, "Holders", most),
        listings.moves(moves, Role.COMPANY, "Moves, latest first", most),
        listings.prices(queries.prices(trades, Period.ALL), most),
        listings.trades(latest, "Trades, latest first", most),
    ]


def _chart(history: DuckDBPyRelation, kind: str) -> bytes:
    from formnlu_core.register.display.plot import draw_history

    return draw_history(history, "Voting power", kind, inches=(13, 3.6))
