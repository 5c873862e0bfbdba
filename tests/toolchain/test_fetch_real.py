"""The real packages, from conda-forge and PyPI: their names, their layout, and that they build a program."""

import re
from pathlib import Path

import pytest

from nvccfix._toolchain.fetch.wants import fetch_components, fetch_host_compiler, fetch_toolkit
from nvccfix._toolchain.supplies import survey
from nvccfix._toolchain.view import assemble
from tests.support import MAIN
from tools import toolbox

pytestmark = pytest.mark.large


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.mark.parametrize(("cuda", "source"), [((12, 9), "conda"), ((13, 0), "wheels")])
def test_a_toolkit_compiles_with_its_libraries(project, cuda, source):
    toolkit = fetch_toolkit(cuda, allowed=True)
    assert toolkit.source == source
    project.write("k.cu", f"#include <nvml.h>\n#include <cuda_profiler_api.h>\n#include <nvtx3/nvToolsExt.h>\n{MAIN}")
    project.fails([toolkit.program, "-c", "k.cu"], "nvml.h: No such file")
    parts = fetch_components(["nvml", "profiler", "nvtx"], cuda, allowed=True)
    project.succeeds([toolkit.program, "-c", "k.cu", *(f"-I{path}" for part in parts for path in part.include_folders)])


def test_cuda_11_and_a_fetched_compiler_build_against_this_system(project, monkeypatch):
    monkeypatch.setenv("NVCCFIX_CUDA_REDIST", str(toolbox.cuda_11() / "redist"))
    toolkit, compiler = fetch_toolkit((11,), allowed=True), fetch_host_compiler((11, 8), allowed=True).program
    assert project.succeeds([compiler, "-dumpversion"]).stdout.startswith("11")
    kernel = "texture<float> t;\n__global__ void k(float *to) { *to = tex1Dfetch(t, 0); }\n"
    project.write("k.cu", f"#include <iostream>\n{kernel}int main() {{ std::cout << __GNUC__; }}\n")
    view = assemble(survey(toolkit.program), "")
    project.succeeds([view.nvcc, "-ccbin", compiler, "-cudart=shared", "k.cu", "-o", "k"], COMPILER_PATH=view.linker)
    assert project.succeeds("./k").stdout == "11"
    assert re.findall(r"R(?:UN)?PATH.*\[(.*)\]", project.succeeds("readelf -d k").stdout) == [view.runtime]
    project.write("a.c", "#include <stdio.h>\n")
    assert "/usr/include/stdio.h" in project.succeeds([Path(compiler).with_name("gcc"), "-M", "a.c"]).stdout.split()


def test_a_fetched_compiler_works_where_the_system_has_none(project, monkeypatch):
    (project / "empty").mkdir()
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(project / "empty"))
        compiler = fetch_host_compiler((12, 9), allowed=True).program
    project.write("a.cpp", "#include <iostream>\nint main() { std::cout << __GNUC__; }\n")
    project.succeeds([compiler, "a.cpp", "-o", "a"], PATH=project / "empty")
    assert project.succeeds("./a").stdout == "14"
