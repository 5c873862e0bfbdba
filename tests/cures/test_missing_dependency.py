"""CMake's packages in the build's Python."""

import pytest

from tests.toolchain.machines import Machine


@pytest.fixture
def machine(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    for name in ("Torch", "pybind11"):
        config = machine.site / name.lower() / f"share/cmake/{name}/{name}Config.cmake"
        config.parent.mkdir(parents=True)
        config.touch()
    return machine


def wanting(project, *packages):
    finds = "".join(f"find_package({package})\n" for package in packages)
    project.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\n{finds}")


def test_each_required_package_is_found(machine, project):
    wanting(project, "pybind11 CONFIG REQUIRED", "Torch REQUIRED")
    said = machine.rescues("pybind11Config.cmake", "cmake", "-B", "build", attempts=3)
    assert "showing CMake the Torch of" in said
    assert f"Torch_DIR:PATH={machine.site}/torch/share/cmake/Torch" in (project / "build/CMakeCache.txt").read_text()


def test_an_optional_package_stays_unfound(machine, project):
    wanting(project, "Torch")
    machine.builds("cmake", "-B", "build")
    assert "Torch_DIR-NOTFOUND" in (project / "build/CMakeCache.txt").read_text()


@pytest.mark.large
def test_a_package_that_python_lacks_costs_no_attempt(machine, project):
    wanting(project, "Ceres REQUIRED")
    assert "attempt 2" not in machine.declines("cmake", "-B", "build")
