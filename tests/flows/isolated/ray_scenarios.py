"""A real Ray cluster of two nodes, one of which dies."""

from contextlib import suppress

import psutil
import pytest
from ray.cluster_utils import Cluster

from tests.support.lakes import contents, eventually, fill, rows

NODE = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "object_store_memory": 100 << 20}


@pytest.fixture
def cluster(faults, prefect_api, s3_bucket, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", faults["PYTHONPATH"])
    monkeypatch.setenv("FORMNLU_GPUS", "cpu")
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or other tests starve its workers
    quick_to_notice = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    cluster = Cluster()
    # Ray takes a node's word for its GPU, and torch's CPU device stands in for it.
    cluster.add_node(**NODE, num_gpus=1, include_dashboard=False, _system_config=quick_to_notice)
    cluster.add_node(**NODE)
    yield cluster
    cluster.shutdown()


def running_on(node, module):
    [raylet] = node.all_processes["raylet"]
    found = []
    for process in psutil.Process(raylet.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if f"formnlu_core.{module}" in process.cmdline():
                found.append(process)
    return found


def test_a_node_dies_in_mid_run_and_nothing_is_lost(formnlu, cluster, s3_bucket, tmp_path):
    files = {f"2008/{seed}-slow.pdf": seed for seed in range(12)} | {"2008/segfault.pdf": 99}
    source, [second] = fill(f"{s3_bucket}/in", files), cluster.worker_nodes
    options = "--ray", cluster.address, "--device", "cuda"
    with formnlu.start("ingest", source, "--lake", tmp_path / "ray", *options) as run:
        eventually(lambda: running_on(second, "ingestion.workers.process") or run.poll() is not None, 400)
        assert [len(running_on(node, "models.server")) for node in (cluster.head_node, second)] == [1, 0]
        cluster.remove_node(second, allow_graceful=False)
        assert run.poll() is None, run.communicate()
        _, errors = run.communicate(timeout=300)
    assert run.returncode == 0, errors
    assert "Traceback" not in errors

    formnlu("ingest", source, "--lake", tmp_path / "calm", "--device", "cuda")
    assert len(rows(tmp_path / "ray", "notices")) == 12
    assert contents(tmp_path / "ray") == contents(tmp_path / "calm")
