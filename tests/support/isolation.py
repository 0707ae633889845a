"""Runs tests in namespaces of their own: no network but loopback, private mounts, and no process left behind."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
# The shell stays, as the namespace's first process, to reap orphans.
WITH_LOOPBACK = ["sh", "-c", 'ip link set lo up && "$@"; exit $?', "isolated"]


def run_isolated(*test_files):
    try:
        subprocess.run([*UNSHARE, *WITH_LOOPBACK, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this needs Linux namespaces, `unshare` and `ip`")
    pytest_command = [sys.executable, "-m", "pytest", "-q", "--durations=5", "-p", "no:cacheprovider", *test_files]
    done = subprocess.run(
        [*UNSHARE, *WITH_LOOPBACK, *pytest_command],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "skipped" not in done.stdout, done.stdout


def is_isolated():
    return [name for _, name in socket.if_nameindex()] == ["lo"]
