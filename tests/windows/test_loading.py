"""A program and a Python extension that lack a DLL, under `run` with Wine's loader. MinGW builds the files."""

import pytest

from tests.checks.support import EXTENSION
from tests.windows.test_inspect import build
from tests.winlab.lab import DRIVE_C

pytestmark = pytest.mark.large

WITH_THE_WHEEL = r'set "PYTHONPATH=%CD%\site;%CD%"'


@pytest.fixture
def runtime(machine):
    machine.write("site/nvidia/cuda_runtime/include/cuda_runtime.h", "")
    machine.write(
        "site/nvidia_cuda_runtime_cu12-12.4.dist-info/RECORD", "nvidia/cuda_runtime/include/cuda_runtime.h,,\n"
    )
    return build(machine, "site/nvidia/cuda_runtime/bin/cudart64_12.dll", "int cudaFree(void) { return 0; }")


def test_a_program_gets_the_dll_that_its_file_names(machine, runtime):
    build(machine, "app.exe", "int cudaFree(void);\nint main(void) { return cudaFree(); }", runtime)
    assert machine.run("app", WITH_THE_WHEEL).status != 0
    done = machine.run(r"nvccfix run -- .\app.exe", WITH_THE_WHEEL)
    assert done.status == 0, done.output


def test_python_gets_it_though_it_ignores_path(machine, runtime):
    source = EXTENSION.format("ops") + "int cudaFree(); void *a = cudaFree;"
    build(machine, "ops.pyd", source, runtime, DRIVE_C / "python/python311.dll")
    machine.write("use.py", "import ctypes\nctypes.CDLL('cudart64_12.dll')\nimport ops\n")
    assert machine.run("python use.py", WITH_THE_WHEEL).status != 0
    done = machine.run("nvccfix run --retry -- python use.py", WITH_THE_WHEEL)
    assert done.status == 0, done.output
