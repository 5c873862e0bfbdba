import pytest

from nvccfix._checks.copies import Copies
from tests.checks.support import Environment


@pytest.fixture
def env(project):
    return Environment(project)


@pytest.fixture(autouse=True)
def no_toolkits(monkeypatch):
    """Keeps this machine's CUDA libraries from being offered in place of the tests' own."""
    monkeypatch.setattr(Copies, "_toolkit_folders", [])
