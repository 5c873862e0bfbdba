"""A batch file runs once, and stand-ins give each build tool that it starts a loop."""

import pytest

from tests.build.test_on_import import CPP_EXTENSION, INSISTS
from tests.winlab.machine import NEW_CMAKE

pytestmark = pytest.mark.large
STOP = "if errorlevel 1 exit /b 1"


def batch(machine, *lines):
    machine.write("build.bat", "\r\n".join(["@echo off", "echo before>> steps", *lines, "echo after>> steps", ""]))


def ran_once(machine):
    return (machine.folder / "steps").read_text().split() == ["before", "after"]


def test_cmake_and_a_bare_nvcc_are_cured_and_the_batch_file_goes_on(machine):
    prompt = machine.install("14.39.33519").prompt() + "\n" + NEW_CMAKE
    machine.write("CMakeLists.txt", "cmake_minimum_required(VERSION 2.8)\nproject(p NONE)\n")
    machine.write("k.cu", "uint32_t count;\n__global__ void k() {}\n")
    batch(machine, "cmake -B build -G Ninja", STOP, "nvcc -c k.cu -o k.obj", STOP)
    done = machine.run("nvccfix run -- build.bat", prompt)
    assert done.status == 0, done.output
    assert "with cmake-version, missing-include" in done.output
    assert (machine.folder / "k.obj").exists()
    assert ran_once(machine)


def test_a_build_on_import_gets_its_toolkit_and_gpus(machine):
    """PyTorch is a stand-in."""
    prompt = machine.install("14.39.33519").prompt()
    machine.write("site/torch/__init__.py", "from torch import version\n")
    machine.write("site/torch/version.py", "__version__ = '2.0.0'\ncuda = '13.0'\n")
    machine.write("site/torch/utils/cpp_extension.py", CPP_EXTENSION)
    machine.write("a.cpp", "uint32_t count;\n")
    machine.write("train.py", INSISTS)
    done = machine.run("nvccfix run -- python train.py", prompt + '\nset "PYTHONPATH=%CD%\\site"')
    assert "9.0+PTX" in done.output, done.output
    assert (machine.folder / "steps").read_text() == "ran"
