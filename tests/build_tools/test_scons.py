"""SCons, which gives its commands an environment of its own and goes by checksums."""

import pytest

from tests.build.mixing import RIGHT, printed, write_sources
from tests.support import RUN
from tests.toolchain.machines import USES_CUBLAS, Machine


def test_nvcc_and_a_library_reach_its_commands(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    machine.nvcc_wheel()
    machine.wheel("cublas", answer=4)
    project.write("a.c", USES_CUBLAS)
    project.write(
        "SConstruct",
        "env = Environment(ENV={'PATH': '/usr/bin:/bin'})\n"
        "env.Program('app', env.Command('a.o', 'a.c', 'nvcc -c $SOURCE -o $TARGET'), LIBS=['cublas'])\n",
    )
    machine.rescues("nvcc: not found", "scons")
    assert machine.starts("app") == "4"


@pytest.mark.large
def test_a_check_that_found_no_library_is_made_again(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    machine.toolkit()
    machine.wheel("cublas", answer=4)
    project.write("a.c", USES_CUBLAS)
    project.write(
        "SConstruct",
        "check = Configure(Environment())\nis_there = check.CheckLib('cublas')\nenv = check.Finish()\n"
        "if is_there:\n    env.Program('app', 'a.c')\n",
    )
    assert "nvccfix run --fetch -- scons" in machine.builds("scons")
    machine.builds("scons", options=["--fetch"])
    assert machine.starts("app") == "4"


@pytest.mark.large
def test_a_stale_object_is_made_again_and_then_left_alone(project):
    flags = write_sources(project)
    project.write("SConstruct", f"Program('app', ['runtime.c', 'device.c', 'main.c'], CCFLAGS='{flags}')\n")
    project.fails("scons", "clockRate")
    project.succeeds(f"{RUN} scons")
    assert printed(project) == RIGHT
    assert "is up to date" in project.succeeds(f"{RUN} scons").stdout
