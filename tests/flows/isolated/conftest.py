import pytest

from tests.support.isolation import is_isolated


@pytest.fixture(scope="session", autouse=True)
def only_loopback():
    assert is_isolated(), "run these through tests/flows/test_isolated.py"
