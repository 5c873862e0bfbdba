"""Each failure is made by the real tool, so that a signature cannot rest on a misremembered message."""

import os
import re
import shutil
import sys

import pytest

from tests.faults.support import explain, names, result_of, under_run
from tests.support import MAIN, NVCCFIX, conda_nvcc, need, need_make
from tools import toolbox

DEVICE = "nvcc -ptx k.cu"


def output_of(project, line, **environment):
    done = project.run(["sh", "-c", f"exec 2>&1; {line}"], **environment)
    assert done.returncode != 0, done.stdout
    return done.stdout


def assert_named(log, fault, **facts):
    causes = explain(log)
    assert causes, log
    assert (causes[0]["rule"], causes[0]["fatal"]) == (fault, True), log
    assert facts.items() <= causes[0]["facts"].items(), log


@pytest.mark.parametrize(
    ("line", "fault", "facts"),
    [
        ("nvcc -arch=sm_50 -c k.cu", "gpu-arch", {"architecture": "50", "needed_cuda": "12.9"}),
        ("nvcc -gencode arch=compute_80+PTX,code=sm_80 -c k.cu", "gpu-arch", {}),
        ("nvcc -std=gnu++17 -c k.cu", "cxx-standard", {}),
        ("nvcc -Wall -c k.cu", "gnu-flag", {}),
        ("nvcc -Os -c k.cu", "gnu-flag", {}),
        ("nvcc -Werror -Wall -c k.cu", "gnu-flag", {}),
        ("nvcc -Xcompiler -Wl,-rpath,/x -E k.cu", "gnu-flag", {}),
        ("nvcc '-Xcompiler -fPIC -w' -c k.cu", "stray-argument", {}),
        ("nvcc -Imy libs -c k.cu -o k.o", "stray-argument", {}),
        ("nvcc @flags.rsp", "options-file", {}),
        ("nvcc -optf absent.rsp k.cu", "options-file", {}),
        ("nvcc /bigobj k.cu", "msvc-flag", {}),
        ("nvcc -DA=1,2 -E k.cu", "split-comma", {}),
        ("nvcc '-Isdk\\' -E k.cu", "include-backslash", {}),
        ("nvcc -ccbin gcc-6 -c k.cu", "host-compiler", {}),
        ("nvcc -Xcompiler -U__GNUC__,-D__GNUC__=99 -E k.cu -o k.ii", "host-compiler", {}),
        ("PATH=/none nvcc k.cu", "wrong-toolkit", {}),
        ("bash -c 'PATH=/none nvcc k.cu'", "wrong-toolkit", {}),
        ("env /none/bin/nvcc k.cu", "wrong-toolkit", {}),
        (f"{sys.executable} -c 'import subprocess; subprocess.run(\"/none/nvcc\")'", "wrong-toolkit", {}),
        ("PATH=/none cmake .", "missing-build-tool", {"program": "cmake"}),
        ("PATH=/none g++-11 a.cpp", "host-compiler", {"program": "g++-11"}),
        ("sh -c 'kill -9 $$'; exit 1", "out-of-memory", {}),
        (f"{sys.executable} -c 'import einops_'", "missing-dependency", {"module": "einops_"}),
        (f"{sys.executable} -c 'import fused_layer_norm_cuda'", "built-without-cuda", {}),
        (f"{sys.executable} -c 'from json import _C'", "built-without-cuda", {}),
        (f"{sys.executable} -c 'import ctypes; ctypes.CDLL(\"libcudart.so.9.9\")'", "runtime-library", {}),
        ("g++ absent.o", "hidden-error", {}),
    ],
)
def test_a_command(project, line, fault, facts):
    assert_named(output_of(project, line), fault, **facts)


