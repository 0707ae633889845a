"""What keeps a run's processes small. benchmarks/scale.py has the figures."""

import gc
import os
import subprocess
import sys

from formnlu_core import read
from formnlu_core.domain.rows import Transaction
from formnlu_core.samples.files import make_sample


def test_a_notices_rows_go_without_the_cycle_collector():
    """A worker seldom runs it, so rows in a cycle would pile up from batch to batch."""

    def rows_alive():
        return sum(type(found) is Transaction for found in gc.get_objects())

    data = make_sample(1, form="604", trades=40, plain=True).data
    gc.collect()
    gc.disable()
    try:
        before = rows_alive()
        assert len(read(data).notices[0].transactions) == 40
        assert rows_alive() == before
    finally:
        gc.enable()


def test_the_flow_leaves_torch_to_the_gpus_server_and_the_table_reader_to_the_workers():
    script = """
import sys
from flows.ingestion import Settings
from formnlu_core.domain.options import Device

Settings(device=Device.CUDA).check_device()
print(*{"torch", "duckdb", "formnlu_core.reading.tables"} & set(sys.modules))
"""
    environment = os.environ | {"FORMNLU_GPUS": "cuda:0"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split() == []
