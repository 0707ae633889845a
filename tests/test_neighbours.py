"""formnlu inside other people's projects and machines."""

import json
import os
import subprocess
import sys

import pytest

from formnlu_core.samples.files import make_sample


@pytest.fixture
def project(tmp_path):
    for name in ("flows.py", "tasks.py"):
        (tmp_path / name).write_text("raise SystemExit('the project\\'s own module was imported')")
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox" / "a.pdf").write_bytes(make_sample(1, plain=True).data)
    return tmp_path


def python(project, *arguments, **variables):
    paths = os.pathsep.join(filter(None, [str(project), os.environ.get("PYTHONPATH")]))
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=project,
        env=environment | {"PYTHONPATH": paths} | variables,
        text=True,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_read_loads_no_prefect_and_leaves_no_telemetry(project):
    (home := project / "home").mkdir()
    program = """
import sys
from formnlu_core import read
print(read("inbox/a.pdf").status, *{"prefect", "flows", "tasks"} & set(sys.modules))
"""
    assert python(project, "-c", program, HOME=str(home)) == "ok\n"
    assert not list(home.iterdir())


def test_the_command_line_works_beside_other_flows_and_tasks(project):
    assert json.loads(python(project, "-m", "formnlu", "extract", "--json", "inbox"))["status"] == "ok"
    assert "Read 1 document" in python(project, "-m", "formnlu", "ingest", "inbox", "--lake", "lake")
