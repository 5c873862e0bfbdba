"""A build that works gives the same result under `run`."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from nvccfix._toolchain.toolkit import InstalledToolkit
from tests.support import MAIN, RUN, conda_nvcc, need_make

PROBE = "#if __CUDA_ARCH__ < 700\n#endif\nint main() {}\n"

MAKEFILE = """\
NVCC ?= nvcc -DNEEDED
OLD := $(shell nvcc -arch=sm_50 -E probe.cu >/dev/null 2>&1 && echo -DHAS_OLD)
all:
\tmkdir out
\t$(NVCC) $(OLD) -I$(CUDA_HOME)/include k.cu -o out/app
\t$(OTHER) -arch=sm_80 -c k.cu -o out/other.o
\tgcc -fsanitize=address test.c -o out/test
\tASAN_OPTIONS=detect_leaks=0 out/test
"""
CMAKE_PROBE = """\
try_compile(has_old ${CMAKE_BINARY_DIR}/t ${CMAKE_SOURCE_DIR}/probe.cu COMPILE_DEFINITIONS -arch=sm_50)
add_executable(app k.cu)
target_compile_definitions(app PRIVATE HAS_OLD=${has_old})
install(TARGETS app DESTINATION .)
"""
PYPROJECT = """\
[build-system]
requires = ["scikit-build-core"]
build-backend = "scikit_build_core.build"
[project]
name = "kernels"
version = "1"
[tool.scikit-build]
build-dir = "out/build"
"""


def make(project):
    need_make()
    project.write("Makefile", MAKEFILE)
    project.write("test.c", "int main() {}")
    return [f"make OTHER={conda_nvcc()}"]


def cmake(project):
    project.cmake_project(CMAKE_PROBE)
    return ["cmake -B out -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=1", "cmake --build out"]


def find_cuda(project):
    """With another toolkit than the one on PATH."""
    other, root = InstalledToolkit(conda_nvcc()), project / "toolkit"
    project.script(root / "bin/nvcc", f'exec {other.nvcc} "$@"')
    target = Path(other.header("cuda_runtime.h")).parent.parent
    (root / "include").symlink_to(target / "include")
    (root / "lib64").symlink_to(target / "lib")
    project.write("k.cu", "static_assert(__CUDACC_VER_MAJOR__ == 12);\n" + MAIN)
    project.cmake_project("find_package(CUDA REQUIRED)\ncuda_add_executable(app k.cu)", languages="C CXX")
    return [f"cmake -B out -G Ninja -DCUDA_TOOLKIT_ROOT_DIR={root}", "cmake --build out"]


def meson(project):
    project.write("meson.build", "project('p', 'cuda')\nexecutable('app', 'k.cu')\n")
    return ["meson setup out", "ninja -C out"]


def pip(project):
    project.cmake_project(CMAKE_PROBE)
    project.write("pyproject.toml", PYPROJECT)
    return [f"{sys.executable} -m pip wheel --wheel-dir out ."]


def build(project, lines, spy):
    """What reached the host compiler for the project's own files, and what was made."""
    said = "".join(project.succeeds(line, **spy).stderr for line in lines)
    commands = re.sub(r"tmpxft_\w+-\d+|/tmp/(pip|tmp)\w[\w-]*", "", (project / "commands").read_text()).splitlines()
    made = {
        path.name: path.read_bytes()
        for name in ("app", "other.o", "test")
        for path in project.folder.glob(f"out/{name}")
    }
    for wheel in project.folder.glob("out/*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            made |= {name: archive.read(name) for name in archive.namelist()}
    shutil.rmtree(project / "out")
    (project / "commands").unlink()
    return [line for line in commands if re.search(r"\bk\.|_k\.|test\.c\b|\bapp\b", line)], made, said


@pytest.mark.large
@pytest.mark.parametrize(
    "kind", [make, cmake, *(pytest.param(kind, marks=pytest.mark.large) for kind in (find_cuda, meson, pip))]
)
def test_the_same_commands_and_no_path_of_ours(project, kind):
    project.write("k.cu", MAIN)
    project.write("probe.cu", PROBE)
    lines = kind(project)
    for name in ("gcc", "g++", "cc", "c++"):
        # nvccfix asks the compilers its own questions in folders of its own.
        note = f'case "$PWD" in */nvccfix-*) ;; *) echo {name} "$@" >>{project / "commands"};; esac'
        project.script(f"spy/{name}", f'{note}; exec {shutil.which(name)} "$@"')
    spy = {"PATH": f"{project / 'spy'}:{os.environ['PATH']}", "CCACHE_DISABLE": "1"}
    plain_commands, plain_made, _ = build(project, lines, spy)
    commands, made, said = build(project, [f"{RUN} {line}" for line in lines], spy)
    assert len(plain_commands) >= 3
    assert commands == plain_commands
    assert made.keys() == plain_made.keys() != set()
    for content in made.values():
        assert not any(os.environ[name].encode() in content for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"))
        assert b"nvccfix" not in content
    summary, result = (line for line in said.splitlines() if line.startswith("nvccfix"))
    assert result.startswith("nvccfix: the result has machine code for sm_")
    assert summary.endswith("none repaired")


@pytest.mark.large
def test_a_probe_that_the_build_needs_is_repaired_once_the_build_has_failed(project):
    project.makefile("test -n '$(WORKS)'", head="WORKS := $(shell nvcc -arch=sm_50 -E k.cu 2>/dev/null | tail -n 1)")
    project.fails("make", "Error")
    assert "attempt 2: gpu-arch: repairing the build's probes" in project.succeeds(f"{RUN} make").stderr
