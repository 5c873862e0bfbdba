import shutil
import sys

import pytest

from nvccfix._base.paths import PACKAGE
from tests.rules.new_glibc import debian_sysroot
from tests.support import MODULE, NVCCFIX, assert_untouched, plan, repaired
from tools.toolbox import ROOT

MODEL = ROOT / "examples/glibc-math/new-glibc"
CLASH = "exception specification is incompatible"
PROGRAM = """\
#include <cmath>
#include <mutex>
__global__ void k(double* v) { *v = sinpi(*v) + cospif(*v) + rsqrt(*v); }
int main(int one, char**) {
    double sum = sinpi(one / 2.) + sinpif(one / 2.f) + cospi(one * 2.) + cospif(one * 2.f);
    sum += rsqrt(one * 4.) + rsqrtf(one * 4.f);
    return std::fabs(sum - 5) > 1e-6;
}
"""


def is_repaired(line, **options):
    return "glibc-math" in [finding.rule for finding in plan(line, **options).findings]


@pytest.mark.large_variants
@pytest.mark.parametrize("option", ["-I {}", "-isystem {}", "-Xcompiler -isystem,{}"])
def test_new_declarations(project, option):
    shutil.copytree(MODEL, project / "libc")
    assert project.is_rescued(f"nvcc {option.format('libc')} -cuda k.cu", CLASH).stderr == ""


def test_the_overlay_goes_first(project):
    words = repaired(f"nvcc -Ia -I{MODEL} -c k.cu")
    assert words[0].endswith("glibc-math/first")
    assert words[1:] == ["-Ia", f"-I{MODEL}", "-c", "k.cu"]
    assert_untouched(["nvcc", *words])


@pytest.mark.parametrize("rest", ["-c a.cpp", "-E k.cu", "-M k.cu", "k.o -o k"])
def test_what_never_meets_the_clash(project, rest):
    assert not is_repaired(f"nvcc -isystem {MODEL} {rest}")


@pytest.mark.large
def test_a_c_library_without_the_functions(project):
    project.write("libc/bits/mathcalls.h", "#include_next <bits/mathcalls.h>\n")
    if project.run("nvcc -cuda k.cu").returncode:
        pytest.skip("this machine's own glibc clashes")
    assert_untouched("nvcc -c k.cu")
    assert_untouched("nvcc -Ilibc -Xcompiler --sysroot=/ -c k.cu")


def test_a_project_with_its_own_way_round(project):
    project.write(
        "fix/bits/mathcalls.h", (ROOT / "wrapper/nvccfix/_cures/headers/glibc-math/first/bits/mathcalls.h").read_text()
    )
    assert_untouched(f"nvcc -Ifix -isystem {MODEL} -c k.cu")


@pytest.mark.large
def test_installed_under_a_path_with_blanks(project):
    shutil.copytree(PACKAGE, project / "my tools, new/nvccfix", ignore=shutil.ignore_patterns("__pycache__"))
    project.write("t.cu", "texture<float> t;\nuint32_t f(cudaDeviceProp p) { return p.clockRate; }")
    line = f"--enable removed-cuda-api,missing-include nvcc -std=c++14 -isystem {MODEL} -c t.cu"
    project.succeeds([sys.executable, "-m", "nvccfix", *line.split()], PYTHONPATH=project / "my tools, new")


@pytest.mark.large
def test_a_real_new_glibc(project, each_nvcc):
    sysroot = debian_sysroot("sid")
    project.write("a.cu", PROGRAM)
    libraries = sysroot / "usr/lib/x86_64-linux-gnu"
    project.script("new/g++", f'exec g++ --sysroot={sysroot} -B{libraries} -L{libraries} "$@"')
    options = "-arch=sm_75 -Xcompiler -Wall,-Werror"
    project.is_rescued(f"{each_nvcc} {options} -ccbin new/g++ a.cu", CLASH)
    project.succeeds(f"{libraries}/ld-linux-x86-64.so.2 --library-path {libraries} ./a.out")
    project.succeeds(f"{NVCCFIX} {each_nvcc} {options} -Xcompiler --sysroot={sysroot} -ptx a.cu -o new.ptx")
    project.succeeds(f"{NVCCFIX} {each_nvcc} {options} -ptx a.cu -o old.ptx")
    assert (project / "new.ptx").read_text() == (project / "old.ptx").read_text()


@pytest.mark.large
def test_glibc_2_41_stops_only_cuda_12(project, each_nvcc):
    project.script("new/g++", f'exec g++ --sysroot={debian_sysroot("trixie")} "$@"')
    line = f"{each_nvcc} -ccbin new/g++ -cuda k.cu"
    is_cuda_12 = "cuda-12" in str(each_nvcc)
    assert (CLASH in project.run(line).stderr, is_repaired(line)) == (is_cuda_12, is_cuda_12)
    project.succeeds(f"{NVCCFIX} {line}")


@pytest.mark.large
@pytest.mark.parametrize("way_in", ["run", "module"])
def test_cmake_identifies_the_compiler(project, way_in):
    compiler = project.script("new/g++", f'exec g++ --sysroot={debian_sysroot("sid")} "$@"')
    project.cmake_project("add_library(k k.cu)")
    configure = ["cmake", "-G", "Ninja", f"-DCMAKE_CUDA_HOST_COMPILER={compiler}", "-B"]
    project.fails([*configure, "plain"], CLASH)
    if way_in == "run":
        project.succeeds([NVCCFIX, "run", "--", *configure, "build"])
    else:
        project.succeeds([*configure, "build", f"-DCMAKE_PROJECT_INCLUDE_BEFORE={MODULE}"])
    project.succeeds("cmake --build build")
