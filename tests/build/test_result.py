"""`run` looks at what was built before it says that the build succeeded."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from nvccfix._toolchain.toolkit import InstalledToolkit
from tests.support import MAIN, NVCCFIX, RUN, need_make
from tests.toolchain.machines import USES_CUBLAS, Machine, add_library

RULES = (
    "app: k.o\n\tnvcc k.o -o app\nk.o: k.cu\n\tnvcc -gencode arch=compute_80,code=sm_80 -c k.cu\nhelp:\n\t@echo app\n"
)


@pytest.fixture
def built(project):
    need_make()
    project.write("k.cu", MAIN)
    project.write("Makefile", RULES)
    project.succeeds("make")
    return project


@pytest.mark.large
def test_a_result_is_told_and_fitted_to_arch_also_when_nothing_needed_compiling(built):
    assert built.succeeds(f"{RUN} make").stderr == "nvccfix: the result has machine code for sm_80\n"
    assert built.succeeds(f"{NVCCFIX} run --arch 90 -- make help").stderr == ""
    assert "machine code for sm_80, sm_90" in built.succeeds(f"{NVCCFIX} run --arch 90 --no-retry -- make").stderr


@pytest.mark.large
def test_a_result_that_no_rule_can_fit_to_arch_fails_the_run(built):
    built.write("Makefile", "app: k.o\n\tnvcc k.o -o app\n")
    built.fails(f"{NVCCFIX} run --arch 90 -- make", "app has no code for sm_90")


def test_a_result_for_another_gpu_is_named_and_left_as_it_is(built, monkeypatch):
    smi = built.script("bin/nvidia-smi", 'case "$1" in --query*) echo 9.0;; *) echo "CUDA Version: 13.0";; esac')
    monkeypatch.setenv("PATH", f"{smi.parent}:", prepend=":")
    before = (built / "app").stat().st_mtime_ns
    assert "no-kernel-image: app has no code for sm_90" in built.succeeds(f"{RUN} make").stderr
    assert (built / "app").stat().st_mtime_ns == before


def test_a_gpu_that_the_toolkit_has_dropped_fails_the_run(project):
    project.makefile("nvcc -arch=sm_70 -E k.cu -o k.ii")
    project.fails(f"{NVCCFIX} run --nvcc {shutil.which('nvcc')} --arch 70 -- make", "--arch asks for sm_70")


@pytest.mark.large
@pytest.mark.parametrize(
    ("recipe", "said"), [("@echo skipping nvcc", "no program or library"), ("cc m.c # nvcc", "none of what it built")]
)
def test_a_cuda_project_that_builds_no_cuda_code_is_pointed_out(project, recipe, said):
    project.write("m.c", "int main() {}")
    project.makefile(recipe)
    assert said in project.succeeds(f"{RUN} make").stderr
    project.fails(f"{NVCCFIX} run --arch 86 -- make", said)
    assert "nvccfix" not in project.succeeds(f"{NVCCFIX} run --arch 86 -- make -n").stderr


def test_a_project_that_never_asked_for_cuda_is_left_alone(project):
    project.write("m.c", "int main() {}")
    project.makefile("cc m.c")
    assert project.succeeds(f"{NVCCFIX} run --fetch --arch 86 -- make").stderr == ""


@pytest.mark.large
def test_a_program_whose_download_was_pruned_is_linked_again(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    toolkit = machine.toolkit()
    add_library(machine.fetched("cublas", (13, 0)), "cublas", 13, answer=4)
    project.write("main.cpp", USES_CUBLAS)
    project.write("Makefile", f"app: main.cpp\n\tg++ -I{toolkit}/include main.cpp -lcublas -o app\n")
    assert "so keep that folder" in machine.builds("make")
    project.succeeds(machine.nvccfix("toolchains", "prune", "--yes"))
    machine.wheel("cublas", answer=5)
    machine.builds("make")
    assert machine.starts("app") == "5"


@pytest.mark.large
def test_an_installed_extension_is_looked_at(project):
    project.write("k.cu", MAIN)
    project.write("pyproject.toml", "[project]\nname = 'kk'\nversion = '1'\n")
    project.write(
        "setup.py",
        "import os, setuptools\nos.makedirs('kk', exist_ok=True)\n"
        "os.path.exists('kk/k.so') or os.system('nvcc -shared -Xcompiler -fPIC -arch=sm_86 k.cu -o kk/k.so')\n"
        "setuptools.setup(packages=['kk'], package_data={'kk': ['*.so']})",
    )
    line = f"{RUN} {sys.executable} -m pip install --no-build-isolation --no-index --target out ."
    assert "the result has machine code for sm_86" in project.succeeds(line).stderr


@pytest.mark.large
def test_a_program_with_the_static_runtime_and_no_kernels_has_not_gone_without_cuda(project):
    toolkit = InstalledToolkit(shutil.which("nvcc"))
    headers = os.path.dirname(toolkit.header("cuda_runtime_api.h"))
    runtime = next(Path(toolkit.root).glob("lib*/libcudart_static.a"))
    project.write("m.c", "#include <cuda_runtime_api.h>\nint main() { int n; return cudaGetDeviceCount(&n); }")
    project.makefile(f"cc -I{headers} m.c {runtime} -ldl -lrt -lpthread # nvcc")
    assert "built-without-cuda" not in project.succeeds(f"{NVCCFIX} run --arch 86 -- make").stderr
