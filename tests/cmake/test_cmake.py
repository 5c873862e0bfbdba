"""The launcher and the module in real CMake builds."""

import re
import shutil
from pathlib import Path

import pytest

from nvccfix import __version__
from tests.support import MAIN, MODULE, NVCCFIX, need
from tools import toolbox

BEFORE = f"-DCMAKE_PROJECT_INCLUDE_BEFORE={MODULE}"
INCLUDE = f"list(APPEND CMAKE_MODULE_PATH {MODULE.parent})\ninclude(NvccFix)"
FAULTY = "add_library(k k.cu)\ntarget_compile_options(k PRIVATE -Os)"
SEPARABLE = (
    "add_executable(app k.cu)\n"
    "set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 50)"
)
UNSUPPORTED = "Unsupported gpu architecture"


def builds(done):
    assert done.returncode == 0, done.output
    assert "CMake Warning" not in done.output
    return done


@pytest.mark.large_variants
@pytest.mark.parametrize("generator", ["Ninja", "Ninja Multi-Config", "Unix Makefiles"])
def test_as_a_launcher(project, generator):
    project.write("sdk/include/v.h", "")
    project.write("a,b/w.h", "")
    project.write("k.cu", '#include "v.h"\n#include "w.h"\n')
    project.cmake_project(
        'include_directories("a,b")\nadd_library(k k.cu)\ntarget_compile_options(k PRIVATE "-I../sdk\\\\include")'
    )
    project.cmake_is_rescued("No such file", way_in=f"-DCMAKE_CUDA_COMPILER_LAUNCHER={NVCCFIX}", generator=generator)


@pytest.mark.large_variants
@pytest.mark.parametrize(
    ("before", "body", "options"),
    [
        (INCLUDE, FAULTY, []),
        ("", f"{FAULTY}\n{INCLUDE}\ninclude(NvccFix)", []),
        ("", FAULTY, [f"-DCMAKE_PROJECT_INCLUDE={MODULE}"]),
        ("", f"find_package(NvccFix {__version__} EXACT REQUIRED)\n{FAULTY}", [f"-DNvccFix_DIR={MODULE.parent}"]),
        (
            "",
            f"include(FetchContent)\nFetchContent_Declare(f SOURCE_DIR {toolbox.ROOT})\n"
            f"FetchContent_MakeAvailable(f)\n{FAULTY}",
            [],
        ),
    ],
    ids=["before project", "after the target", "project include", "find_package", "FetchContent"],
)
def test_ways_to_load_the_module(project, before, body, options):
    project.cmake_project(body, before)
    said = re.findall(r"-- nvccfix.*", builds(project.cmake_build(*options)).output)
    assert len(said) == (1 if before else 2)
    assert before or "compiler identification" in said[1]


@pytest.mark.large
@pytest.mark.parametrize("release", ["oldest", "system", "newest"])
def test_device_link_and_a_missing_host_compiler(project, release):
    cmake = "cmake" if release == "system" else need(toolbox.cmake_release(release), "`python -m tools.test`")
    project.write("k.cu", MAIN)
    project.write("sub/CMakeLists.txt", SEPARABLE.replace("k.cu", "../k.cu"))
    project.cmake_project("add_subdirectory(sub)")
    done = project.cmake_is_rescued("/no/g++", "-DCMAKE_CUDA_HOST_COMPILER=/no/g++", cmake=cmake)
    assert done.output.count("nvccfix: gpu-arch:") == 2
    assert "-- nvccfix: host-compiler: /no/g++ is not installed" in done.output
    project.succeeds("build/sub/app")


@pytest.mark.large
@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_an_existing_build_folder_keeps_its_cache(project, each_cmake, generator):
    project.write("k.cu", MAIN)
    project.cmake_project(SEPARABLE)
    assert UNSUPPORTED in project.cmake_build("-DMINE=kept", cmake=each_cmake, generator=generator).output
    builds(project.cmake_build(BEFORE, cmake=each_cmake, generator=generator))
    assert "MINE:UNINITIALIZED=kept" in (project / "build/CMakeCache.txt").read_text()


