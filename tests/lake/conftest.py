import pytest

from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake


@pytest.fixture
def journal(tmp_path):
    return Journal(Lake.create(tmp_path))
