"""`formnlu status`: the last runs, the coverage, and the failures."""

from typing import Annotated

import typer

from flows.cli import options

MOST_REASONS = 20


def register(app: typer.Typer) -> None:
    app.command()(status)


def status(
    lake: options.LakeOption,
    runs: Annotated[int, typer.Option(min=0, help="How many of the last runs to show.")] = 10,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Say what has happened in a lake."""
    import msgspec

    from flows.cli.terminal import print_table
    from formnlu_core.domain.records import Status
    from formnlu_core.ingestion.status import lake_status
    from formnlu_core.lake.lake import Lake

    found = lake_status(Lake.open(lake), runs)
    if json:
        print(msgspec.json.encode(found).decode())
        return
    print_table(
        "Last runs",
        ("started", "command", "state", "read", "failed", "unchanged", "seconds", "error"),
        (
            (
                f"{run.started_at.astimezone():%Y-%m-%d %H:%M %Z}",
                run.command,
                run.state,
                *(f"{count:,}" for count in (run.documents, run.failed, run.unchanged)),
                None if run.seconds is None else f"{run.seconds:,.0f}",
                run.error,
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