@pytest.mark.large
def test_a_folder_whose_identification_failed(project, each_cmake):
    project.cmake_project(FAULTY)
    options = {"cmake": each_cmake, "generator": "Ninja Multi-Config"}
    assert project.cmake_build("-DCMAKE_CUDA_HOST_COMPILER=/no/g++", **options).returncode != 0
    builds(project.cmake_build(BEFORE, **options))


@pytest.mark.large
@pytest.mark.parametrize("choice", ["", 'set(CMAKE_CUDA_COMPILER {} CACHE FILEPATH "" FORCE)'])
def test_configuring_again_with_the_same_compiler_changes_nothing(project, each_cmake, choice):
    nvcc = shutil.which("nvcc")
    project.cmake_project(f"{choice.format(nvcc)}\nenable_language(CUDA)\n{FAULTY}", languages="NONE")
    options = [BEFORE, f"-DCMAKE_CUDA_COMPILER={nvcc}"]
    builds(project.cmake_build(*options, cmake=each_cmake))
    again = builds(project.cmake_build(*options, cmake=each_cmake)).output
    assert "no work to do" in again
    assert "cache to be deleted" not in again


@pytest.mark.large
@pytest.mark.parametrize("hook", ["CMAKE_PROJECT_INCLUDE_BEFORE", "CMAKE_PROJECT_INCLUDE"])
def test_try_compile_is_covered(project, each_cmake, hook):
    project.write("k.cu", MAIN)
    attempt = "try_compile(ok ${CMAKE_BINARY_DIR}/t ${CMAKE_SOURCE_DIR}/k.cu COMPILE_DEFINITIONS -std=gnu++17)"
    project.cmake_project(f'{attempt}\nif(NOT ok)\nmessage(FATAL_ERROR "probe failed")\nendif()')
    project.cmake_is_rescued("probe failed", way_in=f"-D{hook}={MODULE}", cmake=each_cmake)


@pytest.mark.large
def test_check_language_is_covered(project):
    body = (
        "include(CheckLanguage)\ncheck_language(CUDA)\n"
        "if(NOT CMAKE_CUDA_COMPILER)\nmessage(FATAL_ERROR CPU-only)\nendif()"
    )
    project.cmake_project(f"{body}\nenable_language(CUDA)\nadd_library(k k.cu)", languages="CXX")
    project.cmake_is_rescued("CPU-only", NVCC_CCBIN="/no/g++")


def test_a_project_without_cuda_is_left_alone(project):
    project.write("a.cpp", "")
    project.cmake_project("add_library(a a.cpp)", languages="CXX")
    builds(project.cmake_build(BEFORE))
    assert "nvccfix" not in (project / "build/CMakeFiles/rules.ninja").read_text()


@pytest.mark.large
@pytest.mark.parametrize(
    ("setting", "variables"),
    [
        ('set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_SOURCE_DIR}/theirs CACHE STRING "")', {}),
        ("set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ${CMAKE_SOURCE_DIR}/theirs)", {}),
        ("", {"CMAKE_CUDA_COMPILER_LAUNCHER": "theirs"}),
    ],
)
def test_it_goes_ahead_of_the_users_launcher(project, setting, variables):
    project.script("theirs", f'echo "$@" > {project / "seen"}; exec "$@"')
    project.cmake_project(f"{setting}\n{FAULTY}")
    builds(project.cmake_build(BEFORE, **{name: project / value for name, value in variables.items()}))
    seen = (project / "seen").read_text()
    assert seen.startswith(shutil.which("nvcc"))
    assert "-Xcompiler -Os" in seen


@pytest.mark.large
@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_settings_are_baked_in_and_a_change_rebuilds(project, generator):
    project.write("k.cu", '#include <cstdio>\nint main() { printf("%s %d", TEXT, NUMBER); }\n')
    project.cmake_project("add_executable(app k.cu)")
    text = r'TEXT="a\;b $x ${y} $<z>, [#"'
    for number in (1, 2):
        options = [BEFORE, f"-DNVCCFIX_DEFINES=NUMBER={number};{text}", "-DNVCCFIX_LOG=log"]
        builds(project.cmake_build(*options, generator=generator, NVCCFIX_DEFINES="NUMBER=9"))
        assert project.succeeds("build/app").stdout == f"a;b $x ${{y}} $<z>, [# {number}"
    assert project.logged()[-1]["findings"][0]["rule"] == "missing-define"


