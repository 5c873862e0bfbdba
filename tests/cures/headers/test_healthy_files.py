"""A file that compiles without a cure's headers means the same with them."""

import pytest

from nvccfix._base.settings import Settings
from nvccfix._launch.host import plan_host
from tests.cures.shimmed import STRICT, cured
from tests.support import NVCCFIX, announced, words_of

CUDA = "removed-cuda-api"
EVERY = f"{CUDA},missing-include,name-clash,removed-torch-api"
HEADERS = (
    "cuda_runtime.h cuda.h cudnn.h cublas_v2.h cufft.h cub/cub.cuh thrust/host_vector.h ATen/Dispatch.h nvToolsExt.h"
)
CHECKED = "#include <vector>\nint main() { std::vector<int> v(1); v.reserve(9); return v[5] * 0 + LIMIT; }\n"


@pytest.mark.parametrize("compiler", ["g++", "g++ -I{include}", "nvcc"])
def test_no_header_appears_that_is_not_there(project, include, compiler):
    asks = (f'#if __has_include(<{name}>)\n#pragma message "has {name}"\n#endif\n' for name in HEADERS.split())
    project.write("a.cpp", "".join(asks))
    line = f"{compiler.format(include=include)} -c a.cpp"
    assert project.succeeds(cured(EVERY, line)).stderr == project.succeeds(line).stderr


def test_a_real_header_is_wrapped_wherever_the_compiler_finds_it(project, include):
    project.write("a.c", "#include <cuda_runtime.h>\nint f(void) { return cudaThreadSynchronize(); }")
    project.script("bin/gcc", f'exec /usr/bin/gcc -idirafter {include} "$@"')
    for start, variables in (("bin/gcc", {}), ("gcc", {"CPATH": str(include)}), (f"gcc -Wp,-I,{include}", {})):
        project.succeeds(cured(CUDA, f"{start} {STRICT} -fsyntax-only a.c", **variables), **variables)


def test_a_projects_own_header_of_a_wrapped_name_stays_its_own(project, include):
    project.write("own/vector_functions.h", "typedef struct { int x; } float4;\n")
    project.write("own/math.h", "int lerp(int);\n")
    project.write("a.cpp", '#include "vector_functions.h"\n#include "math.h"\nfloat4 a = {lerp(1)};\n')
    project.write("b.cpp", "#include <cuda_runtime.h>\nint error = cudaThreadExit();\n")
    project.succeeds(cured(f"{CUDA},name-clash", f"g++ -std=c++20 {STRICT} -Iown -I{include} -MMD -c a.cpp"))
    assert {"own/vector_functions.h", "own/math.h"} <= set((project / "a.d").read_text().split())
    project.succeeds(cured(CUDA, f"g++ -Iown -I{include} -fsyntax-only b.cpp -D__VECTOR_FUNCTIONS_H__"))


def test_a_c_file_keeps_its_own_fallback(project, include):
    project.write(
        "a.c",
        "#include <cuda_runtime.h>\nstatic int cudaThreadExit(void) { return 0; }\n"
        "int main(void) { return cudaThreadExit(); }",
    )
    project.succeeds(cured(CUDA, f"gcc {STRICT} -I{include} a.c"))


def test_preprocessed_text_is_the_same_unless_it_is_for_a_compiler(project, include):
    project.write("a.c", "#include <cuda_runtime_api.h>\nVERSION\n")
    line = f"gcc -E -I{include} a.c"
    assert project.succeeds(cured(EVERY, line)).stdout == project.succeeds(line).stdout
    assert "nvccfix_" in project.succeeds(cured(EVERY, line, CCACHE_DISABLE="1")).stdout
    project.succeeds(cured(EVERY, f"{line} -o a.i"))
    assert "nvccfix_" in (project / "a.i").read_text()


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.c", "typedef unsigned long long uint64_t;\n"),
        ("a.cpp", "#include <new>\nusing namespace std;\nint count, array;\nint f() { return count + array; }\n"),
        ("a.cpp", "#define _XOPEN_SOURCE 500\n"),
        ("a.cpp", f"#if 1\n#define _GLIBCXX_ASSERTIONS\n#endif\n#define LIMIT 0\n{CHECKED}"),
    ],
)
def test_a_file_that_the_forced_headers_could_harm_gets_none(project, name, source):
    project.write(name, source)
    line = f"gcc {STRICT} -MD -c {name}"
    assert cured("missing-include", line) == words_of(line)
    assert sorted(path.name for path in project.folder.iterdir()) == [name, "k.cu"]


def test_the_trial_ends_where_the_compiler_is_nvccfix_again(project):
    project.write("a.c", "typedef unsigned long long uint64_t;\n")
    project.script("bin/gcc", f'exec {NVCCFIX} --enable missing-include /usr/bin/gcc "$@"')
    project.succeeds(f"{NVCCFIX} --enable missing-include bin/gcc -c a.c")


@pytest.mark.large
def test_a_file_that_lacks_a_header_keeps_its_settings(project):
    limit = "#define LIMIT std::numeric_limits<int>::is_iec559\n"
    project.write("a.cpp", f"#define _GLIBCXX_ASSERTIONS\n{limit}{CHECKED}")
    project.fails("g++ a.cpp", "numeric_limits")
    project.succeeds(cured("missing-include", f"g++ {STRICT} a.cpp"))
    project.fails("./a.out", "Assertion")

    project.write("settings.h", "#define _GLIBCXX_ASSERTIONS\n")
    project.write("a.cpp", f'#include "settings.h"\n{limit}{CHECKED}')
    made = plan_host(["g++", "a.cpp"], Settings({"NVCCFIX_ENABLE": "missing-include"}), {})
    assert "held back the standard headers" in announced(made)
    project.fails(made.argv, "numeric_limits")


def test_an_assertion_that_was_off_is_not_turned_on(project):
    project.write("a.cpp", "#define NDEBUG\nint main() { assert(0); }")
    project.fails(cured("missing-include", "g++ -fsyntax-only a.cpp"), "assert")


@pytest.mark.large
@pytest.mark.parametrize("around", ["{}", "#ifndef OTHER\n#if 1\n{}#endif\n#endif\n"])
def test_thrust_keeps_its_settings(project, around):
    setting = around.format("#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP\n")
    check = "static_assert(std::is_same_v<thrust::device_system_tag, thrust::cpp::tag>);"
    project.write("k.cu", f"{setting}#include <thrust/host_vector.h>\n{check}\nauto used = thrust::unique<int*>;")
    project.succeeds(cured("missing-include", "nvcc -cuda k.cu"))


def test_the_standards_lerp_stays_for_a_file_without_its_own(project):
    project.write("a.cpp", "#include <math.h>\nfloat f() { return lerp(1.f, 2.f, 3.f); }")
    project.succeeds(cured("name-clash", f"g++ -std=c++20 {STRICT} -fsyntax-only a.cpp"))
