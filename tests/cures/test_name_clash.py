import pytest

from nvccfix._cures import name_clash
from tests.cures.torch_support import build_in, write_torch
from tests.support import RUN

CURE = "name-clash"
OWN = "inline float lerp(float a, float b, float t) { return a + b + t; }\n"
MAIN = "int main() { return lerp(1.f, 2.f, 3.f) != 6 || std::lerp(0.f, 4.f, .5f) != 2 || fma(1., 2., 3.) != 5; }\n"


def test_run_cures_it_where_the_header_comes_second(project):
    project.write("a.cpp", f"{OWN}#include <math.h>\n{MAIN}")
    project.makefile("g++ -std=c++20 a.cpp", "./a.out")
    assert "attempt 2: name-clash" in project.succeeds(f"{RUN} make").stderr


@pytest.mark.parametrize(("source", "is_seen"), [(OWN, True), ("float3 lerp(float3, float3, float);", False)])
def test_an_extensions_own_lerp_is_seen_before_it_fails(project, source, is_seen):
    write_torch(project)
    project.write("setup.py", "CUDAExtension")
    project.write("helper_math.h", source)
    assert bool(name_clash.CURE.alongside(build_in(project))) == is_seen
