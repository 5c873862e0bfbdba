"""`inspect` with Windows' Python, against Wine's loader. MinGW builds the files."""

import json
import subprocess

import pytest

from tests.checks.support import EXTENSION, command_of
from tests.winlab.lab import DRIVE_C, windows_path

pytestmark = pytest.mark.large


def build(machine, name, source, *inputs):
    (machine.folder / name).parent.mkdir(parents=True, exist_ok=True)
    kind = [] if name.endswith(".exe") else ["-shared"]
    words = ["x86_64-w64-mingw32-gcc", *kind, machine.write("source.c", source), *inputs, "-o", name]
    subprocess.run(words, cwd=machine.folder, check=True)
    return name


def inspect(machine, words, prompt=""):
    return json.loads(machine.run(f"nvccfix inspect --json {words}", prompt).output)


def test_a_program_takes_the_first_dll_on_path(machine):
    build(machine, "old/cudart64_19.dll", "int cudaFree(void) { return 0; }")
    new = build(machine, "new one/cudart64_19.dll", "int cudaNew(void) { return 0; }")
    build(machine, "app.exe", "int cudaNew(void);\nint main(void) { return cudaNew(); }", new)
    assert machine.run("app").status != 0
    assert [each["library"] for each in inspect(machine, "app.exe")["findings"]] == ["cudart64_19.dll"]
    prompt = r'set "PATH=%CD%\old;%CD%\new one;%PATH%"'
    (finding,) = inspect(machine, "app.exe", prompt)["findings"]
    assert (finding["symbols"], finding["right_copy"]) == (["cudaNew"], windows_path(machine.folder / new))
    assert machine.run("app", prompt).status != 0
    mended = f"{prompt}\n{command_of(finding)}"
    assert (machine.run("app", mended).status, inspect(machine, "app.exe", mended)["findings"]) == (0, [])


def test_python_ignores_path_and_pytorch_adds_its_folder(machine):
    python, prompt = DRIVE_C / "python/python311.dll", r'set "PYTHONPATH=%CD%"'
    c10 = build(machine, "torch/lib/c10.dll", "int size(void) { return 0; }")
    runtime = build(machine, "lib/cudart64_19.dll", "int cudaFree(void) { return 0; }")
    build(machine, "torch/_C.cp311-win_amd64.pyd", EXTENSION.format("_C") + "int size(); void *a = size;", c10, python)
    machine.write("torch/__init__.py", "import os\nos.add_dll_directory(__path__[0] + '/lib')\nfrom . import _C\n")
    machine.write("torch/version.py", "__version__ = '2.9.0'\ncuda = '13.0'\n")
    source = EXTENSION.format("ops") + "int size(), cudaFree(); void *a = size, *b = cudaFree;"
    build(machine, "pkg/ops.pyd", source, c10, runtime, python)
    prompt += '\nset "PATH=%CD%\\lib;%PATH%"'
    (finding,) = inspect(machine, r"pkg\ops.pyd", prompt)["findings"]
    assert "DLL load failed" in machine.run('python -c "import torch, pkg.ops"', prompt).output
    assert machine.run(f'python -c "import os, torch; {command_of(finding)}; import pkg.ops"', prompt).status == 0
    other = build(
        machine, "other/c10.dll", 'int gone(void) __asm__("\\"?gone@c10@@YAHXZ\\"");\nint gone(void) { return 0; }'
    )
    build(
        machine,
        "old.pyd",
        EXTENSION.format("old") + 'int gone(void) __asm__("\\"?gone@c10@@YAHXZ\\""); void *a = gone;',
        other,
        python,
    )
    (finding,) = inspect(machine, "old.pyd", prompt)["findings"]
    assert (finding["rule"], "c10::gone(void)" in finding["message"]) == ("torch-abi", True)
