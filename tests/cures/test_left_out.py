"""Projects that succeed without their CUDA code, because they find no cuBLAS."""

import sys
from pathlib import Path

import pytest

from tests.toolchain.machines import USES_CUBLAS, Machine

MESON = Path(sys.executable).with_name("meson")
ENABLE = ("--enable", "missing-cuda-library")


@pytest.fixture
def machine(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    toolkit = machine.toolkit()
    project.write("main.cpp", USES_CUBLAS)
    project.write(
        "meson.build",
        f"project('p', 'cpp')\n"
        f"blas = meson.get_compiler('cpp').find_library('cublas', dirs: ['{toolkit}/lib64'], required: false)\n"
        "if blas.found()\n  executable('app', 'main.cpp', dependencies: blas)\nendif\n",
    )
    return machine


@pytest.mark.large
def test_meson_is_told_of_and_then_given_the_library_that_it_went_without(machine):
    machine.wheel("cublas", answer=4)
    assert "did not find cuBLAS" in machine.builds(MESON, "setup", "without")
    assert "did not find" not in machine.builds(MESON, "setup", "build", options=ENABLE)
    machine.builds("ninja", "-C", "build", options=ENABLE)
    assert machine.starts("build/app") == "4"


@pytest.mark.large
def test_a_library_that_the_machine_lacks_takes_a_fetch(machine):
    said = machine.builds(MESON, "setup", "build", options=ENABLE)
    assert "the build needs cuBLAS, which this machine does not have" in said


@pytest.mark.parametrize(("package", "is_told"), [("CUBLAS", True), ("CUDNN", False)])
def test_only_a_library_of_the_toolkit_is_missed(machine, project, package, is_told):
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\ninclude(FindPackageHandleStandardArgs)\n"
        f"find_package_handle_standard_args({package} DEFAULT_MSG {package}_LIBRARY)\n",
    )
    assert ("did not find" in machine.builds("cmake", "-B", "build")) == is_told


@pytest.mark.large
def test_a_configure_script_is_told_of_and_then_given_the_library(machine, project):
    machine.wheel("cublas")
    check = "g++ ../main.cpp -lcublas 2>/dev/null && found=yes"
    project.script("configure", f'cd build; {check}; echo "checking for cublasInit in -lcublas... ${{found:-no}}"')
    (project / "build").mkdir()
    assert "did not find cuBLAS" in machine.builds("./configure")
    assert "did not find" not in machine.builds("./configure", options=ENABLE)
    assert machine.starts("build/a.out") == "1"
