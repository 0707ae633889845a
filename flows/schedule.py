"""The deployments that `formnlu serve` runs."""

from dataclasses import asdict
from typing import Any, cast

from prefect import Flow, serve
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron, Schedule
from prefect.types.entrypoint import EntrypointType

from flows.ingestion import backfill, ingest
from flows.settings import Settings
from formnlu_core.errors import UsageError

TIME_ZONE = "Australia/Sydney"
# Any one run takes in all that is new, so of several that are due at once, after missed nights, one is enough.
ONE_AT_A_TIME = ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)


def nightly_schedule(cron: str) -> Schedule:
    try:
        return Cron(cron, timezone=TIME_ZONE)
    except ValueError:
        raise UsageError(f"{cron!r} is not a cron schedule, such as '30 21 * * *'") from None


def run_schedule(places: dict[str, str], schedule: Schedule, settings: Settings) -> None:
    parameters = {**places, "settings": asdict(settings)}

    def deployment(flow: Flow[..., Any], name: str, **options: Any) -> RunnerDeployment:
        made = flow.to_deployment(name, parameters=parameters, entrypoint_type=EntrypointType.MODULE_PATH, **options)
        return cast(RunnerDeployment, made)

    serve(
        deployment(ingest, "nightly", schedule=schedule, concurrency_limit=ONE_AT_A_TIME),
        deployment(backfill, "by-year"),
        pause_on_shutdown=False,  # so that a night that is missed is run late
        print_starting_message=False,
    )
