import os
from pathlib import Path

import pytest
from prefect import get_client
from prefect.settings import PREFECT_API_URL, temporary_settings


@pytest.fixture
def prefect(prefect_api):
    """A client of the shared server, which flows that the test calls directly also use."""
    with temporary_settings({PREFECT_API_URL: prefect_api}), get_client(sync_client=True) as client:
        yield client


@pytest.fixture
def faults():
    """The environment in which a document misbehaves as its name says."""
    folder = Path(__file__).parents[1] / "support" / "faults"
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}
