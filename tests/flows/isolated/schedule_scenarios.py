"""The deployments, against a real Prefect server, runner and worker."""

import datetime as dt
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from prefect.client.schemas.filters import ArtifactFilter
from prefect.states import Scheduled

from tests.support.lakes import by_name, eventually, fill, rows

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
    assert deployment.global_concurrency_limit is None


def jammed_by_an_earlier_release(prefect):
    """Its deployment had a limit of one run, whose slot a kill left taken."""
    flow_id = prefect.create_flow_from_name("formnlu-ingest")
    made = prefect.read_deployment(prefect.create_deployment(flow_id, "nightly", concurrency_limit=1))
    prefect.increment_concurrency_slots([made.global_concurrency_limit.name], 1, "concurrency")
    return made.id


@contextmanager
def serving(project, *arguments, env):
    """It starts in a project with modules that are named like ours, and ends as it would in a power cut."""
    fill(project, dict.fromkeys(("flows.py", "tasks.py"), b"raise ImportError"))
    command = [sys.executable, "-P", "-m", "formnlu", "serve", *arguments]
    with subprocess.Popen(
        command, cwd=project, env=os.environ | env | {"PREFECT_RUNNER_POLL_FREQUENCY": "1"}
    ) as process:
        try:
            yield
        finally:
            for member in (parent := psutil.Process(process.pid), *parent.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    member.kill()


def test_serve_makes_up_for_missed_nights_with_one_run_and_goes_on_after_a_kill(prefect, prefect_api, faults, tmp_path):
    source, lake = fill(tmp_path / "in", {"2008/a.pdf": 1, "2009/hang.pdf": 2}), tmp_path / "lake"
    nightly, server = jammed_by_an_earlier_release(prefect), {"PREFECT_API_URL": prefect_api}

    def missed(days):
        state = Scheduled(scheduled_time=dt.datetime.now(dt.UTC) - dt.timedelta(days))
        return prefect.create_flow_run_from_deployment(nightly, state=state)

    def states():
        return sorted(prefect.read_flow_run(run.id).state.name for run in runs)

    with serving(tmp_path, source, "--lake", lake, env=server | faults):
        eventually(lambda: len(prefect.read_deployments()) == 2)
        runs = [missed(2), missed(1)]
        eventually(lambda: states() == ["Running", "Skipped"] and (lake / "runs").exists() and rows(lake, "runs"))
    runs.append(missed(0))
    with serving(tmp_path, source, "--lake", lake, env=server):
        ended(prefect, runs[-1])
    assert states() == ["Completed", "Crashed", "Skipped"]
    assert set(by_name(lake)) == {"a.pdf", "hang.pdf"}
    assert_nightly(prefect.read_deployment(nightly))
    assert "years" in prefect.read_deployment_by_name("formnlu-backfill/by-year").parameter_openapi_schema["required"]
    [artifact] = prefect.read_artifacts(artifact_filter=ArtifactFilter(flow_run_id={"any_": [runs[-1].id]}))
    assert "Changes, largest first" in artifact.data
    for deployment in prefect.read_deployments():
        prefect.delete_deployment(deployment.id)


def test_a_worker_runs_a_backfill_from_the_deployments_in_infra(prefect, prefect_api, tmp_path):
    source, lake = fill(tmp_path / "in", {"2008/a.pdf": 1, "2009/b.pdf": 2}), str(tmp_path / "lake")
    environment = os.environ | {"PREFECT_API_URL": prefect_api, "FORMNLU_SOURCE": source, "FORMNLU_LAKE": lake}

    def cli(*arguments):
        subprocess.run([sys.executable, "-m", "prefect", *arguments], env=environment, cwd=tmp_path, check=True)

    jammed_by_an_earlier_release(prefect)
    cli("work-pool", "create", "formnlu", "--type", "process")
    cli("deploy", "--all", "--no-prompt", "--prefect-file", INFRA / "prefect.yaml")
    assert_nightly(prefect.read_deployment_by_name("formnlu-ingest/nightly"))
    deployment = prefect.read_deployment_by_name("formnlu-backfill/by-year")
    run = prefect.create_flow_run_from_deployment(deployment.id, parameters={"years": ["2003-2008"]})
    cli("worker", "start", "--pool", "formnlu", "--run-once")
    assert ended(prefect, run) == ["COMPLETED"]
    assert set(by_name(lake)) == {"a.pdf"}
