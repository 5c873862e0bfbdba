"""The headers of name-clash, through the launcher."""

import pytest

from tests.cures.shimmed import STRICT, STRICT_NVCC, causes_of, cured, toolkit_root
from tests.support import need

CURE = "name-clash"
OWN = "inline float lerp(float a, float b, float t) { return a + b + t; }\n"
MAIN = "int main() { return lerp(1.f, 2.f, 3.f) != 6 || std::lerp(0.f, 4.f, .5f) != 2 || fma(1., 2., 3.) != 5; }\n"


@pytest.mark.large
@pytest.mark.parametrize("compiler", [f"g++ {STRICT}", f"clang++-14 {STRICT}", f"nvcc -x cu {STRICT_NVCC}"])
def test_the_projects_lerp_is_called_and_the_standards_stays(project, compiler):
    need(compiler.split()[0], "`apt install clang-14`")
    project.write("a.cpp", f"#include <math.h>\n{OWN}{MAIN}")
    line = f"{compiler} -std=c++20 a.cpp"
    assert causes_of(project.fails(line, "lerp"))[0].rule == CURE
    project.succeeds(cured(CURE, line))
    project.succeeds("./a.out")


@pytest.mark.parametrize("compiler", ["gcc -x c -std=c89", "g++ -std=c++98", "g++ -std=c++17"])
def test_other_languages_read_the_same_text(project, compiler):
    project.write("a.cpp", "#include <math.h>\n")
    line = f"{compiler} {STRICT} -E -P a.cpp"
    assert project.succeeds(cured(CURE, line)).stdout.split() == project.succeeds(line).stdout.split()


@pytest.mark.large
def test_a_projects_own_nvtx_macros_stay_its_own(project):
    if not (toolkit_root() / "include/nvtx3").is_dir():  # NVIDIA's wheel of nvcc comes without
        project.write("nvtx3/nvToolsExt.h", "int nvtxRangePop(void);\n")
    project.write("k.cu", "#define nvtxRangePop()\n#include <cub/device/device_for.cuh>\n")
    line = "nvcc -I. -E k.cu -o k.ii"
    assert causes_of(project.fails(line, "nvtxRangePop"))[0].rule == CURE
    project.succeeds(cured(CURE, line))
