"""The nightly flow, and the deployments that `formnlu serve` runs."""

import asyncio
import fcntl
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from uuid import UUID

from prefect import flow, get_client
from prefect.client.schemas.objects import State
from prefect.exceptions import ObjectNotFound, TerminationSignal
from prefect.runner import Runner
from prefect.runtime import deployment, flow_run
from prefect.schedules import Cron, Schedule
from prefect.settings import get_current_settings
from prefect.states import Completed, Crashed
from prefect.types.entrypoint import EntrypointType

from flows.ingestion import backfill, ingest
from flows.settings import DEFAULT_SETTINGS, Settings
from formnlu_core.errors import UsageError
from formnlu_core.ingestion.run import Report

TIME_ZONE = "Australia/Sydney"


@flow(name=ingest.name, persist_result=False)
def nightly(
    source: str, lake: str, manifest: str | None = None, settings: Settings = DEFAULT_SETTINGS
) -> Report | State:
    """Read everything that is new or changed, unless this deployment is doing so already."""
    # The system frees a lock when its holder dies. A slot of Prefect's concurrency limit can stay taken for good.
    home = get_current_settings().home
    home.mkdir(parents=True, exist_ok=True)
    with (home / f"formnlu-{deployment.id}.lock").open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return Completed(name="Skipped", message="Another run of this deployment is going")
        lock.seek(0)
        _mark_if_killed(lock.read())
        lock.truncate(0)
        print(flow_run.id, end="", file=lock, flush=True)
        return ingest.fn(source, lake, manifest, settings)


def _mark_if_killed(last_run_id: str) -> None:
    """Otherwise Prefect would show the lock's last holder as running for ever."""
    with suppress(ValueError, ObjectNotFound), get_client(sync_client=True) as client:
        last = client.read_flow_run(UUID(last_run_id))
        if last_run_id != flow_run.id and last.state and last.state.is_running():
            client.set_flow_run_state(last.id, Crashed(message="Its process was killed"))


def nightly_schedule(cron: str) -> Schedule:
    try:
        return Cron(cron, timezone=TIME_ZONE)
    except ValueError:
        raise UsageError(f"{cron!r} is not a cron schedule, such as '30 21 * * *'") from None


def run_schedule(places: dict[str, str], schedule: Schedule, settings: Settings) -> None:
    parameters = {**places, "settings": asdict(settings)}

    # Given the flows themselves, the runner hands them to each run. `prefect.serve` would have each run import them
    # by name, looking first in the working folder, which may have a flows.py of its own.
    runner = Runner(pause_on_shutdown=False)  # so that a night that is missed is run late
    add = partial(runner.add_flow, parameters=parameters, entrypoint_type=EntrypointType.MODULE_PATH)
    add(nightly, "nightly", schedule=schedule, concurrency_limit=None)
    add(backfill, "by-year")
    with suppress(KeyboardInterrupt, TerminationSignal):
        asyncio.run(runner.start())
