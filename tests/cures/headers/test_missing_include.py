"""The headers of missing-include, through the launcher."""

import pytest

from tests.cures.shimmed import STRICT, STRICT_NVCC, cured, toolkit_root
from tests.support import conda_nvcc

CURE = "missing-include"
PARTS = "NVCCFIX_PARTS_MISSING_INCLUDE"
NUMBERS = (
    "int main(void) { uint32_t all = -1; return !(all == 4294967295u && sizeof(int64_t) == 8 && FLT_MAX > 3e38); }"
)


def test_a_c_file_still_chooses_its_own_features(project):
    project.write(
        "a.c",
        "#define _GNU_SOURCE\n#include <stdint.h>\n#include <string.h>\nchar* f(char* s) { return strchrnul(s, 1); }",
    )
    project.succeeds(cured(CURE, f"gcc -std=c99 -pedantic {STRICT} -fsyntax-only a.c"))


@pytest.mark.parametrize("standard", ["c++98", "c++11", "c++20"])
def test_everything_is_clean_in_any_standard(project, standard):
    project.write("a.cpp", NUMBERS)
    project.succeeds(cured(CURE, f"g++ -std={standard} -pedantic -Wundef {STRICT} -E a.cpp -o a.ii"))


THRUST = """\
#include <thrust/host_vector.h>
int main() {
    thrust::host_vector<int> v(4, 7);
    v[3] = 2;
    thrust::sort(thrust::host, v.begin(), v.end());
    return thrust::unique(v.begin(), v.end()) - v.begin() != 2 || v[0] != 2;
}
"""


@pytest.mark.large
@pytest.mark.parametrize("compiler", ["nvcc", "g++"])
def test_thrust(project, compiler):
    project.write("a.cpp", THRUST)
    include = toolkit_root() / "include"
    options = f"-x cu {STRICT_NVCC}" if compiler == "nvcc" else f"{STRICT} -I{include} -isystem {include}/cccl"
    project.fails(f"{compiler} {options} a.cpp", "unique")
    project.succeeds(cured(CURE, f"{compiler} {options} a.cpp"))
    project.succeeds("./a.out")


@pytest.mark.large
def test_thrust_of_cuda_12_in_cxx14(project):
    project.write("a.cu", "bool f(int* v) { return thrust::unique(thrust::host, v, v + 2) == v; }")
    project.succeeds(cured(CURE, f"{conda_nvcc()} -std=c++14 -cuda a.cu"))


def test_a_standard_too_old_for_thrust_goes_without(project):
    project.succeeds(cured(CURE, "nvcc -std=c++14 -E k.cu -o k.ii"))
