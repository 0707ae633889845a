"""The deployments, against a real Prefect server, runner and worker."""

import datetime as dt
import os
import subprocess
import sys
from pathlib import Path

from prefect.client.schemas.filters import ArtifactFilter
from prefect.states import Scheduled

from tests.support.lakes import by_name, eventually, fill

INFRA = Path(__file__).parents[3] / "infra"


def ended(prefect, *runs):
    def states():
        found = [prefect.read_flow_run(run.id).state for run in runs]
        return all(state.is_final() for state in found) and sorted(state.type.value for state in found)

    return eventually(states, seconds=240)


def assert_nightly(deployment):
    [schedule] = deployment.schedules
    assert (schedule.active, schedule.schedule.cron) == (True, "30 21 * * *")
    assert schedule.schedule.timezone == "Australia/Sydney"
    assert deployment.global_concurrency_limit.limit == 1
    assert deployment.concurrency_options.collision_strategy == "CANCEL_NEW"


def test_serve_makes_up_for_missed_nights_with_one_run(prefect, formnlu, tmp_path):
    source, lake = fill(tmp_path / "in", {"2008/a.pdf": 1, "2009/b.pdf": 2}), tmp_path / "lake"
    with formnlu.start("serve", source, "--lake", lake, env={"PREFECT_RUNNER_POLL_FREQUENCY": 1}) as serving:
        try:
            eventually(lambda: len(prefect.read_deployments()) == 2)
            nightly = prefect.read_deployment_by_name("formnlu-ingest/nightly")
            missed = [Scheduled(scheduled_time=dt.datetime.now(dt.UTC) - dt.timedelta(days)) for days in (1, 2)]
            runs = [prefect.create_flow_run_from_deployment(nightly.id, state=state) for state in missed]
            assert ended(prefect, *runs) == ["CANCELLED", "COMPLETED"]
        finally:
            serving.terminate()
            serving.communicate()
    assert set(by_name(lake)) == {"a.pdf", "b.pdf"}
    assert_nightly(prefect.read_deployment(nightly.id))
    assert "years" in prefect.read_deployment_by_name("formnlu-backfill/by-year").parameter_openapi_schema["required"]
    [artifact] = prefect.read_artifacts(
        artifact_filter=ArtifactFilter(flow_run_id={"any_": [run.id for run in runs]}),
    )
    assert "Read 2 documents" in artifact.data
    for deployment in prefect.read_deployments():
        prefect.delete_deployment(deployment.id)


def test_a_worker_runs_a_backfill_from_the_deployments_in_infra(prefect, prefect_api, tmp_path):
    source, lake = fill(tmp_path / "in", {"2008/a.pdf": 1, "2009/b.pdf": 2}), str(tmp_path / "lake")
    environment = os.environ | {"PREFECT_API_URL": prefect_api, "FORMNLU_SOURCE": source, "FORMNLU_LAKE": lake}

    def cli(*arguments):
        subprocess.run([sys.executable, "-m", "prefect", *arguments], env=environment, cwd=tmp_path, check=True)

    cli("work-pool", "create", "formnlu", "--type", "process")
    cli("deploy", "--all", "--no-prompt", "--prefect-file", INFRA / "prefect.yaml")
    assert_nightly(prefect.read_deployment_by_name("formnlu-ingest/nightly"))
    deployment = prefect.read_deployment_by_name("formnlu-backfill/by-year")
    run = prefect.create_flow_run_from_deployment(deployment.id, parameters={"years": ["2003-2008"]})
    cli("worker", "start", "--pool", "formnlu", "--run-once")
    assert ended(prefect, run) == ["COMPLETED"]
    assert set(by_name(lake)) == {"a.pdf"}
