"""How a cure's headers reach each compiler. The cure here is a made-up one, with a piece of every kind."""

import os

import pytest

from nvccfix._base.settings import Settings
from nvccfix._launch.host import plan_host
from nvccfix._providers.compiles import provide_headers
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import Headers
from tests.support import NVCCFIX, assert_untouched, need, patched, plan, words_of

CURE = "missing-include"
USES_ALL = """#include <wrapped.h>
#include <gone.h>
#include <kept.h>
int values[FORCED + WRAPPER + WRAPPED + GONE + KEPT];
struct forced used;
"""


@pytest.fixture
def headers(project, monkeypatch):
    """The words that start nvccfix with that cure enabled. Its folder has a blank and a comma in its name."""
    folder = project / "our files, here"
    for name, text in {
        "force.h": "#ifndef FORCED\n#define FORCED 1\nstruct forced { int a; };\n#endif\n",
        "first/wrapped.h": "#include_next <wrapped.h>\n#define WRAPPER 1\n",
        "include/gone.h": "#define GONE 1\n",
        "include/kept.h": "#error the project's own must win\n",
    }.items():
        project.write(f"{folder}/{CURE}/{name}", text)
    project.write("theirs/wrapped.h", "#define WRAPPED 1\n")
    project.write("system/kept.h", "#define KEPT 1\n")
    for ending in ("c", "cpp", "cu"):
        project.write(f"a.{ending}", USES_ALL)
    monkeypatch.setattr("nvccfix._rules.shims.headers_folder", lambda name: f"{folder}/{name}")
    code = f"import nvccfix._base.paths as p\np.headers_folder = lambda name: {str(folder)!r} + '/' + name"
    return patched(code, "--enable", CURE)


def host_argv(line, **environment):
    made = plan_host(words_of(line), Settings({"NVCCFIX_ENABLE": CURE}), environment)
    assert not made.warning
    return made.argv


@pytest.mark.parametrize(
    "line",
    [
        "gcc -Itheirs -isystem system -c a.c",
        "g++ -Itheirs -isystem system -shared -fPIC a.cpp",
        "c++ @flags -c a.cpp",
        "ccache g++ -Itheirs -isystem system -c a.cpp",
        "nvcc -Itheirs -isystem system -c a.c",
        "nvcc --options-file flags -shared -Xcompiler -fPIC -cudart none a.cu",
    ],
)
def test_each_piece_is_in_its_place(project, headers, line):
    need(line.split()[0], "your system's package")
    project.write("flags", "-Itheirs -isystem system")
    project.fails(line, "gone.h", CCACHE_DIR=project / "cache")
    done = project.succeeds([*headers, *words_of(line)], CCACHE_DIR=project / "cache")
    assert done.stderr == ""


def test_a_precompiled_header_is_made_with_the_shims_and_still_used(project, headers):
    project.write("pch.h", "#include <gone.h>\nstruct forced early;\n")
    project.write("b.cpp", "int values[FORCED + GONE];\n")
    project.succeeds([*headers, *words_of("g++ -x c++-header pch.h -o pch.h.gch")])
    project.write("pch.h", "#error the precompiled header was passed over\n")
    project.succeeds([*headers, *words_of("g++ -include pch.h -c b.cpp")])


def test_assembly_beside_c_gets_no_forced_header(project, headers):
    project.write("b.S", "nop\n")
    project.write("b.c", "#include <gone.h>\n")
    project.succeeds([*headers, *words_of("gcc -c b.c b.S")])


@pytest.mark.parametrize(
    "line",
    [
        "g++ a.o b.o -o a.cpp",
        "g++ -shared a.o -MF deps.c -Xlinker script.c",
        "gcc -c a.S",
        "gcc -c a.s",
        "gcc -x assembler-with-cpp -c a.c",
        "gcc -c a.f90",
        "g++ -c a.ii",
        "g++ --version a.cpp",
        "gcc -print-file-name=libc.so",
        "g++ -x c++ -E -v -",
        "g++ -x c++ -E -dM /dev/null",
        "gcc -E -P -x c layout.lds",
        "g++ -v -c /usr/share/cmake/Modules/CMakeCXXCompilerABI.cpp",
        "gcc -D__NVCC__ -E -x c++ a.cu",
        "gcc -c -x c++ /tmp/tmpxft_1-6_a.cudafe1.cpp",
        "cl.exe /c a.cpp",
        "clang-cl /c a.cpp",
        "hipcc -o out/cc a.cpp",
    ],
)
def test_what_is_no_compile_of_c_or_cxx_stays(headers, line):
    assert host_argv(line) == words_of(line)


