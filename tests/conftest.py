"""Real parts that tests share: an S3 server, a Prefect server, the command line, and the real notices."""

import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest

from tests.support.s3_server import client, find_minio, running_minio

CHECKOUT = Path(__file__).parents[1]
SHARED_DATA = Path(os.environ.get("FORMNLU_TEST_DATA") or CHECKOUT.parent / "shared" / "data")
FLOW_COMMANDS = {"demo", "ingest", "backfill", "reprocess", "serve"}


def pytest_configure(config):
    """No test may reach the developer's own buckets, lakes or Prefect server, or report to anyone."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "PREFECT_", "FORMNLU_", "RAY_"))]:
        del os.environ[name]
    home = tempfile.mkdtemp(prefix="prefect-")
    config.add_cleanup(lambda: shutil.rmtree(home, ignore_errors=True))
    os.environ.update(
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        DO_NOT_TRACK="1",
        PREFECT_HOME=home,
        PREFECT_SERVER_ANALYTICS_ENABLED="false",
        RAY_USAGE_STATS_ENABLED="0",
    )
    config.addinivalue_line("markers", "gpu: needs a CUDA device, and so may skip even in CI")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if not hasattr(report, "wasxfail") and not item.get_closest_marker("gpu"):
        _fail_if_skipped_in_ci(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    _fail_if_skipped_in_ci(report)
    return report


def _fail_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure. {report.longrepr[2]}"


@pytest.fixture(scope="session")
def shared_data():
    """The real notices and their answers, which are not part of the project."""
    if not (SHARED_DATA / "gold").is_dir():
        pytest.skip(f"the real notices are not in {SHARED_DATA}: set FORMNLU_TEST_DATA to their folder")
    return SHARED_DATA


@pytest.fixture(scope="session")
def s3_environment(tmp_path_factory):
    """The AWS variables that lead to a real S3 server on loopback."""
    minio = find_minio() or pytest.skip("there is no S3 server: `make s3-server` installs MinIO with micromamba")
    with running_minio(minio, tmp_path_factory.mktemp("minio")) as (environment, _):
        yield environment


@pytest.fixture
def s3_bucket(s3_environment, monkeypatch, tmp_path):
    """The URI of a new, empty bucket, with the environment set to reach it."""
    for name, value in {**s3_environment, "XDG_CACHE_HOME": str(tmp_path / "cache")}.items():
        monkeypatch.setenv(name, value)
    bucket = f"test-{uuid.uuid4().hex[:12]}"
    client(s3_environment).create_bucket(Bucket=bucket)
    return f"s3://{bucket}"


@pytest.fixture(scope="session")
def prefect_api():
    """The URL of a real Prefect server. Sharing one saves each run the ten seconds that its own would take."""
    from flows.server import flush_to_server, own_server

    with own_server(0, full=True) as ready:
        yield ready()
        flush_to_server()


class CommandLine:
    def __init__(self, request):
        self._request = request

    def start(self, *arguments, env=None, cwd=None):
        environment = dict(os.environ)
        if arguments and arguments[0] in FLOW_COMMANDS:
            environment["PREFECT_API_URL"] = self._request.getfixturevalue("prefect_api")
        environment = {name: str(value) for name, value in (environment | (env or {})).items() if value is not None}
        command = [sys.executable, "-P", "-m", "flows.cli", *map(str, arguments)]
        return subprocess.Popen(
            command, env=environment, cwd=cwd, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )

    def __call__(self, *arguments, check=True, env=None, cwd=None):
        with self.start(*arguments, env=env, cwd=cwd) as process:
            try:
                stdout, stderr = process.communicate(timeout=600)
            finally:
                process.kill()
        assert not check or process.returncode == 0, f"exit {process.returncode}\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


@pytest.fixture(scope="session")
def formnlu(request):
    """Runs the command as a user would: `formnlu("status", "--lake", lake).stdout`. In `env`, None unsets."""
    return CommandLine(request)
