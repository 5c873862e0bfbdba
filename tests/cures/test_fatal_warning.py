"""fatal-warning: -Werror, and a warning that came with a newer compiler."""

import pytest

from nvccfix._recipe.needs import ToleratedWarnings
from nvccfix._replay.vetting import mistakes_in
from tests.support import RUN

CLEARS = """#include <string.h>
struct State { State() : n(1) {} int n; };
int main() { State state; memset(&state, 0, sizeof state); return state.n; }
"""
MESSAGE = "[-Werror=class-memaccess]"


@pytest.mark.parametrize(
    "line", ["g++ -Wall -Werror a.cpp", pytest.param("nvcc -Xcompiler '-Wall -Werror' a.cu", marks=pytest.mark.large)]
)
def test_it_stays_a_warning(project, line):
    project.write(line.split()[-1], CLEARS)
    project.makefile(line, "./a.out")
    project.fails("make", MESSAGE)
    said = project.succeeds(f"{RUN} make").stderr
    assert "attempt 2: fatal-warning" in said
    assert "[-Wclass-memaccess]" in said


def test_a_warning_that_the_project_names_stays_an_error(project):
    project.write("a.cpp", CLEARS)
    project.makefile("g++ -Werror -Werror=class-memaccess a.cpp")
    project.fails(f"{RUN} make", MESSAGE)


def test_a_sign_of_wrong_code_is_named_and_not_cured(project):
    project.write("a.cpp", "int answer() {}\n")
    project.makefile("g++ -Werror -c a.cpp")
    said = project.fails(f"{RUN} make", "-Wreturn-type stops the build").stderr
    assert "attempt 2" not in said


def test_a_recipe_cannot_name_such_a_warning_either():
    (mistake,) = mistakes_in(ToleratedWarnings(("class-memaccess", "return-type"), cure="fatal-warning"))
    assert "return-type" in str(mistake)


@pytest.mark.large
def test_a_cmake_folder_keeps_it_for_plain_builds(project):
    project.write("a.cpp", CLEARS)
    project.cmake_project("add_executable(a a.cpp)\ntarget_compile_options(a PRIVATE -Wall -Werror)", "", "CXX CUDA")
    project.succeeds("cmake -B build -G Ninja")
    project.fails("cmake --build build", MESSAGE)
    project.succeeds(f"{RUN} cmake --build build")
    assert "[-Wclass-memaccess]" in project.succeeds("cmake --build build --clean-first").stdout
