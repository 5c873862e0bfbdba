"""Which needs of a recipe another machine has too. This one has CUDA 13.0 and no GPU."""

import shutil
from dataclasses import replace

import pytest

from nvccfix._recipe import needs
from nvccfix._recipe.machine import Machine
from nvccfix._recipe.needs import Component, Headers, Toolkit, Witness
from nvccfix._recipe.recipe import Recipe
from nvccfix._replay import fitting
from nvccfix._replay.saved import Saved
from tests.cures.builds import build_in
from tests.support import conda_nvcc, need
from tools import toolbox

ON_13 = Machine((13, 0), (13, 0))
CLOCK = Headers("removed-cuda-api", ("properties",), witnesses=(Witness("m.cpp", 1, "clockRate"),))


def fitted(project, *wanted, there=ON_13, **changes):
    build = replace(build_in(project), **changes)
    return fitting.fit(Saved("r", Recipe(wanted), (), there), build, str(project.folder))


def reason(project, wanted, **options):
    return " ".join(fitted(project, wanted, **options).passed_over.values())


@pytest.fixture
def with_12():
    return {"nvcc": conda_nvcc(), "own_nvcc": conda_nvcc()}


@pytest.mark.large
def test_headers_are_for_a_toolkit_that_lacks_the_names(project, with_12):
    project.write("m.cpp", "p.clockRate")
    assert not reason(project, CLOCK)
    assert reason(project, CLOCK, **with_12) == "CUDA 12.9 still has those names"
    assert not reason(project, replace(CLOCK, parts=("properties", "textures")), **with_12)
    assert not reason(project, CLOCK, there=Machine((12, 9), (12, 9)), **with_12)


def test_a_need_goes_with_its_text_but_not_with_its_file(project):
    assert list(fitted(project, CLOCK).recipe) == [CLOCK]
    project.write("m.cpp", "fixed")
    found = fitted(project, CLOCK, needs.InstalledPackage(origin="foresight"))
    assert (list(found.recipe), len(found.fixed)) == ([], 2)
    assert found.passed_over[CLOCK] == "m.cpp no longer has clockRate"


@pytest.mark.large
def test_a_toolkit_replaces_this_machines_own_unless_that_fits(project, with_12):
    older, there = Toolkit(newest=(12, 9), instead_of=(13, 4)), Machine((12, 9), (13, 4))
    assert fitted(project, older, there=there).recipe.find(Toolkit).instead_of == (13, 0)
    assert reason(project, older, there=there, **with_12) == "this machine's CUDA 12.9 will do"
    asked = fitted(project, replace(older, origin="user"), there=there, **with_12)
    assert asked.recipe.find(Toolkit).instead_of == (12, 9)
    # There it was the project that named another toolkit than the machine's, or none.
    assert list(fitted(project, older, there=Machine((12, 9), (12, 9)), **with_12).recipe) == [older]


def test_a_machine_with_no_toolkit_gets_the_other_ones_release(project):
    (toolkit,) = fitted(project, nvcc="", own_nvcc="").recipe
    assert (toolkit.oldest, toolkit.newest, toolkit.near) == ((13, 0), (13, 99), (13, 0))
    assert not fitted(project).recipe


def test_a_library_is_passed_over_only_where_its_absence_was_the_fault(project):
    runtime, there = Component("cudart", cure="missing-cuda-library"), replace(ON_13, lacking=("cudart", "cutensor"))
    assert "this machine's toolkit has" in reason(project, runtime, there=there)
    assert not reason(project, runtime)
    assert not reason(project, replace(runtime, unlinked=("cudart",)), there=there)
    assert not reason(project, replace(runtime, name="cutensor"), there=there)


def test_old_code_takes_the_libraries_of_its_older_toolkit_along(project):
    old = needs.OldBehaviour(("textures",), ("textures",), instead_of=(13, 0))
    runtime = Component("cudart", cure="missing-cuda-library")
    assert list(fitted(project, old, runtime, there=Machine((11, 8), (13, 0), lacking=("cudart",))).recipe) == [
        old,
        runtime,
    ]


def test_a_machine_with_a_gpu_is_told_of_none(project, monkeypatch):
    wanted = (needs.Architectures(pytorch=True), needs.PretendedGpu())
    assert len(fitted(project, *wanted).recipe.needs) == 2
    monkeypatch.setattr(fitting, "local_gpus", lambda: [86])
    assert not fitted(project, *wanted).recipe


def test_fewer_jobs_are_for_a_machine_that_is_about_as_small(project, monkeypatch):
    monkeypatch.setattr(fitting, "memory_gib", lambda: 16)
    assert not reason(project, needs.Jobs(), there=Machine(memory_gib=12))
    assert "16 GiB" in reason(project, needs.Jobs(), there=Machine(memory_gib=8))


@pytest.mark.large
def test_old_policies_are_for_cmake_4(project):
    cmake = {name: need(str(toolbox.cmake_release(name)), "`python -m tools.test`") for name in ("oldest", "newest")}
    assert not reason(project, needs.OldCMakePolicies(), command=[cmake["newest"]])
    assert reason(project, needs.OldCMakePolicies(), command=[cmake["oldest"]]) == "this machine's CMake is 3.20"


def test_another_gcc_is_for_a_machine_whose_own_does_not_fit(project):
    own = fitting.major_version(shutil.which("c++"))
    assert not reason(project, needs.HostCompiler(6, own - 1))
    assert "will do" in reason(project, needs.HostCompiler(6, own))
    assert "was for CUDA 11.8" in reason(project, needs.HostCompiler(6, own - 1), there=Machine((11, 8), (11, 8)))


@pytest.mark.parametrize("wanted", [needs.MSBuildFiles(), Headers("windows-macro", is_whole=True)])
def test_a_need_of_windows_is_passed_over_with_what_came_along(project, wanted):
    found = fitted(project, wanted, needs.InstalledPackage(origin="foresight"))
    assert list(found.passed_over.values()) == ["this is not Windows", "it only came along with the others"]
