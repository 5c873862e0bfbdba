"""A project's own pybind11 that is too old for this Python. Both copies are a few lines of what the real ones do."""

import sys
import sysconfig

import pytest

from nvccfix._providers.conditions import Conditions
from nvccfix._providers.pybind11 import provide_pybind11
from nvccfix._recipe.needs import NewerPybind11
from tests.cures.torch_support import build_in
from tests.support import RUN

pytestmark = pytest.mark.skipif(sys.version_info < (3, 11), reason="this Python still shows its frames")

OLD = """#include <Python.h>
#include <frameobject.h>
struct handle { handle(PyObject *); template <class T> T cast(); };
inline int where(PyFrameObject *frame) { return handle(frame->f_code->co_name).cast<int>(); }
"""


def write_pybind11(project, package, major, minor):
    folder = f"site-packages/{package}/include"
    version = f"#define PYBIND11_VERSION_MAJOR {major}\n#define PYBIND11_VERSION_MINOR {minor}\n"
    project.write(f"{folder}/pybind11/detail/common.h", version)
    project.write(f"{folder}/pybind11/cast.h", '#include "detail/common.h"\n')
    project.write(f"{folder}/own.h", "#error this must not hide the project's header\n")


@pytest.fixture
def old(project, monkeypatch):
    project.write("third_party/pybind11/cast.h", OLD)
    project.write("third_party/own.h", "")
    for name in ("m.cpp", "k.cu"):
        project.write(name, "#include <pybind11/cast.h>\n#include <own.h>\n")
    monkeypatch.setenv("PYTHONPATH", str(project / "site-packages"))
    return f"-Ithird_party -I{sysconfig.get_path('include')}"


@pytest.mark.large_variants
@pytest.mark.parametrize("compile", ["g++ -c m.cpp", "nvcc -c k.cu"])
def test_a_newer_one_of_the_builds_python_comes_first(project, old, compile):
    write_pybind11(project, "torch", 3, 1)
    project.makefile(f"{compile} {old}")
    project.fails("make", "incomplete type")
    said = project.succeeds(f"{RUN} make").stderr
    assert (
        "attempt 2: old-pybind11: the project's pybind11 is too old for this Python; building with pybind11 3.1" in said
    )
    assert (project / "third_party/pybind11/cast.h").read_text() == OLD


@pytest.mark.large
def test_with_no_newer_one_it_is_named_with_the_command_that_helps(project, old):
    write_pybind11(project, "pybind11", 2, 6)
    project.makefile(f"g++ -c m.cpp {old}")
    said = project.fails(f"{RUN} make", "pip install --upgrade pybind11` gives it one").stderr
    assert "host-compiler" not in said
    assert "attempt 2" not in said


def test_the_same_mistake_in_the_projects_own_code_is_not_laid_to_pybind11(project, old):
    write_pybind11(project, "torch", 3, 1)
    project.write("m.cpp", OLD)
    project.makefile(f"g++ -c m.cpp {old}")
    assert "pybind11" not in project.fails(f"{RUN} make", "incomplete type").stderr


@pytest.mark.parametrize(("pytorch", "release"), [(True, "2.13"), (False, "3.0")])
def test_a_pytorch_extension_gets_pytorchs_and_on_windows_in_cl(project, pytorch, release):
    write_pybind11(project, "torch", 2, 13)
    write_pybind11(project, "pybind11", 3, 0)
    provide_pybind11(need := NewerPybind11(pytorch), build_in(project), conditions := Conditions(), windows=True)
    assert f"pybind11 {release} from" in conditions.report.line(need)
    assert conditions.environment.flags["CL"].startswith('/I"')
