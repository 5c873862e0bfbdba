import pytest

from tests.support import need
from tests.winlab import lab
from tests.winlab.machine import Machine


@pytest.fixture(scope="session")
def wine():
    for program in lab.PROGRAMS:
        need(program, lab.HOW_TO_INSTALL)
    with lab.running():
        yield


@pytest.fixture
def machine(wine):
    return Machine()
