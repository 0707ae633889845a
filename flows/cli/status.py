"""`formnlu status`: the last runs, the coverage, and the failures."""

import datetime as dt
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli import options

if TYPE_CHECKING:
    from formnlu_core.ingestion.status import LakeStatus

MOST_REASONS = 20
OVERDUE = 3  # the exit code
OVERDUE_HOURS = 26  # a day, and room for a change of the clocks and a longer run


def register(app: typer.Typer) -> None:
    app.command()(status)


def status(
    lake: options.LakeOption,
    runs: Annotated[int, typer.Option(min=0, help="How many of the last runs to show.")] = 10,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    overdue_after: Annotated[
        float, typer.Option(min=0, max=1e6, metavar="HOURS", help="How long after an ingest the next is overdue.")
    ] = OVERDUE_HOURS,
    check: Annotated[bool, typer.Option("--check", help=f"Exit {OVERDUE} if an ingest is overdue.")] = False,
) -> None:
    """Say what has happened in a lake."""
    import msgspec

    from formnlu_core.ingestion.status import lake_status
    from formnlu_core.lake.lake import Lake

    found = lake_status(Lake.open(lake), runs, dt.timedelta(hours=overdue_after))
    if json:
        print(msgspec.json.encode(found).decode())
    else:
        _show(found, overdue_after)
    if check and found.overdue:
        raise typer.Exit(OVERDUE)


def _show(found: "LakeStatus", overdue_after: float) -> None:
    from flows.cli.terminal import print_table
    from formnlu_core.domain.records import Status

    if not found.last_ingest:
        print("Overdue: no ingest has completed.")
    elif found.overdue:
        print(f"Overdue: the last ingest completed on {_local(found.last_ingest)}, over {overdue_after:g} hours ago.")
    else:
        print(f"The last ingest completed on {_local(found.last_ingest)}.")
    print_table(
        "Last runs",
        ("started", "command", "state", "read", "failed", "unchanged", "seconds", "error or warning"),
        (
            (
                _local(run.started_at),
                run.command,
                run.state,
                *(f"{count:,}" for count in (run.documents, run.failed, run.unchanged)),
                None if run.seconds is None else f"{run.seconds:,.0f}",
                run.error or run.warning,
            )
            for run in found.runs
        ),
    )
    print_table(
        "Documents by year and carrier",
        ("year", "carrier", *Status),
        ((row.year, row.carrier, *(f"{count:,}" for count in row.statuses.values())) for row in found.coverage),
    )
    if found.failures:
        print_table(
            "Failures by reason" + (f" (the {MOST_REASONS} commonest)" if len(found.failures) > MOST_REASONS else ""),
            ("documents", "reason", "for example"),
            ((f"{row.documents:,}", row.reason, row.example) for row in found.failures[:MOST_REASONS]),
        )


def _local(time: dt.datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M %Z}"