@pytest.mark.large
def test_settings_from_the_subdirectory_that_includes_it(project):
    project.write("k.cu", "static_assert(FROM_SUB == 1);\n")
    project.write("sub/CMakeLists.txt", f"set(NVCCFIX_DEFINES FROM_SUB=1)\n{INCLUDE}\nadd_library(k ../k.cu)")
    project.cmake_project("add_subdirectory(sub)")
    builds(project.cmake_build())


def test_a_mistyped_setting_stops_the_configure(project):
    project.cmake_project("", languages="NONE")
    project.fails(f"cmake -B build {BEFORE} -DNVCCFIX_DISABLE=gpu-arc", "did you mean gpu-arch?")


def test_without_the_program_it_warns_and_goes_on(project):
    project.write("NvccFix.cmake", MODULE.read_text())
    project.cmake_project("", "include(${CMAKE_SOURCE_DIR}/NvccFix.cmake)", "NONE")
    generator = "-G 'Unix Makefiles' -DCMAKE_MAKE_PROGRAM=/bin/true"
    line = f"{shutil.which('cmake')} -B build {generator} -DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=0"
    assert "nvccfix is not in use" in project.succeeds(f"{line} -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=0").stderr


@pytest.mark.large
def test_backslashes_in_cuda_flags(project, each_cmake):
    for name in "ab":
        project.write(f"{name}/include/{name}.h", "")
    project.write("k.cu", '#include "a.h"\n#include "b.h"\n')
    project.write(
        "sub/CMakeLists.txt",
        'add_library(k ../k.cu)\nstring(APPEND CMAKE_CUDA_FLAGS " -I${CMAKE_SOURCE_DIR}/b\\\\include")',
    )
    project.cmake_project("add_subdirectory(sub)")
    project.cmake_is_rescued("", f"-DCMAKE_CUDA_FLAGS=-I{project.folder}/a\\include", cmake=each_cmake)


@pytest.mark.parametrize(
    ("option", "expected"),
    [("-DA=1", "FASTLINK"), ("-DMSVC_VERSION=1950", "FULL"), ("-DNVCCFIX_DISABLE=debug-fastlink", "FULL")],
)
def test_debug_full_in_linker_flags(project, each_cmake, option, expected):
    """Reads the generated build, since no Linux linker takes the option. tests/windows links with it."""
    project.write("sub/a.cpp", "")
    project.write(
        "sub/CMakeLists.txt",
        "add_library(face INTERFACE)\ntarget_link_options(face INTERFACE $<$<CONFIG:Debug>:/DEBUG:Full>)\n"
        "add_executable(a a.cpp)\ntarget_link_libraries(a face)\ntarget_link_options(a PRIVATE LINKER:/debug:full)\n"
        "set_property(TARGET a PROPERTY LINK_FLAGS /DEBUG:FULL)\n"
        'string(APPEND CMAKE_EXE_LINKER_FLAGS_DEBUG " /DEBUG:Full")',
    )
    project.cmake_project("add_subdirectory(sub)", languages="CXX")
    project.succeeds(f"{each_cmake} -B build -G Ninja -DCMAKE_BUILD_TYPE=Debug {BEFORE} {option}")
    assert re.findall(r"/DEBUG:(\w+)", (project / "build/build.ninja").read_text().upper()) == [expected] * 4


def test_what_a_visual_studio_generator_is_told(project):
    """tests/windows runs MSBuild. This shows that the module puts no nvcc of its own choice into the projects."""
    shown = "${CMAKE_VS_GLOBALS};$ENV{ForceImportBeforeCppTargets}"
    project.write("s.cmake", f'set(CMAKE_GENERATOR "Visual Studio 17 2022")\ninclude({MODULE})\nmessage("{shown}")')
    architecture, hook = project.succeeds("cmake -P s.cmake").stderr.strip().split(";")
    assert architecture == "PreferredToolArchitecture=x64"
    stand_in = next(Path(hook).parent.glob(f"*{shutil.which('nvcc')}"))
    project.succeeds([stand_in, "-arch=sm_50", "-E", "k.cu"])
