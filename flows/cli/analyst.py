"""`formnlu holders`, `positions`, `history`, `changes`, `trades`, `report`, `sql` and `aliases`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from flows.cli.options import LakeOption
from formnlu_core.errors import UsageError
from formnlu_core.register.naming import Role
from formnlu_core.register.options import Driver, Period
from formnlu_core.register.output import CUT_SHORT, MOST_ROWS, Format, print_answer, print_columns, printable

if TYPE_CHECKING:
    from formnlu_core.register.database import Database
    from formnlu_core.register.display.listings import Listing
    from formnlu_core.register.lookup import Entity
    from formnlu_core.register.queries import Watched

_COMPANY = "The company's name or some words of it, its ACN or ABN, or its ticker."
FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the answer.")]
Company = Annotated[str, Argument(help=_COMPANY)]
AsOf = Annotated[str | None, Option(metavar="DATE", help="At the end of this day.", show_default="now")]
Known = Annotated[bool, Option("--known", help="With --as-of: only what had been made public by then.")]
Since = Annotated[str | None, Option(metavar="DATE", help="Only what happened on or after this day.")]
Only = Annotated[Driver | None, Option(case_sensitive=False, help="Only moves that were mostly this.")]
Watch = Annotated[
    Path | None, Option(metavar="FILE", exists=True, dir_okay=False, help="Keep to the tickers or names in this list.")
]


def register(app: typer.Typer) -> None:
    for command in (holders, positions, history, changes, trades, report, sql, aliases):
        app.command()(command)


def holders(
    company: Company,
    lake: LakeOption,
    as_of: AsOf = None,
    known: Known = False,
    since: Since = None,
    only: Only = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """List a company's substantial holders."""
    _standing(Role.COMPANY, company, lake, as_of, known, since, only, output)


