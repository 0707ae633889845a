"""The commands that write the lake: `ingest`, `backfill`, `reprocess`, `serve` and `forget`."""

import os
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flows.cli import options
from formnlu_core.domain.options import Device, Reader
from formnlu_core.errors import UsageError
from formnlu_core.ingestion.workers.limits import MEMORY_LIMIT
from formnlu_core.lake.years import parse_years

if TYPE_CHECKING:
    from flows.settings import Settings
    from formnlu_core.ingestion.run import Report

YEAR_HELP = "A year such as 2008, or a range such as 2003-2015. Can be repeated."


def register(app: typer.Typer) -> None:
    for command in (ingest, backfill, reprocess, serve, forget):
        app.command()(command)


def ingest(
    context: typer.Context,
    source: options.SourceArgument,
    lake: options.LakeOption,
    manifest: options.ManifestOption = None,
    workers: options.WorkersOption = None,
    device: options.DeviceOption = Device.AUTO,
    reader: options.ReaderOption = Reader.PDFIUM,
    summary_only: options.SummaryOnlyOption = False,
    time_limit: options.TimeLimitOption = None,
    memory_limit: options.MemoryLimitOption = MEMORY_LIMIT,
    ray: options.RayOption = None,
) -> None:
    """Read everything new or changed into the lake."""
    run_flow("ingest", _settings(context), **_places(source=source, lake=lake, manifest=manifest))


def backfill(
    context: typer.Context,
    source: options.SourceArgument,
    lake: options.LakeOption,
    year: Annotated[list[str], typer.Option(help=YEAR_HELP)],
    dry_run: options.DryRunOption = False,
    manifest: options.ManifestOption = None,
    workers: options.WorkersOption = None,
    device: options.DeviceOption = Device.AUTO,
    reader: options.ReaderOption = Reader.PDFIUM,
    summary_only: options.SummaryOnlyOption = False,
    time_limit: options.TimeLimitOption = None,
    memory_limit: options.MemoryLimitOption = MEMORY_LIMIT,
    ray: options.RayOption = None,
) -> None:
    """Read what is new or changed in the given years."""
    places = _places(source=source, lake=lake, manifest=manifest)
    run_flow("backfill", _settings(context), years=parse_years(year), dry_run=dry_run, **places)


def reprocess(
    context: typer.Context,
    lake: options.LakeOption,
    status: Annotated[list[str] | None, typer.Option(help="A status such as needs_review. Can be repeated.")] = None,
    year: Annotated[list[str] | None, typer.Option(help=YEAR_HELP)] = None,
    extractor_version: Annotated[list[int] | None, typer.Option(help="Read by this version. Can be repeated.")] = None,
    outdated: Annotated[bool, typer.Option("--outdated", help="Read by another extractor, or other weights.")] = False,
    dry_run: options.DryRunOption = False,
    workers: options.WorkersOption = None,
    device: options.DeviceOption = Device.AUTO,
    reader: options.ReaderOption = Reader.PDFIUM,
    time_limit: options.TimeLimitOption = None,
    memory_limit: options.MemoryLimitOption = MEMORY_LIMIT,
    ray: options.RayOption = None,
) -> None:
    """Read again the documents that meet every filter given (with none, all of them), and say what changed."""
    from formnlu_core.domain.records import Status

    statuses = [name.strip().lower().replace("-", "_") for given in status or [] for name in given.split(",")]
    if unknown := [name for name in statuses if name not in list(Status)]:
        raise UsageError(f"{unknown[0]!r} is not a status: choose from {', '.join(Status)}")
    filters = {"statuses": statuses, "years": parse_years(year or []), "extractor_versions": extractor_version or []}
    run_flow("reprocess", _settings(context), dry_run=dry_run, outdated=outdated, **filters, **_places(lake=lake))


def serve(
    context: typer.Context,
    source: options.SourceArgument,
    lake: options.LakeOption,
    cron: Annotated[str, typer.Option(help="When to run, in Sydney time.")] = "30 21 * * *",
    port: Annotated[int, typer.Option(min=0, max=65535, help="For our own server, with no PREFECT_API_URL.")] = 4200,
    manifest: options.ManifestOption = None,
    workers: options.WorkersOption = None,
    device: options.DeviceOption = Device.AUTO,
    reader: options.ReaderOption = Reader.PDFIUM,
    summary_only: options.SummaryOnlyOption = False,
    time_limit: options.TimeLimitOption = None,
    memory_limit: options.MemoryLimitOption = MEMORY_LIMIT,
    ray: options.RayOption = None,
) -> None:
    """Run the nightly ingest on a schedule, and backfills that are started from Prefect's UI."""
    from flows.server import prefect_server
    from formnlu_core.lake.lake import Lake
    from formnlu_core.models.serving import serve_gpus
    from formnlu_core.storage.opening import open_store
    from formnlu_core.storage.secrets import redact

    places, settings = _places(source=source, lake=lake, manifest=manifest), _settings(context)
    settings.check_device()  # these now, and not in the night
    if device is Device.CUDA and not ray:
        with serve_gpus(device):
            pass
    open_store(source).check()
    Lake.create(lake)
    with prefect_server(port, full=True) as url:
        from flows.schedule import TIME_ZONE, nightly_schedule, run_schedule

        schedule = nightly_schedule(cron)
        print(f"Ingesting at '{cron}', {TIME_ZONE} time. Prefect: {redact(url.removesuffix('/api'))}", flush=True)
        run_schedule(places, schedule, settings)


def forget(
    prefix: Annotated[str, typer.Argument(help="An object or a folder, by path or s3:// URI, as it was ingested.")],
    lake: options.LakeOption,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would go, and write nothing.")] = False,
) -> None:
    """Take documents, and what was read from them, out of the tables."""
    from flows.cli.terminal import print_line, print_table
    from flows.summary import counted, first_of
    from formnlu_core.ingestion import forgetting
    from formnlu_core.ingestion.run import MOST_NAMED
    from formnlu_core.lake.lake import Lake

    gone = forgetting.forget(Lake.open(lake), prefix, dry_run=dry_run)
    verb, count = "Would forget" if dry_run else "Forgot", len(gone.documents)
    print_line(f"{verb} {counted(count, 'document')} and {counted(gone.notices, 'notice')}.")
    if gone.shared_notices:
        print_line(f"Staying, as other keys hold the same bytes: {counted(gone.shared_notices, 'notice')}.")
    named = [(uri,) for uri in gone.documents[:MOST_NAMED]]
    print_table(first_of("Documents", len(named), count), ("document",), named)


def run_flow(name: str, settings: "Settings", **parameters: Any) -> None:
    from flows.server import prefect_server

    # The summary says how the run went, so Prefect's log goes to its server alone.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with prefect_server():
        from flows import ingestion
        from formnlu_core.ingestion.run import RunFailedError

        try:
            _show(getattr(ingestion, name)(settings=settings, **parameters))
        except RunFailedError as error:
            _show(error.report)
            raise


def _settings(context: typer.Context) -> "Settings":
    """The options that are named for a setting."""
    from pydantic import TypeAdapter

    from flows.settings import Settings

    return TypeAdapter(Settings).validate_python(context.params)


def _places(**given: str | None) -> dict[str, str]:
    """Checked before Prefect can record them, and made absolute since other processes will use them."""
    from formnlu_core.storage.opening import plain_location

    return {name: plain_location(place) for name, place in given.items() if place is not None}


def _show(report: "Report") -> None:
    from flows.cli.terminal import print_line, print_table
    from flows.summary import listings, sentences

    for sentence in sentences(report):
        print_line(sentence)
    for listing in listings(report):
        print_table(*listing)