@pytest.mark.parametrize("compiler", ["/usr/bin/x86_64-linux-gnu-g++-12", "clang++-17", "sccache cc"])
def test_a_command_that_comes_by_twice_gets_them_once(headers, compiler):
    once = host_argv(f"{compiler} -c a.cpp", NVCCFIX_PARTS_MISSING_INCLUDE="a")
    assert once[: len(compiler.split()) + 1] == [*compiler.split(), "-I"]
    assert host_argv(once, NVCCFIX_PARTS_MISSING_INCLUDE="a") == once


def test_nvcc_gets_them_once_too(headers):
    options = {"enable": CURE, "environment": {"NVCCFIX_PARTS_MISSING_INCLUDE": "a"}}
    once = plan("nvcc -c a.cu", **options)
    assert [finding.rule for finding in once.findings] == [CURE]
    assert_untouched(once.argv, **options)


@pytest.mark.parametrize("line", ["nvcc --version", "nvcc -lib a.o", "nvcc -v -c CMakeCUDACompilerId.cu"])
def test_what_nvcc_does_not_compile_stays(headers, line):
    assert_untouched(line, enable=CURE)


def test_a_library_is_supplied_only_to_a_link_that_names_it(project, headers):
    project.write(f"our files, here/{CURE}/lib/libgone.a", "!<arch>\n")
    assert plan("nvcc a.o -lm,gone", enable=CURE).argv[-1].endswith('/lib"')
    assert_untouched("nvcc a.o -lm", enable=CURE)


@pytest.mark.parametrize(
    ("line", "added"),
    [
        ("gcc k.o -l cudart", ["-lstdc++"]),
        ("cc k.o /cuda/lib64/libcudart_static.a", ["-lstdc++"]),
        ("gcc k.o -lcudart -lstdc++", []),
        ("g++ k.o -lcudart", []),
        ("gcc k.o -lm -o cudart", []),
    ],
)
def test_a_c_link_of_cuda_code_gets_the_cxx_runtime(line, added):
    made = plan_host(words_of(line), Settings({"NVCCFIX_ENABLE": "removed-cuda-api"}), {})
    assert made.argv == [*words_of(line), *added]


def test_parts_become_defines(headers):
    environment = {"NVCCFIX_PARTS_MISSING_INCLUDE": "thrust,$(odd)"}
    for argv in (
        host_argv("gcc -c a.c", **environment),
        plan("nvcc -c a.cu", enable=CURE, environment=environment).argv,
    ):
        defines = [word.removeprefix("-D") for word in argv if "NVCCFIX_PART" in word]
        assert defines == ["NVCCFIX_PARTS_MISSING_INCLUDE", "NVCCFIX_PART_THRUST"]


def test_an_unreadable_response_file_leaves_the_command_to_the_compiler(project):
    project.write("flags", "-DA='never closed")
    project.write("a.c", "")
    done = project.succeeds(f"{NVCCFIX} --enable removed-torch-api gcc @flags -c a.c")
    assert "running the original command" in done.stderr


def test_the_preview_shows_them(project):
    project.write("theirs/ATen/Dispatch.h", "")
    shown = project.json(f"{NVCCFIX} --dry-run --json --enable removed-torch-api nvcc -Itheirs -c k.cu")
    assert shown["argv"][1].endswith(os.path.join("removed-torch-api", "first"))
    assert [finding["rule"] for finding in shown["findings"]] == ["removed-torch-api"]


def test_cl_gets_them_from_variables_that_nvcc_does_not_pass_on(project, headers):
    folder = project / "our files, here" / CURE
    conditions, on_linux = Conditions(), Conditions()
    provide_headers(Headers(CURE, ("a", "b")), conditions, windows=True)
    provide_headers(Headers(CURE, ("a", "b")), on_linux, windows=False)
    change = conditions.environment
    assert change.variables == {"NVCCFIX_PARTS_MISSING_INCLUDE": "a,b"}
    assert change.flags["CL"] == f'/I"{folder}/first"'
    assert change.flags["_CL_"].startswith(
        f'/FI"{folder}/force.h" /I"{folder}/include" /DNVCCFIX_PARTS_MISSING_INCLUDE'
    )
    made = plan("nvcc -c a.cu", windows=True, enable=CURE, environment={"_CL_": f"/W4 {change.flags['_CL_']}"})
    assert made.environment["_CL_"].startswith("/W4")
    assert "force.h" not in made.environment["_CL_"]
    assert f'"{folder}/force.h"' in made.argv
    assert on_linux.environment.flags == {}
