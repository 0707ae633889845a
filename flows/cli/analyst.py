"""`formnlu holders`, `positions`, `history`, `sql` and `aliases`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from flows.cli.options import LakeOption
from formnlu_core.errors import UsageError
from formnlu_core.register.naming import Role
from formnlu_core.register.output import Format, print_answer, printable

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

    from formnlu_core.register.database import Database
    from formnlu_core.register.lookup import Entity

FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the answer.")]
Company = Annotated[str, Argument(help="The company's name or its first words, its ACN or ABN, or its ticker.")]
AsOf = Annotated[str | None, Option(metavar="DATE", help="At the end of this day.", show_default="now")]
Known = Annotated[bool, Option("--known", help="With --as-of: only what had been made public by then.")]

# What a table for the terminal shows of each position. CSV and JSON have every column.
_FIGURES = """format('{:,}', votes) AS votes, printf('%.2f', pct) AS "%",
    if(change_votes > 0, '+', '') || format('{:,}', change_votes) AS change,
    printf('%+.2f', change_points) AS points, move,
    concat_ws(', ', CASE WHEN gap THEN 'gap before' END, replace(doubt, '_', ' '),
        CASE WHEN name_from_acn THEN 'name from ACN' END) AS note"""


def register(app: typer.Typer) -> None:
    for command in (holders, positions, history, sql, aliases):
        app.command()(command)


def holders(
    company: Company, lake: LakeOption, as_of: AsOf = None, known: Known = False, output: FormatOption = Format.TABLE
) -> None:
    """List a company's substantial holders."""
    _standing(Role.COMPANY, company, lake, as_of, known, output)


def positions(
    holder: Annotated[str, Argument(help="The holder's name or its first words, or its ACN or ABN.")],
    lake: LakeOption,
    as_of: AsOf = None,
    known: Known = False,
    every: Annotated[bool, Option("--all", help="Every period, past ones too.")] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """List what a holder holds."""
    if every and as_of:
        raise UsageError("--all gives every period, so it cannot go with --as-of")
    if every:
        _moves(Role.HOLDER, holder, lake, output)
    else:
        _standing(Role.HOLDER, holder, lake, as_of, known, output)


def history(
    company: Company,
    lake: LakeOption,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Also draw it: .png, .svg, .pdf or .jpg.")] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """List every move in a company's register."""
    _moves(Role.COMPANY, company, lake, output, plot)


def sql(
    query: Annotated[str, Argument(help="DuckDB SQL, or - to read it from standard input.")],
    lake: LakeOption,
    output: FormatOption = Format.TABLE,
) -> None:
    """Run SQL, with each of the lake's tables as a view."""
    from formnlu_core.register.database import open_database

    query = sys.stdin.read() if query == "-" else query
    if not query.strip():
        raise UsageError("The query is empty: try 'SHOW TABLES'")
    with open_database(lake) as database:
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
    from formnlu_core.register.aliases import parse_aliases
    from formnlu_core.register.database import open_database
    from formnlu_core.register.freshness import ALIASES, refresh
    from formnlu_core.register.suggestions import Suggestion, suggest_aliases

    with open_database(lake) as database:
        if use:
            written = use.read_bytes()
            parse_aliases(written, str(use))  # a file with a fault must not replace a sound one
            database.lake.store.write(ALIASES, written)
            refresh(database.lake)
            print(f"The register now follows {database.lake.store.uri(ALIASES)}", file=sys.stderr)
        else:
            print_answer(database.rows(Suggestion._fields, suggest_aliases(database)), output)


def _standing(role: Role, name: str, lake: str, as_of: str | None, known: bool, output: Format) -> None:
    from formnlu_core.register import queries
    from formnlu_core.register.database import open_database
    from formnlu_core.register.lookup import find_entity

    with open_database(lake) as database:
        entity = find_entity(database, role, name)
        answer = queries.standing(database, role, entity, as_of, known)
        title = f"{'Holders' if role is Role.COMPANY else 'Positions'} of {_title(entity)}"
        title += f", as {'known on' if known else 'of'} {as_of}" if as_of else ""
        _show(database, role, entity, answer, output, title, f"{_other(role)}, valid_from AS since")


def _moves(role: Role, name: str, lake: str, output: Format, plot: Path | None = None) -> None:
    from formnlu_core.register import queries
    from formnlu_core.register.database import open_database
    from formnlu_core.register.lookup import find_entity

    with open_database(lake) as database:
        entity = find_entity(database, role, name)
        answer = queries.moves(database, role, entity)
        if plot:
            from formnlu_core.register.plot import plot_history

            plot_history(answer, printable(entity.name), plot)
        leading = f"valid_from AS date, {_other(role)}, form"
        _show(database, role, entity, answer, output, f"History of {_title(entity)}", leading)


def _show(
    database: "Database",
    role: Role,
    entity: "Entity",
    answer: "DuckDBPyRelation",
    output: Format,
    title: str,
    leading: str,
) -> None:
    from formnlu_core.register.queries import unplaced_notices

    if output is Format.TABLE:
        print(printable(title), end="\n\n")
        answer = answer.select(f"{leading}, {_FIGURES}")
    print_answer(answer, output)
    if count := unplaced_notices(database, role, entity):
        print(
            f"Notices left out because they name no {_other(role)}: {count:,}. See `formnlu review`.", file=sys.stderr
        )


def _title(entity: "Entity") -> str:
    return f"{entity.name} (ACN {entity.key})" if entity.key.isdigit() else entity.name


def _other(role: Role) -> Role:
    return Role.HOLDER if role is Role.COMPANY else Role.COMPANY
