"""Raising the standard. CCCL is the real one; PyTorch is a few headers with its gate, except in the large test."""

import pytest

from nvccfix._base.settings import Settings
from nvccfix._cures import cxx_standard
from nvccfix._cures.cure import Declined
from nvccfix._launch.host import plan_host
from nvccfix._providers.compiles import provide_standard
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import Standard
from tests.cures.builds import after
from tests.cures.shimmed import toolkit_root
from tests.cures.torch_support import build_in, include_flags, write_torch
from tests.support import NVCCFIX, announced, assert_untouched, conda_nvcc, need_make, plan, words_of

CURED = [NVCCFIX, "--enable", "cxx-standard"]
THRUST = "#include <thrust/version.h>\n"
TORCH = "#include <torch/extension.h>\n"
VERSIONED_TYPE = "struct Shared {\n#if __cplusplus >= 201703L\n  int more;\n#endif\n};\n"


def added_for_host(line, setting=None):
    environment = {"NVCCFIX_CXX_STANDARD": setting} if setting else {}
    made = plan_host(words_of(line), Settings({"NVCCFIX_ENABLE": "cxx-standard"}), environment)
    assert not made.warning
    assert made.argv[: len(made.original)] == made.original
    return made.argv[len(made.original) :]


def nvcc_plan(line, setting=None, **options):
    return plan(
        line, enable="cxx-standard", environment={"NVCCFIX_CXX_STANDARD": setting} if setting else {}, **options
    )


@pytest.mark.parametrize(
    ("flags", "source"),
    [
        ("-std=c++14", THRUST),
        ("-std=c++11", '#include "own.h"\n'),
        ("-std c++14 -Xcompiler -fPIC,-std=c++14", "#include <cub/version.cuh>\n"),
        ("-optf flags", "#include <cooperative_groups.h>\n"),
    ],
)
def test_cccl_gets_its_standard(project, flags, source):
    project.write("flags", "-std=c++14")
    project.write("own.h", "#ifndef OWN\n#define OWN\n#ifdef __CUDACC__\n#include <cuda/std/version>\n#endif\n#endif\n")
    project.write("k.cu", f"{source}#if __cplusplus != 201703L\n#error wrong standard\n#endif\n")
    line = words_of(f"nvcc {flags} -M k.cu")
    project.fails(line, "requires at least C++")
    assert "to C++17, which this CCCL needs" in project.succeeds([*CURED, *line]).stderr


@pytest.mark.parametrize("line", ["g++ -std=c++14 -c a.cpp", "g++ -c a.cpp", "c++ @flags -c a.cpp", "nvcc -M k.cu"])
def test_pytorch_gets_its_standard(project, line):
    words = [*words_of(line), write_torch(project)]
    project.write("flags", "--std gnu++1z")
    for name in ("a.cpp", "k.cu"):
        project.write(name, "\ufeff" + TORCH.replace("\n", "\r\n"))
    project.fails(words, "C++20 or later")
    assert "to C++20, which this PyTorch needs" in project.succeeds([*CURED, *words]).stderr


@pytest.mark.parametrize(
    ("flags", "source"),
    [
        ("-std=c++14", ""),
        ("-std=c++20", THRUST),
        ("-std=c++14", f"// {THRUST}/*\n{THRUST}*/\n"),
        ("-std=c++14", f"#ifdef USE_THRUST\n{THRUST}#endif\n"),
        ("-std=c++14 -DA", f"#ifdef A\n#else\n{THRUST}#endif\n"),
        ("-std=c++14 -DCCCL_IGNORE_DEPRECATED_CPP_DIALECT", THRUST),
        ("-std=c++14", f"#define CCCL_IGNORE_DEPRECATED_CPP_DIALECT\n{THRUST}"),
        ("-std=c++14 -I.", "#include <cuda/own.h>\n"),
        ("-std=c++14 -Ivendored", THRUST),
        ("-std=c++17 -Isite-packages/torch/include", "#include <c10/util/Half.h>\n"),
    ],
)
def test_a_command_that_may_work_stays(project, flags, source):
    write_torch(project)
    for name in ("cuda/own.h", "vendored/thrust/version.h", "vendored/thrust/detail/config/cpp_dialect.h"):
        project.write(name, "")
    project.write("k.cu", source)
    assert_untouched(f"nvcc {flags} -c k.cu", enable="cxx-standard")


