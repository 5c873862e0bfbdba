"""Legacy FindCUDA, which ignores launchers and pastes flags into a CMake script."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support import MAIN, MODULE

FIND = "find_package(CUDA REQUIRED)"
ROOT = "${CMAKE_SOURCE_DIR}"


@pytest.fixture
def project(project):
    for folder in ("sdk/include", "sdk/tools"):
        project.write(f"{folder}/v.h", "")
    project.write("k.cu", '#include "v.h"\n' + MAIN)
    return project


@pytest.mark.large_variants
@pytest.mark.parametrize(
    "setting",
    [
        f'list(APPEND CUDA_NVCC_FLAGS "-I{ROOT}/sdk\\\\include")',
        f'set(CMAKE_BUILD_TYPE Release)\nset(CUDA_NVCC_FLAGS_RELEASE "-O2;-I{ROOT}/sdk\\\\tools")',
        f'cuda_include_directories("{ROOT}/sdk\\\\include")',
        'set(CUDA_HOST_COMPILER "/usr\\\\bin\\\\g++")\ninclude_directories(sdk/include)',
    ],
    ids=["flags", "valid escape", "include directories", "host compiler"],
)
def test_backslash_paths(project, each_cmake, setting):
    project.cmake_project(f"{FIND}\n{setting}\ncuda_add_library(k k.cu)", languages="C CXX")
    assert "escape" not in project.cmake_is_rescued("rror", cmake=each_cmake).output


@pytest.mark.large
def test_a_backslash_in_the_toolkit_root(project, each_cmake):
    root = re.search(r"TOP=(.*)/bin/\.\.", project.run("nvcc -v __cmake_determine_cuda").stderr)[1]
    setting = 'set(CUDA_TOOLKIT_ROOT_DIR "{}\\\\{}")'.format(*root.rsplit("/", 1))
    project.cmake_project(
        f"{setting}\n{FIND}\ninclude_directories(sdk/include)\ncuda_add_library(k k.cu)", languages="C CXX"
    )
    project.cmake_is_rescued("escape", cmake=each_cmake)


@pytest.mark.large
def test_a_projects_own_copy_with_separable_compilation_and_a_late_include(project):
    modules = Path(re.search(r'CMAKE_ROOT "(.*)"', project.run("cmake --system-information").stdout)[1]) / "Modules"
    shutil.copytree(modules / "FindCUDA", project / "cmake/FindCUDA")
    project.write(
        "cmake/FindCUDA.cmake",
        (modules / "FindCUDA.cmake")
        .read_text()
        .replace("${CMAKE_CURRENT_LIST_DIR}/FindPackage", f"{modules}/FindPackage"),
    )
    project.write("sub/CMakeLists.txt", "cuda_add_executable(app ../k.cu)")
    flags = f'set(CUDA_NVCC_FLAGS "-arch=sm_50;-I{ROOT}/sdk\\\\include")\nset(CUDA_SEPARABLE_COMPILATION ON)'
    late = "if(LATE)\ninclude(${LATE})\nendif()"
    project.cmake_project(
        f"set(CMAKE_MODULE_PATH {ROOT}/cmake)\n{FIND}\n{flags}\n{late}\nadd_subdirectory(sub)", languages="C CXX"
    )
    project.cmake_is_rescued("rror", way_in=f"-DLATE={MODULE}", generator="Unix Makefiles")
    project.succeeds("build/sub/app")


@pytest.mark.large
def test_a_changed_setting_rebuilds(project):
    project.write("k.cu", "int main() { return STATUS; }\n")
    project.cmake_project(f"{FIND}\ncuda_add_executable(app k.cu)", languages="C CXX")
    for status in (3, 4):
        project.cmake_build(f"-DCMAKE_PROJECT_INCLUDE={MODULE}", f"-DNVCCFIX_DEFINES=STATUS={status}")
        assert project.run("build/app").returncode == status