@pytest.mark.parametrize(
    ("source", "options", "fault", "facts"),
    [
        ("#include <cuda_runtime.h>", "", "cuda-search-path", {"header": "cuda_runtime.h", "component": "cudart"}),
        ("#include <cusparse.h>", "", "missing-cuda-library", {"component": "cusparse"}),
        ("#include <thrust/sort.h>", "", "cccl-include", {}),
        ("#include <cuda_fp8.h>", "", "toolkit-too-old", {"needed_cuda": "11.8"}),
        ("#include <THC/THC.h>", "", "removed-torch-api", {"header": "THC/THC.h"}),
        ("#include <cutlass/array.h>", "", "missing-submodule", {}),
        ("#include <Python.h>", "", "missing-build-tool", {}),
        ("#include <absent/library.hpp>", "", "missing-dependency", {"header": "absent/library.hpp"}),
        ("#include <vector>", "-nostdinc++", "host-compiler", {}),
        ("uint32_t x;", "", "missing-include", {"header": "cstdint", "symbol": "uint32_t"}),
        ("#include <utility>\nstd::optional<int> x;", "-std=c++14", "cxx-standard", {"standard": 17}),
        ("#include <utility>\nstd::optional<int> x;", "-std=c++17", "missing-include", {"header": "optional"}),
        ("void f() { AT_CHECK(1); }", "", "removed-torch-api", {"symbol": "AT_CHECK"}),
        ("#define max(a, b) a\nint x = limits::max();", "", "windows-macro", {}),
        ("int main() {}", "-lnvidia-ml", "driver-library", {"component": "nvml"}),
        ("int main() {}", "-lcurand", "missing-cuda-library", {"library": "curand"}),
        ("int main() {}", "-lcudart", "cuda-search-path", {"library": "cudart"}),
        ("int main() {}", "-lcudadevrt", "wheel-toolkit", {}),
        ('extern "C" int cuInit(); int main() { cuInit(); }', "", "driver-library", {"symbol": "cuInit"}),
        ('extern "C" int cublasSgemm(); int main() { cublasSgemm(); }', "", "cuda-search-path", {}),
        ("char a[1L << 32], b; int main() { return a[0] + b; }", "-fno-toplevel-reorder", "linker-size", {}),
    ],
)
def test_the_host_compiler(project, source, options, fault, facts):
    project.write("a.cpp", f"{source}\n")
    assert_named(output_of(project, f"g++ a.cpp {options}"), fault, **facts)


@pytest.mark.parametrize(
    ("source", "fault", "facts"),
    [
        ("int f(cudaDeviceProp p) { return p.clockRate; }", "removed-cuda-api", {"needed_cuda": "12.9"}),
        ("texture<float, 1> t;", "removed-cuda-api", {"needed_cuda": "11.8"}),
        ("void f() { cudaMemPrefetchAsync(0, 1, 0, 0); }", "removed-cuda-api", {"needed_cuda": "12.9"}),
        ("__global__ void f(int *v) { *v = __shfl(*v, 1); }", "removed-cuda-api", {"symbol": "__shfl"}),
        ("__global__ void f() { cudaDeviceSynchronize(); }", "removed-cuda-api", {}),
        ("__global__ void f(int *v) { *v = __reduce_add_sync(1, *v); }", "arch-too-low", {"architecture": "80"}),
        ("float x = FLT_MAX;", "missing-include", {"header": "cfloat"}),
        ("#include <thrust/version.h>\nnamespace thrust {}\nauto x = thrust::device;", "missing-include", {}),
        ("#define small char\nbool small;", "windows-macro", {"symbol": "small"}),
        ('extern "C" double rsqrt(double) noexcept;', "glibc-math", {"symbol": "rsqrt"}),
    ],
)
def test_nvcc(project, source, fault, facts):
    project.write("k.cu", f"{source}\n")
    assert_named(output_of(project, DEVICE), fault, **facts)


@pytest.mark.parametrize(
    "source",
    ["#include <vector>\nstd::vector<int &> v;", "struct A {}\nnamespace std { int vector; }\n#include <vector>"],
)
def test_the_host_compiler_is_not_blamed_for_the_projects_own_error(project, source):
    project.write("k.cu", f"{source}\n")
    log = output_of(project, DEVICE)
    assert re.search(r"/c\+\+/.*: error", log), log
    assert names(log) == []