def positions(
    holder: Annotated[str, Argument(help="The holder's name or some words of it, or its ACN or ABN.")],
    lake: LakeOption,
    as_of: AsOf = None,
    known: Known = False,
    every: Annotated[bool, Option("--all", help="Every period, past ones too.")] = False,
    since: Since = None,
    only: Only = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """List what a holder holds."""
    if every and as_of:
        raise UsageError("--all gives every period, so it cannot go with --as-of")
    if every:
        _moves(Role.HOLDER, holder, lake, since, only, output)
    else:
        _standing(Role.HOLDER, holder, lake, as_of, known, since, only, output)


def history(
    company: Company,
    lake: LakeOption,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Also draw it: .png, .svg, .pdf or .jpg.")] = None,
    since: Since = None,
    only: Only = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """List every move in a company's register."""
    _moves(Role.COMPANY, company, lake, since, only, output, plot)


def changes(
    lake: LakeOption,
    since: Annotated[
        str | None, Option(metavar="DATE", help="What became public on or after this day.", show_default="the last run")
    ] = None,
    watch: Watch = None,
    only: Only = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """List the moves that the last run brought, largest first."""
    from formnlu_core.register import queries
    from formnlu_core.register.display import listings

    with _opened(lake) as database:
        day = None if since is None else queries.day_of(since)
        answer = queries.changes(database, None, day, _watched(database, watch), only)
        if output is Format.TABLE:
            _print(listings.changes(answer, listings.changes_title(day), MOST_ROWS))
        else:
            print_answer(answer, output)
        if not day and (count := queries.unlisted_documents(database)):
            print(f"Documents that await review and are not listed: {count:,}. See `formnlu review`.", file=sys.stderr)


def trades(
    company: Company,
    lake: LakeOption,
    holder: Annotated[str | None, Option(help="Only this holder's.")] = None,
    since: Since = None,
    by: Annotated[
        Period | None, Option(case_sensitive=False, help="Give only the volume-weighted prices, for each such period.")
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """List each purchase and sale of a company's securities, and the prices paid."""
    from formnlu_core.register import queries
    from formnlu_core.register.display import listings
    from formnlu_core.register.lookup import find_entity, find_holder_of

    with _opened(lake) as database:
        entity = find_entity(database, Role.COMPANY, company)
        one = None if holder is None else find_holder_of(database, entity, holder)
        answer = queries.trades(database, entity, one, since)
        if output is not Format.TABLE:
            print_answer(queries.prices(answer, by) if by else answer, output)
            return
        listed = [] if by else [listings.trades(answer, f"Trades in {entity.title}", MOST_ROWS)]
        _print(*listed, listings.prices(queries.prices(answer, by or Period.ALL), MOST_ROWS))


def report(
    lake: LakeOption,
    out: Annotated[Path, Option(metavar="FILE", dir_okay=False, help="The file to write: .html or .xlsx.")],
    company: Annotated[str | None, Argument(help=_COMPANY, show_default="the changes")] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Only the moves and trades from this day on.")] = None,
    watch: Watch = None,
) -> None:
    """Write a company's register, or the morning's changes, as a page or a workbook."""
    from formnlu_core.register.display.report import write_report
    from formnlu_core.register.lookup import find_entity

    with _opened(lake) as database:
        entity = None if company is None else find_entity(database, Role.COMPANY, company)
        write_report(database, out, entity, since, _watched(database, watch))
    print(f"Wrote {out}", file=sys.stderr)


def sql(
    query: Annotated[str, Argument(help="DuckDB SQL, or - to read it from standard input.")],
    lake: LakeOption,
    output: FormatOption = Format.TABLE,
) -> None:
    """Run SQL, with each of the lake's tables as a view."""
    query = sys.stdin.read() if query == "-" else query
    if not query.strip():
        raise UsageError("The query is empty: try 'SHOW TABLES'")
    with _opened(lake) as database:
        if (answer := database.query(query)) is not None:
            print_answer(answer, output)


def aliases(
    lake: LakeOption,
    use: Annotated[
        Path | None, Option(metavar="CSV", exists=True, dir_okay=False, help="Make this the lake's aliases.csv.")
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Suggest names that may be of one entity, or put a file of aliases in force."""
    from formnlu_core.register.suggestions import Suggestion, suggest_aliases

    with _opened(lake) as database:
        if use:
            from formnlu_core.register.publishing import adopt_aliases

            database.remarks = adopt_aliases(database.lake, use)
            print(f"The register of {database.lake.location} now follows these aliases.", file=sys.stderr)
        else:
            print_answer(database.rows(Suggestion._fields, suggest_aliases(database)), output)


@contextmanager
def _opened(lake: str) -> Iterator["Database"]:
    from formnlu_core.register.database import open_database

    with open_database(lake) as database:
        yield database
        for remark in database.remarks:
            print(printable(remark), file=sys.stderr)


def _standing(
    role: Role,
    name: str,
    lake: str,
    as_of: str | None,
    known: bool,
    since: str | None,
    only: Driver | None,
    output: Format,
) -> None:
    from formnlu_core.register import queries
    from formnlu_core.register.display import listings
    from formnlu_core.register.lookup import find_entity

    with _opened(lake) as database:
        entity = find_entity(database, role, name)
        answer = queries.standing(database, role, entity, as_of, known, since, only)
        title = f"{'Holders' if role is Role.COMPANY else 'Positions'} of {entity.title}"
        title += f", as {'known on' if known else 'of'} {as_of}" if as_of else ""
        if output is Format.TABLE:
            _print(*listings.holdings(answer, role, title, MOST_ROWS))
        else:
            print_answer(answer, output)
        _mention_unplaced(database, role, entity)


def _moves(
    role: Role, name: str, lake: str, since: str | None, only: Driver | None, output: Format, plot: Path | None = None
) -> None:
    from formnlu_core.register import queries
    from formnlu_core.register.display import listings
    from formnlu_core.register.lookup import find_entity

    with _opened(lake) as database:
        entity = find_entity(database, role, name)
        answer = queries.moves(database, role, entity, since, only)
        if plot:
            from formnlu_core.register.display.plot import plot_history

            plot_history(queries.moves(database, role, entity, since), printable(entity.name), plot)
        if output is Format.TABLE:
            _print(listings.moves(answer, role, f"History of {entity.title}", MOST_ROWS))
        else:
            print_answer(answer, output)
        _mention_unplaced(database, role, entity)


def _watched(database: "Database", watch: Path | None) -> "Watched | None":
    if watch is None:
        return None
    from formnlu_core.register.watchlist import watched_in

    return watched_in(database, watch)


def _print(*found: "Listing") -> None:
    for place, listing in enumerate(found):
        print("\n" * (place > 0) + printable(listing.title), end="\n\n")
        if listing.rows:
            print_columns(listing.headings, listing.texts(), [*(c.kind.is_number for c in listing.columns), False])
        else:
            print("None.")
        if listing.note:
            print(f"\n{listing.note}")
        if listing.total > len(listing.rows):
            print(CUT_SHORT, file=sys.stderr)


def _mention_unplaced(database: "Database", role: Role, entity: "Entity") -> None:
    from formnlu_core.register.queries import unplaced_notices

    if count := unplaced_notices(database, role, entity):
        other = Role.HOLDER if role is Role.COMPANY else Role.COMPANY
        print(f"Notices left out because they name no {other}: {count:,}. See `formnlu review`.", file=sys.stderr)
