"""An extension whose setup.py names its include folder by a relative path, with the real PyTorch."""

import os
import shutil

import pytest

from tests.support import NVCCFIX
from tools import toolbox

pytestmark = pytest.mark.large

SETUP = """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension
setup(name="tiny", ext_modules=[CppExtension("tiny", ["tiny.cpp"], {})], cmdclass={{"build_ext": BuildExtension}})
"""
SOURCE = """#include <Python.h>
#include "answer.h"
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "tiny", ANSWER};
PyMODINIT_FUNC PyInit_tiny() { return PyModuleDef_Init(&definition); }
"""
MISSING = "answer.h: No such file"


@pytest.fixture
def python(monkeypatch):
    python = toolbox.torch_python()
    monkeypatch.setenv("PATH", f"{python.parent}{os.pathsep}{os.environ['PATH']}")  # for its Ninja
    return python


def extension(project, naming, folder="."):
    project.write(f"{folder}/setup.py", SETUP.format(naming))
    project.write(f"{folder}/tiny.cpp", SOURCE)
    return project.write(f"{folder}/external/answer.h", '#define ANSWER "found"\n')


@pytest.mark.parametrize("naming", ["include_dirs=['external']", "extra_compile_args={'cxx': ['-Iexternal']}"])
def test_the_folder_counts_from_setup_py(project, python, naming):
    extension(project, naming)
    build = [python, "setup.py", "build_ext", "--inplace"]
    unaided = project.run(build)
    assert MISSING in unaided.stdout + unaided.stderr
    project.write("log", unaided.stdout + unaided.stderr)
    assert "If it is in external, give" in " ".join(project.run([NVCCFIX, "explain", "log"]).stdout.split())
    project.succeeds([NVCCFIX, "run", "--", *build])
    assert project.succeeds([python, "-c", "import torch, tiny; print(tiny.__doc__)"]).stdout == "found\n"


def test_a_package_that_pip_unpacks_gets_it_too(project, python):
    extension(project, "include_dirs=['external']", "tiny")
    archive = shutil.make_archive(project / "tiny-0", "gztar", project.folder, "tiny")
    shutil.rmtree(project / "tiny")
    build = [python, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "--no-index", archive]
    assert "include folders are relative" in project.succeeds([NVCCFIX, "run", "--", *build]).stderr


def test_a_header_that_is_not_in_the_folder_causes_no_second_attempt(project, python):
    extension(project, "include_dirs=['external']").rename(project / "external/other.h")
    done = project.run([NVCCFIX, "run", "--", python, "setup.py", "build"])
    assert done.returncode
    assert MISSING in done.stderr
    assert "attempt 2" not in done.stderr