def test_an_unknown_tools_last_words_are_its_error(project):
    project.makefile("@date -d never")
    assert result_of(output_of(project, "make"))["first_error"]["text"].startswith("date: invalid date")


def test_ptxas(project):
    project.write("k.cu", '__global__ void f() { asm("cp.async.commit_group;"); }')
    assert_named(output_of(project, "nvcc -cubin k.cu"), "arch-too-low", architecture="80")
    project.write("k.ptx", ".version 99.0\n.target sm_75\n")
    assert_named(output_of(project, "nvcc -cubin k.ptx"), "wrong-toolkit")


def test_thrust_under_an_old_standard(project):
    project.write("k.cu", "#include <thrust/version.h>\n")
    assert_named(output_of(project, "nvcc -std=c++14 -E k.cu -o k.ii"), "cxx-standard", standard=17)


def test_the_runtime_without_a_driver(project):
    project.write("k.cu", "#include <cstdio>\nint main() { return !!puts(cudaGetErrorString(cudaError_t(CODE))); }")
    for code, fault in ((35, "driver"), (209, "no-kernel-image")):
        assert_named(output_of(project, f"nvcc -x c++ -include cuda_runtime.h -DCODE={code} k.cu && ./a.out"), fault)


@pytest.mark.parametrize(
    ("symbol", "fault"),
    [
        ("_ZN3c104cuda9SetDeviceEi", "torch-abi"),
        ("_ZSt28__throw_bad_array_new_lengthv", "libstdcxx-mismatch"),
        ("__nvJitLinkAddData_12_1", "runtime-library"),
    ],
)
def test_the_loader(project, symbol, fault):
    project.write("a.c", f"extern int {symbol}; int *p = &{symbol};")
    load = f"{sys.executable} -c 'import ctypes; ctypes.CDLL(\"./a.so\")'"
    assert_named(output_of(project, f"gcc -shared -fPIC a.c -o a.so && {load}"), fault, symbol=symbol)


def test_a_linker_in_condas_place(project):
    (project / "compiler_compat").mkdir()
    (project / "compiler_compat/ld").symlink_to(shutil.which("ld"))
    project.write("a.c", "int a() { return 0; }")
    project.write("b.c", "int a(); int b() { return a(); }")
    project.write("m.c", "int b(); int main() { return b(); }")
    line = "gcc -shared a.c -o liba.so && gcc -shared b.c -L. -la -o libb.so && gcc -B compiler_compat/ m.c -L. -lb"
    assert_named(output_of(project, line), "conda-linker", library="liba.so")


@pytest.mark.parametrize(
    ("body", "fault", "facts"),
    [
        ("cmake_minimum_required(VERSION 99.0)", "cmake-version", {}),
        ("add_subdirectory(vendor/absent)", "missing-submodule", {}),
        ("add_subdirectory(empty)", "missing-submodule", {}),
        ("find_package(Ceres_ REQUIRED)", "missing-dependency", {"library": "Ceres_"}),
        ('set(p "C:\\NVIDIA")', "include-backslash", {}),
    ],
)
def test_cmake(project, each_cmake, body, fault, facts):
    project.write("empty/README", "")
    project.cmake_project(body, languages="NONE")
    assert_named(project.cmake_build(cmake=each_cmake).output, fault, **facts)


def test_cmakes_names_for_missing_libraries(project):
    links = "target_link_libraries(a ${CUDA_curand_LIBRARY} ${CUDA_cufft_LIBRARY})"
    finds = "".join(f"find_library(CUDA_{name}_LIBRARY absent)\n" for name in ("curand", "cufft"))
    project.write("a.c", "")
    project.cmake_project(f"{finds}add_library(a SHARED a.c)\n{links}", languages="C")
    assert {cause["facts"]["component"] for cause in explain(project.cmake_build().output)} == {"curand", "cufft"}
    project.cmake_project("add_library(a SHARED a.c)\ntarget_link_libraries(a CUDA::cublas)", languages="C")
    assert_named(project.cmake_build().output, "missing-cuda-library", component="cublas")


