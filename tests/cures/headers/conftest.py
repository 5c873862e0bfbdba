import pytest

from tests.cures.shimmed import toolkit_root
from tools import old_code


@pytest.fixture(scope="session")
def include():
    return toolkit_root() / "include"


@pytest.fixture(scope="session")
def mock(tmp_path_factory):
    """The objects of the stand-in for the runtime."""
    return old_code.with_headers().mock(tmp_path_factory.mktemp("mock"))
