"""A project that takes `helper_cuda.h` for granted. The samples are a stand-in of one line."""

import pytest

from tests.toolchain.machines import Machine


@pytest.fixture
def machine(project, monkeypatch):
    project.write("a.c", "#include <helper_cuda.h>\nint main(void) { return OF_THE_SAMPLES; }\n")
    project.makefile("cc a.c -o app")
    return Machine(project, monkeypatch)


def clone(machine):
    (folder := machine.home / "cuda-samples/Common").mkdir(parents=True)
    (folder / "helper_cuda.h").write_text("#define OF_THE_SAMPLES 0\n")


@pytest.mark.large
def test_the_clone_that_is_named_is_then_found(machine):
    assert f"https://github.com/NVIDIA/cuda-samples {machine.home}/cuda-samples`" in machine.declines("make")
    clone(machine)
    assert "taking them from" in machine.rescues("helper_cuda.h: No such file", "make")


def test_a_projects_own_copy_is_not_replaced(machine, project):
    clone(machine)
    project.write("common/helper_cuda.h", "")
    assert "attempt 2" not in machine.declines("make")
