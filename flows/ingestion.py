"""The three flows. They differ only in how they choose what to read."""

from collections.abc import Callable, Sequence

from prefect import flow
from prefect.runtime import flow_run

from flows.artifacts import leave_artifact
from flows.reading import read_and_land
from flows.settings import DEFAULT_SETTINGS, Settings
from formnlu_core.domain.records import Status
from formnlu_core.errors import UsageError
from formnlu_core.ingestion.manifest import read_manifest
from formnlu_core.ingestion.planning import Plan, plan_ingest, plan_reprocess
from formnlu_core.ingestion.run import Ingestion, Report
from formnlu_core.lake.entries import Run
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.publishing import publish
from formnlu_core.lake.snapshot import NOTHING, Snapshot
from formnlu_core.lake.years import parse_years
from formnlu_core.storage.opening import open_store, plain_location
from tasks import landing


@flow(name="formnlu-ingest", persist_result=False)
def ingest(source: str, lake: str, manifest: str | None = None, settings: Settings = DEFAULT_SETTINGS) -> Report:
    """Read everything in the source that is new or changed, however many nights were missed."""
    return _take_in("ingest", source, lake, manifest, [], False, settings)


@flow(name="formnlu-backfill", persist_result=False)
def backfill(
    source: str,
    lake: str,
    years: list[int | str],
    manifest: str | None = None,
    dry_run: bool = False,
    settings: Settings = DEFAULT_SETTINGS,
) -> Report:
    """Read what is new or changed among the objects of these years, each a year or a range such as "2003-2015"."""
    if not years:
        raise UsageError("A backfill needs at least one year")
    return _take_in("backfill", source, lake, manifest, parse_years(map(str, years)), dry_run, settings)


@flow(name="formnlu-reprocess", persist_result=False)
def reprocess(
    lake: str,
    statuses: Sequence[Status] = (),
    years: Sequence[int | str] = (),
    extractor_versions: Sequence[int] = (),
    dry_run: bool = False,
    settings: Settings = DEFAULT_SETTINGS,
    outdated: bool = False,
) -> Report:
    """Read again the documents that meet every filter given, and report what changed."""
    settings.check_device()
    chosen_years, journal = parse_years(map(str, years)), Journal(Lake.open(lake))
    report = Report(_new_run("reprocess"), journal.lake.location, changed=0)

    def plan(snapshot: Snapshot) -> Plan:
        return plan_reprocess(journal.lake, snapshot, statuses, chosen_years, extractor_versions, outdated)

    if dry_run:
        return _rehearse(report, plan(journal.snapshot()))
    journal.lake.check_writable()
    publish(journal)  # the filters apply to the published table
    return _carry_out(journal, report, plan, settings)


def _take_in(
    command: str, source: str, lake: str, manifest: str | None, years: list[int], dry_run: bool, settings: Settings
) -> Report:
    settings.check_device()
    store, lake_store = open_store(source), open_store(lake)
    if f"{store.location}/".startswith(f"{lake_store.location}/"):
        raise UsageError(f"The source {store.location} lies in the lake: give the lake a folder of its own")
    store.check()
    rows = read_manifest(manifest) if manifest else []
    ours = [lake_store.location, *([plain_location(manifest)] if manifest else [])]
    report = Report(_new_run(command, store.location), lake_store.location)

    def plan(snapshot: Snapshot) -> Plan:
        return plan_ingest(store, snapshot, ours=ours, manifest=rows, years=years, summary_only=settings.summary_only)

    if dry_run:
        found = Lake(lake_store)
        return _rehearse(report, plan(Journal(found).snapshot() if found.exists() else NOTHING))
    return _carry_out(Journal(Lake.create(lake)), report, plan, settings)


def _new_run(command: str, source: str | None = None) -> Run:
    return Run(run_id=str(flow_run.id), command=command, source=source)


def _rehearse(report: Report, plan: Plan) -> Report:
    report.dry_run = True
    report.note(plan)
    leave_artifact(report)
    return report


def _carry_out(journal: Journal, report: Report, plan: Callable[[Snapshot], Plan], settings: Settings) -> Report:
    ingestion = Ingestion(journal, report)
    try:
        chosen = plan(journal.snapshot())
        ingestion.begin(chosen)
        read_and_land(chosen.sources, ingestion, settings)
        landing.publish(ingestion)
        ingestion.complete()
    except BaseException as error:
        ingestion.fail(error)
        raise
    finally:
        leave_artifact(report)
    return report
