import re
from pathlib import Path

import pytest

from nvccfix._base.paths import headers_folder
from nvccfix._cures import missing_include
from nvccfix._cures.cure import Declined
from tests.cures.builds import after, build_in, conditions_for
from tests.cures.shimmed import STRICT, causes_of, cured

CURE = "missing-include"
PARTS = "NVCCFIX_PARTS_MISSING_INCLUDE"
NUMBERS = (
    "int main(void) { uint32_t all = -1; return !(all == 4294967295u && sizeof(int64_t) == 8 && FLT_MAX > 3e38); }"
)


def parts_after(project, **facts):
    return ",".join(after(missing_include, build_in(project), **facts)[0].parts)


@pytest.mark.parametrize("compiler", [f"gcc -std=c89 -pedantic {STRICT}", f"g++ -x c++ {STRICT}", "nvcc -x cu"])
def test_integer_types_and_limits(project, compiler):
    project.write("a.c", NUMBERS)
    cause = causes_of(project.fails(f"{compiler} a.c", "FLT_MAX"))[0]
    assert cause.rule == CURE
    needs = after(missing_include, build_in(project), **vars(cause.facts))
    variables = conditions_for(needs, build_in(project)).environment.variables
    project.succeeds(cured(CURE, f"{compiler} a.c", **variables), **variables)
    project.succeeds("./a.out")


def test_one_sign_brings_the_other_standard_headers(project):
    project.write(
        "a.cpp",
        "int main() { std::array<std::uint8_t, 2> a{2, 1}; std::sort(a.begin(), a.end());\n"
        "return std::numeric_limits<char>::digits < 7 || *std::make_unique<int>(a[0]) != 1; }",
    )
    project.fails("g++ a.cpp", "array")
    parts = parts_after(project, symbol="std::array", header="array")
    assert parts == "algorithm,array,cstdint,limits,memory"
    project.succeeds(cured(CURE, f"g++ {STRICT} a.cpp", **{PARTS: parts}))
    project.succeeds("./a.out")


def test_the_projects_own_names_stay_its_own(project):
    project.write(
        "a.cpp",
        "#include <new>\nusing namespace std;\nuint8_t count, array, index;\nint f() { return count + array + index; }",
    )
    project.write("b.cpp", '#include "common.h"\nauto n = std::count(first, last, 0);')
    parts = parts_after(project, symbol="uint8_t")
    project.succeeds(cured(CURE, "g++ -fsyntax-only a.cpp", **{PARTS: parts}))


def test_each_part_includes_its_header():
    text = Path(headers_folder(CURE), "force.h").read_text()
    parts = re.findall(r"NVCCFIX_PART_(\w+).*\n#include <(\w+)", text)
    assert sorted(parts) == [(header.upper(), header) for header in sorted(missing_include.standard_parts())]


@pytest.mark.parametrize(
    ("facts", "parts"),
    [
        ({"symbol": "thrust::unique", "header": "thrust/unique.h"}, "thrust"),
        ({"symbol": "std::this_thread::sleep_for", "header": "thread"}, "thread"),
        ({"symbol": "strdup", "header": "string.h"}, "cstring"),
        ({"symbol": "read", "header": "unistd.h"}, "unistd"),
        ({"symbol": "FLT_MAX", "header": "cfloat"}, ""),
    ],
)
def test_the_sign_chooses_the_part(project, facts, parts):
    assert parts_after(project, **facts) == parts


def test_an_unknown_header_is_named(project):
    with pytest.raises(Declined, match="#include <regex>"):
        after(missing_include, build_in(project), symbol="std::regex", header="regex")


def test_thrust_is_foreseen(project):
    project.write("a.cpp", "#include <thrust/host_vector.h>\nauto end = thrust::unique(first, last);")
    assert parts_after(project, symbol="FLT_MAX") == "thrust"