@pytest.mark.parametrize(("library", "last"), [("nppi", "8.0"), ("nppicom", "10.2")])
def test_no_fetch_is_promised_of_a_library_that_cuda_dropped(project, library, last):
    project.write("a.c", "")
    variable = f"CUDA_{library}_LIBRARY"
    body = f"find_library({variable} absent)\nadd_library(a SHARED a.c)\ntarget_link_libraries(a ${{{variable}}})"
    project.cmake_project(body, languages="C")
    (cause,) = explain(project.cmake_build().output)
    assert (cause["rule"], cause["facts"]["needed_cuda"], cause["repairable"]) == ("removed-cuda-api", last, False)


def test_an_old_minimum_under_cmake_4(project):
    project.write("CMakeLists.txt", "cmake_minimum_required(VERSION 2.8)\nproject(p NONE)\n")
    cmake = need(toolbox.cmake_release("newest"), "`python -m tools.test`, which fetches CMake")
    assert_named(project.cmake_build(cmake=cmake).output, "cmake-version")


def test_make(project):
    need_make()
    project.write("Makefile", "all:\n\t/none/bin/nvcc k.cu\nkilled:\n\t@kill -9 $$$$\nquiet:\n\t@exit 3\n")
    for target, fault in (("all", "wrong-toolkit"), ("killed", "out-of-memory"), ("quiet", "hidden-error")):
        assert_named(output_of(project, f"make {target}"), fault, tool="make")


@pytest.mark.large
def test_meson(project):
    need("pkg-config", "`apt install pkg-config`")
    project.write("meson.build", "project('p')\ndependency('absent_', method: 'pkg-config')\n")
    assert_named(output_of(project, "meson setup build"), "missing-dependency", tool="meson")


@pytest.mark.large
def test_the_machine_tells_a_missing_library_from_an_unsearched_one(project):
    log = "a.cpp:1:10: fatal error: {}: No such file or directory"
    nvcc_13, nvcc_12 = shutil.which("nvcc"), conda_nvcc()
    for header, nvcc, fault in (
        ("cuda_fp8.h", nvcc_13, "cuda-search-path"),
        ("NvInfer.h", nvcc_13, "missing-cuda-library"),
        ("thrust/sort.h", nvcc_13, "cccl-include"),
        ("thrust/sort.h", nvcc_12, "cuda-search-path"),
        ("cuda_tile.h", nvcc_12, "toolkit-too-old"),
    ):
        assert [cause.rule for cause in under_run(log.format(header), nvcc=nvcc)] == [fault], header


@pytest.mark.large
def test_a_build_that_works_despite_its_probes(project):
    need_make()
    project.write("k.cu", MAIN)
    project.write("probe.c", "#include <cudnn.h>\n")
    project.cmake_project(
        "execute_process(COMMAND git describe)\nexecute_process(COMMAND sh -c /none/nvcc)\n"
        "execute_process(COMMAND cc -c ${CMAKE_SOURCE_DIR}/probe.c)\nfind_package(Absent)\nfind_package(GTK2)\n"
        "add_executable(k k.cu)"
    )
    line = "cmake -B build -G 'Unix Makefiles' -DCMAKE_CUDA_ARCHITECTURES=75 && cmake --build build -v"
    log = project.succeeds(["sh", "-c", f"exec 2>&1; {line}"], GIT_DIR=os.devnull).stdout
    assert "cudnn.h: No such file" in log
    assert result_of(log) == {"findings": []}
    assert names(f"{log}k.cu:1:10: fatal error: zlib.h: No such file or directory") == ["missing-dependency"]


def test_the_output_of_run_is_explained_once_and_with_no_promise(project):
    project.write("k.cu", '__global__ void f() { asm("cp.async.commit_group;"); }')
    (cause,) = explain(output_of(project, f"{NVCCFIX} run -- nvcc -arch=sm_75 -cubin k.cu"))
    assert (cause["rule"], cause["count"], cause["repairable"]) == ("arch-too-low", 1, False)