@pytest.mark.large
def test_libraries_that_accept_the_standard_change_nothing(project):
    project.write("k.cu", THRUST)
    assert_untouched(f"{conda_nvcc()} -std=c++14 -c k.cu", enable="cxx-standard")
    project.write("a.cpp", TORCH)
    assert added_for_host(f"g++ -std=c++17 {write_torch(project, 17)} -c a.cpp") == []


def test_it_is_no_rule(project):
    project.write("k.cu", THRUST)
    assert_untouched("nvcc -std=c++14 -c k.cu")


@pytest.mark.parametrize(
    ("line", "added"),
    [
        ("g++ -std=c++11 -c a.cpp", ["-std=c++17"]),
        ("g++ -std=c++20 -std=gnu++98 -c a.c", ["-std=gnu++17"]),
        ("g++ -ansi -c a.cpp", ["-std=c++17"]),
        ("g++ -std=c++2b -c a.cpp", []),
        ("g++ -c a.cpp", []),
        ("gcc -std=c99 -c a.c", []),
        ("gcc -std=c++11 -c a.c", []),
        ("g++ -std=c++11 a.o", []),
    ],
)
def test_a_floor_lowers_nothing_and_spares_c(project, line, added):
    assert added_for_host(line, "17") == added


def test_a_floor_reaches_nvcc(project):
    assert nvcc_plan("nvcc -std=c++11 -c k.cu", "17").argv[1] == "-std=c++17"
    mixed = nvcc_plan("nvcc -std=c++20 -Xcompiler -std=gnu++14 -c k.cu", "17")
    assert mixed.argv[1:4] == ["-std=c++20", "-Xcompiler", "-std=gnu++17"]
    for line in ("nvcc -std=c++20 -c k.cu", "nvcc -c k.cu", "nvcc -std=c++11 -c a.c"):
        assert nvcc_plan(line, "17").argv == words_of(line)


def test_a_file_is_not_raised_alone_if_a_shared_type_depends_on_it(project):
    include = write_torch(project)
    for name in ("a.cpp", "k.cu"):
        project.write(name, f'#include "shared.h"\n{TORCH}')
    project.write("shared.h", '#ifdef __cplusplus\nextern "C" int f();\n#endif\n')
    assert added_for_host(f"g++ -std=c++14 {include} -c a.cpp", "safe") == ["-std=c++20"]
    project.write("shared.h", VERSIONED_TYPE)
    assert added_for_host(f"g++ -std=c++14 {include} -c a.cpp", "safe") == ["-Wfatal-errors"]
    made = nvcc_plan(f"nvcc -std=c++14 {include} -c k.cu", "safe")
    assert made.argv == made.original
    assert "every file must move to C++20" in announced(made)


@pytest.mark.parametrize(
    ("name", "text", "source", "is_seen"),
    [
        ("Makefile", "FLAGS = -std=c++11", THRUST, True),
        ("src/CMakeLists.txt", "set(CMAKE_CUDA_STANDARD 14)", THRUST, True),
        ("setup.py", "flags = ['-std=c++17']", TORCH, True),
        ("Makefile", "FLAGS = -std=c++11", "", False),
        ("Makefile", "FLAGS = -std=c++17", THRUST, False),
        ("setup.py", "", TORCH, False),
    ],
)
def test_the_need_is_seen_beforehand(project, name, text, source, is_seen):
    write_torch(project)
    project.write(name, text)
    project.write("k.cu", source)
    assert list(cxx_standard.CURE.beforehand(build_in(project))) == ([Standard()] if is_seen else [])


def for_cl(needs):
    conditions = Conditions()
    provide_standard(*needs, conditions, windows=True)
    return conditions.environment


def test_cl_gets_the_highest_standard_and_nvcc_keeps_its_own(project):
    write_torch(project)
    project.write("k.cu", TORCH)
    project.write("setup.py", "from torch.utils import cpp_extension\nflags = ['/std:c++17']\n")
    change = for_cl(cxx_standard.CURE.beforehand(build_in(project), windows=True))
    assert change.flags == {"_CL_": "/std:c++20"}
    environment = {**change.variables, "_CL_": "/W4 /std:c++20"}
    made = plan("nvcc -std=c++14 -Xcompiler /std:c++17 -c k.cu", True, environment, enable="cxx-standard")
    assert made.argv[1:4] == ["-std=c++20", "-Xcompiler", "/std:c++20"]
    assert made.environment == {"_CL_": "/W4"}
    project.write("setup.py", "flags = ['/std:c++latest']\n")
    assert for_cl(after(cxx_standard, build_in(project), standard=17)).flags == {"_CL_": "/std:c++latest"}


