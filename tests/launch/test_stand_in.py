import os
import shutil
import sys
from pathlib import Path

import pytest

from nvccfix._toolchain.toolkit import InstalledToolkit
from tests.support import NVCCFIX

STAND_IN = f"{NVCCFIX}-nvcc"


def test_a_probe_gets_nvccs_own_answer(project):
    plain, ours = (
        project.run("nvcc --version"),
        project.run(f"{STAND_IN} --version", NVCCFIX_DEFINES="A", NVCCFIX_VERBOSE=1),
    )
    assert (ours.returncode, ours.stdout, ours.stderr) == (0, plain.stdout, "")


def test_the_order_in_which_nvcc_is_found(project):
    variables = {}
    for variable in ("PATH", "CUDA_PATH", "CUDA_HOME", "NVCCFIX_NVCC"):
        nvcc = project.script(f"{variable}/bin/nvcc", f"echo {variable}")
        variables[variable] = {"PATH": nvcc.parent, "NVCCFIX_NVCC": nvcc}.get(variable, nvcc.parent.parent)
        assert project.succeeds(f"{STAND_IN} --version", **variables).stdout == f"{variable}\n"
    assert project.fails(f"{STAND_IN} -V", "cannot find /no/nvcc", NVCCFIX_NVCC="/no/nvcc").returncode == 127


@pytest.mark.parametrize("disguise", ["link", "script"])
def test_it_never_finds_itself(project, disguise):
    if disguise == "link":
        (project / "bin").mkdir()
        (project / "bin/nvcc").symlink_to(STAND_IN)
    else:
        project.script("bin/nvcc", f'exec {STAND_IN} "$@"')
    path = f"{project / 'bin'}:{os.environ['PATH']}"
    assert "release" in project.succeeds("timeout 20 nvcc --version", PATH=path, CUDA_HOME=project.folder).stdout


@pytest.mark.parametrize("doors", [f"{NVCCFIX} {STAND_IN}", f"{NVCCFIX} {NVCCFIX} nvcc", f"{NVCCFIX} ./wrapper"])
def test_several_doors_announce_and_log_once(project, doors):
    project.script("wrapper", f'exec {STAND_IN} "$@"')
    done = project.run(f"{doors} -std=gnu++17 -E k.cu stray", NVCCFIX_LOG="log")
    assert [line.split(":")[1] for line in done.stderr.splitlines() if "nvccfix" in line] == [
        " cxx-standard",
        " stray-argument",
    ]
    assert len(project.logged("log")) == 1


@pytest.mark.large
def test_as_cmakes_compiler(project):
    project.cmake_project("add_library(k k.cu)")
    project.cmake_is_rescued(
        "Unsupported gpu", "-DCMAKE_CUDA_ARCHITECTURES=50", way_in=f"-DCMAKE_CUDA_COMPILER={STAND_IN}"
    )


def test_a_generated_stand_in_outlives_nvccfix_and_keeps_its_format(project):
    stand_in = Path(
        project.succeeds(
            [NVCCFIX, "run", "--stand-in", "--define", "A=1", "--", "sh", "-c", 'echo "$CUDACXX"']
        ).stdout.strip()
    )
    assert stand_in.is_relative_to(os.environ["XDG_DATA_HOME"])
    stored = (stand_in.parent / "nvccfix.settings").read_bytes()
    assert stored == f"NVCCFIX_DEFINES=A=1\0NVCCFIX_NVCC={shutil.which('nvcc')}\0".encode()
    assert '-D "A=1"' in project.succeeds([stand_in, "--dryrun", "-E", "k.cu"]).stderr
    orphan = project.script("orphan", stand_in.read_text().replace(sys.executable, "/uninstalled/python"))
    assert "release" in project.succeeds([orphan, "--version"]).stdout


@pytest.fixture
def linked_nvcc(project):
    """As `ln -s` makes one in /usr/bin, and as conda has one under targets/."""
    (project / "bin").mkdir()
    (project / "bin/nvcc").symlink_to(InstalledToolkit(shutil.which("nvcc")).binary)
    return project / "bin/nvcc"


@pytest.mark.large
def test_an_nvcc_behind_a_link_is_explained_and_run_by_its_real_path(project, linked_nvcc):
    log = project.fails([linked_nvcc, "-c", "k.cu"], "cuda_runtime.h").stderr
    assert "through a link" in project.succeeds(f"{NVCCFIX} explain", input=log).stdout
    project.succeeds(f"{STAND_IN} -c k.cu", NVCCFIX_NVCC=linked_nvcc)


@pytest.mark.large
def test_the_module_runs_an_nvcc_behind_a_link_by_its_real_path(project, linked_nvcc):
    project.cmake_project("add_library(k k.cu)")
    project.cmake_is_rescued("find CUDA library root", f"-DCMAKE_CUDA_COMPILER={linked_nvcc}")
