"""An assembled toolkit, used directly by each build tool."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from nvccfix._toolchain.linker import write_linker
from nvccfix._toolchain.stubs import STUBS, functions_in
from nvccfix._toolchain.supplies import real_toolkit, survey
from nvccfix._toolchain.view import assemble
from tests.support import conda_nvcc, need
from tests.toolchain.machines import CUDA_USES_CUBLAS, USES_CUBLAS, Machine, add_library, shared_library
from tests.toolchain.released import released_python


@pytest.fixture
def machine(project, monkeypatch):
    return Machine(project, monkeypatch)


def view_of(nvcc, downloads=None):
    return assemble(survey(str(nvcc), sys.executable, downloads), sys.executable)


_BUILDS = {
    "make": (
        "Makefile",
        "app:\n\t$(CUDA_HOME)/bin/nvcc -c main.cu\n\tg++ main.o -L$(CUDA_HOME)/lib64 -lcudart -lcublas -o app\n",
    ),
    "language": (
        "CMakeLists.txt",
        "project(p CUDA)\nfind_package(CUDAToolkit REQUIRED)\nadd_executable(app main.cu)\n"
        "target_link_libraries(app CUDA::cublas CUDA::cuda_driver)",
    ),
    "FindCUDA": (
        "CMakeLists.txt",
        "project(p CXX)\nfind_package(CUDA REQUIRED)\ncuda_add_executable(app main.cu)\ncuda_add_cublas_to_target(app)",
    ),
    "meson": (
        "meson.build",
        "project('p', 'cuda', 'cpp')\n"
        "executable('app', 'main.cu', dependencies: dependency('cuda', modules: ['cublas']))",
    ),
}


@pytest.mark.large
@pytest.mark.parametrize("tool", _BUILDS)
@pytest.mark.parametrize("layout", ["wheels", "conda"])
def test_a_view_serves_every_build_tool(machine, project, monkeypatch, layout, tool):
    nvcc = machine.nvcc_wheel() / "bin/nvcc" if layout == "wheels" else conda_nvcc()
    machine.wheel("cublas", 13 if layout == "wheels" else 12, answer=7)
    view = view_of(nvcc)
    machine.on_path(view.root / "bin")
    for name, value in (("CUDA_HOME", view.root), ("CUDA_PATH", view.root), ("COMPILER_PATH", view.linker)):
        monkeypatch.setenv(name, str(value))
    name, text = _BUILDS[tool]
    project.write(name, f"cmake_minimum_required(VERSION 3.20)\n{text}\n" if name == "CMakeLists.txt" else text)
    project.write("main.cu", f"#include <thrust/version.h>\n{CUDA_USES_CUBLAS}")
    if tool == "make":
        project.succeeds("make")
    else:
        project.succeeds("meson setup build" if tool == "meson" else "cmake -B build -GNinja -Wno-dev")
        project.succeeds("ninja -C build")
    assert machine.starts("app" if tool == "make" else "build/app") == "7"


def test_a_borrowed_header_gets_the_toolkits_neighbours(machine, project):
    """gcc follows the link to a system header if that shortens its path."""
    nvcc = machine.toolkit() / "bin/nvcc"
    (machine.wheel("cublas") / "include/driver_types.h").write_text("#error the wheel's copy\n")
    project.write("main.cpp", USES_CUBLAS)
    view = view_of(nvcc)
    project.succeeds(["g++", "-fsyntax-only", "-isystem", view.root / "include", "main.cpp"])
    project.succeeds("g++ -fsyntax-only main.cpp", CPLUS_INCLUDE_PATH=view.fallback)


def test_a_view_stays_in_place_and_up_to_date(machine):
    nvcc = machine.toolkit() / "bin/nvcc"
    wheel = machine.wheel("cublas")
    first = view_of(nvcc)
    assert real_toolkit(first.nvcc).nvcc == str(nvcc)
    machine.wheel("curand")
    for path in (wheel / "include/cublas_v2.h", wheel / "lib/libcublas.so.13"):
        path.unlink()
    assert view_of(first.nvcc).root == first.root
    names = {path.name for path in first.root.glob("*/*")}
    assert names >= {"curand.h", "libcurand.so"}
    assert not any("cublas" in name for name in names)


def test_each_set_of_downloads_has_its_own_view_and_the_older_ones_stay_whole(machine, project):
    nvcc = machine.toolkit() / "bin/nvcc"
    for name in ("cublas", "curand"):
        add_library(machine.fetched(name, (13, 0)), name, 13, answer=5)
    code = f"from nvccfix._toolchain import supplies, view; print(view.assemble(supplies.survey('{nvcc}'), '').root)"
    released = Path(project.succeeds([*released_python(project), "-c", code]).stdout.strip())
    before = {path: path.lstat().st_mtime_ns for path in released.rglob("*")}
    first = view_of(nvcc, ["cublas"])
    project.write("main.cpp", USES_CUBLAS)
    project.succeeds("g++ main.cpp -lcublas -o app", CPLUS_INCLUDE_PATH=first.fallback, COMPILER_PATH=first.linker)
    others = [view_of(nvcc, names).root for names in (["cublas", "curand"], [])]
    assert len({released, first.root, *others}) == 4
    assert [(root / "include/curand.h").exists() for root in (first.root, *others)] == [False, True, False]
    assert first.uses == [str(first.root), str(machine.data / "fetched/cublas")]
    assert machine.starts("app") == "5"
    assert {path: path.lstat().st_mtime_ns for path in released.rglob("*")} == before
    assert view_of(nvcc).root == released


def test_builds_can_assemble_one_view_at_once(machine):
    nvcc = machine.toolkit() / "bin/nvcc"
    machine.wheel("cublas")
    found = survey(str(nvcc), sys.executable)
    with ThreadPoolExecutor(4) as pool:
        (root,) = {view.root for view in pool.map(lambda _: assemble(found, sys.executable), range(4))}
    assert [path for path in root.glob("*/*") if path.suffix == ".tmp" or not path.exists()] == []


@pytest.mark.large
def test_a_conda_environments_other_programs_and_libraries_stay_out(machine):
    view = view_of(conda_nvcc())
    assert not [*view.root.glob("bin/*g++"), *view.root.glob("lib64/libstdc++*"), *view.root.glob("include/zstd.h")]


def test_a_program_does_not_load_a_conda_environments_other_libraries(machine):
    nvcc = machine.toolkit() / "bin/nvcc"
    add_library(machine.environment("e", "13.0"), "cudnn", 13, 1)
    view = view_of(nvcc)
    assert (view.homes["cudnn"], view.homes["cudart"]) == (view.runtime, str(nvcc.parent.parent / "lib64"))


@pytest.mark.large
def test_the_stub_has_the_functions_of_nvidias():
    target = Path(conda_nvcc()).parent.parent / "targets/x86_64-linux"
    listed = subprocess.check_output(["nm", "-D", "--defined-only", "-j", target / "lib/stubs/libcuda.so"], text=True)
    headers = [path for name in STUBS["libcuda.so"].headers if (path := target / "include" / name).exists()]
    functions = functions_in("".join(path.read_text() for path in headers), STUBS["libcuda.so"])
    assert {name for name in listed.split() if not name.startswith(("cudbg", "cuProfiler"))} <= functions


@pytest.mark.parametrize(
    "words",
    [
        ["-lcublas"],
        ["@words"],
        ["-lcublas", "-Wl,-rpath,/elsewhere"],
        ["-lcublas", "-fuse-ld=gold"],
        ["-lcublas", "-flto"],
    ],
    ids=" ".join,
)
def test_the_linker_finds_a_library_and_gives_its_run_path(machine, project, words):
    if "-fuse-ld=gold" in words:
        need("ld.gold", "`apt install binutils`")
    home = machine.folder / "it's $a `b`"
    shared_library(home / "libcublas.so", "int cublasGetVersion(void) { return 3; }")
    write_linker(str(machine.folder / "a b"), searched=[str(home)], homes={"cublas": str(home)})
    project.write("words", "-lcublas\n")
    project.write("main.c", "int cublasGetVersion(void);\n" + USES_CUBLAS.partition("\n")[2])
    project.succeeds(["gcc", "main.c", "-o", "app", *words], COMPILER_PATH=machine.folder / "a b")
    assert machine.starts("app") == "3"
    assert ("gold" in project.succeeds("readelf -S -W app").stdout) == ("-fuse-ld=gold" in words)


def test_the_linker_leaves_other_links_as_they_are(machine, project):
    write_linker(str(machine.folder / "linker"), searched=[str(machine.folder)], homes={"cublas": "/home"})
    project.write("main.c", "int main() {}")
    project.succeeds("gcc -c main.c")
    project.succeeds("gcc main.o -lm -o plain", LD_RUN_PATH="/mine")
    project.succeeds("gcc main.o -lm -o wrapped", LD_RUN_PATH="/mine", COMPILER_PATH=machine.folder / "linker")
    assert (project / "plain").read_bytes() == (project / "wrapped").read_bytes()


def test_the_linker_is_the_one_that_the_compiler_would_choose(machine, project):
    write_linker(str(machine.folder / "linker"))
    project.script("own/ld", f'echo mine >&2\nexec {shutil.which("ld")} "$@"')
    project.write("main.c", "int main() {}")
    done = project.succeeds(f"gcc -B own{os.sep} main.c", COMPILER_PATH=machine.folder / "linker")
    assert done.stderr == "mine\n"