def test_the_whole_build_stays_raised(project):
    project.write("Makefile", "FLAGS = -std=c++11")
    project.write("k.cu", THRUST)
    assert cxx_standard.CURE.enabled(build_in(project)) == [Standard(17, 17)]
    assert not cxx_standard.CURE.beforehand(build_in(project, NVCCFIX_CXX_STANDARD="17"))


def test_a_later_demand_does_not_lower_the_floor(project):
    assert after(cxx_standard, build_in(project, NVCCFIX_CXX_STANDARD="20"), standard=17) == [Standard(20, 20)]


def test_a_standard_that_nvcc_lacks_costs_no_attempt(project):
    with pytest.raises(Declined):
        after(cxx_standard, build_in(project), standard=26)


@pytest.mark.parametrize(
    ("header", "added"), [(VERSIONED_TYPE, "-Wfatal-errors"), ("#include <stdio.h>\n", "-std=c++20")]
)
def test_a_header_outside_the_project_counts_too_but_not_the_c_library(project, tmp_path_factory, header, added):
    outside = tmp_path_factory.mktemp("library")
    (outside / "box.h").write_text(header)
    project.write("a.cpp", f"#include <box.h>\n{TORCH}")
    environment = {"NVCCFIX_CXX_STANDARD": "safe", "CPATH": str(outside)}
    line = words_of(f"g++ -std=c++14 {write_torch(project)} -c a.cpp")
    assert plan_host(line, Settings({"NVCCFIX_ENABLE": "cxx-standard"}), environment).argv[-1] == added


@pytest.mark.large
def test_the_real_pytorch_has_its_gate_where_we_look(project):
    project.write("a.cpp", "#include <torch/torch.h>\n")
    line = ["g++", "-std=c++14", "-M", *include_flags(), "a.cpp"]
    project.fails(line, "C++20 or later")
    project.succeeds([*CURED, *line])


MAKEFILE = """app: main.o k.o
\tg++ $^ -o $@
main.o: main.cpp
\tg++ -std=c++14 -c $<
k.o: k.cpp
\tnvcc -std=c++14 -c $<
"""


@pytest.mark.parametrize(("shared", "attempts"), [("struct Shared {};\n", 1), (VERSIONED_TYPE, 2)])
def test_run_makes_both_compilers_agree_on_a_type(project, shared, attempts):
    need_make()
    project.write("Makefile", MAKEFILE)
    project.write("shared.h", f"{shared}int size();\nstruct Sized {{ Shared a; int b[2]; Shared c[2]; }};\n")
    project.write("k.cpp", f'#include "shared.h"\n{THRUST}int size() {{ return sizeof(Sized); }}\n')
    project.write("main.cpp", '#include "shared.h"\nint main() { return size() != sizeof(Sized); }\n')
    project.fails("make", "requires at least C++")
    done = project.succeeds(f"{NVCCFIX} run -- make")
    assert done.stderr.count("nvccfix: attempt") == attempts - 1
    project.succeeds("./app")


@pytest.mark.large
def test_run_tells_once_of_the_host_compilers_raises_and_not_at_all_of_none(project):
    for name in "ab":
        project.write(f"{name}.cpp", THRUST)
    folders = f"-I{toolkit_root()}/include -I{toolkit_root()}/include/cccl"
    project.makefile("g++ -std=c++14 -c -x c++ /dev/null", head=f"%.ii: %.cpp\n\tg++ -std=c++14 {folders} -E $< -o $@")
    assert "nvccfix" not in project.succeeds(f"{NVCCFIX} run -- make all").stderr
    assert project.succeeds(f"{NVCCFIX} run -- make a.ii b.ii").stderr.splitlines() == [
        "nvccfix:   cxx-standard: 2 calls",
        "nvccfix:     raised C++14 to C++17, which this CCCL needs",
    ]
