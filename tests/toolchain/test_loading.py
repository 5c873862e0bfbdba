"""A folder from which a finished program loads the CUDA library that it lacks."""

import os
import sys

import pytest

from nvccfix._base.components import by_library
from nvccfix._toolchain import loading
from nvccfix._toolchain.fetch.errors import FetchError
from nvccfix._toolchain.fetch.store import fetched
from nvccfix._toolchain.loading import loader_folder
from nvccfix._toolchain.places import fetched_places
from nvccfix._toolchain.sonames import downloadable_majors
from tests.toolchain.machines import Machine, add_library, shared_library
from tests.toolchain.mirror import Mirror


@pytest.fixture
def machine(project, monkeypatch):
    monkeypatch.setattr(loading, "local_driver", lambda: None)
    return Machine(project, monkeypatch)


@pytest.fixture
def mirror(machine, monkeypatch):
    mirror = Mirror()
    variables = mirror.variables(machine.home)
    for name in set(os.environ) - set(variables):
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    yield mirror
    mirror.close()


def test_a_conda_environment_lends_the_library_and_its_needs_and_nothing_else(machine, project):
    prefix = machine.environment("e", "12.4")
    for name in ("nvjitlink", "cublas"):
        add_library(prefix, name, 12, answer=6)
    source = "int nvJitLinkVersion(void); int cusparseGetVersion(void) { return nvJitLinkVersion(); }"
    shared_library(prefix / "lib/libcusparse.so.12", source, prefix / "lib/libnvJitLink.so.12")
    for name in ("libstdc++.so.6", "libcusparse.so"):
        (prefix / "lib" / name).touch()
    project.write("main.c", "int cusparseGetVersion(void); int main() { return cusparseGetVersion() - 6; }")
    project.succeeds(["gcc", "main.c", prefix / "lib/libcusparse.so.12", f"-Wl,-rpath-link,{prefix}/lib", "-o", "app"])
    project.fails("./app", "libcusparse.so.12: cannot open")
    folder = loader_folder("libcusparse.so.12", sys.executable, allowed=False)
    assert sorted(os.listdir(folder)) == ["libcusparse.so.12", "libnvJitLink.so.12"]
    project.succeeds("./app", LD_LIBRARY_PATH=folder)


def test_the_programs_release_decides_between_libraries_of_one_name(machine):
    wheel, prefix = machine.wheel("curand", 12), machine.environment("e", "11.8")
    add_library(prefix, "curand", 11, 1)
    for major, origin in ((None, wheel), (11, prefix)):
        folder = loader_folder("libcurand.so.10", sys.executable, False, major)
        assert os.readlink(f"{folder}/libcurand.so.10") == str(origin / "lib/libcurand.so.10")


def test_only_what_the_machine_lacks_is_fetched_and_no_build_sees_it(machine, mirror):
    machine.wheel("cublas", 11)
    machine.pytorch("11.8")
    for major in (8, 9):
        names = (f"lib/libcudnn.so.{major}", f"lib/libcudnn_ops.so.{major}", "include/cudnn.h")
        mirror.wheel("nvidia-cudnn-cu11", f"{major}.1", {f"nvidia/cudnn/{name}": "" for name in names})
    with pytest.raises(FetchError, match=r"can download libcudnn\.so\.8 for CUDA 11"):
        loader_folder("libcudnn.so.8", sys.executable, allowed=False)
    folder = loader_folder("libcudnn.so.8", sys.executable, allowed=True)
    assert sorted(os.listdir(folder)) == ["libcublas.so.11", "libcudnn.so.8", "libcudnn_ops.so.8"]
    assert loader_folder("libcudnn.so.8", sys.executable, allowed=False) == folder
    assert mirror.downloads() == ["nvidia_cudnn_cu11-8.1-py3-none-any.whl"]
    assert (len(fetched()), fetched_places(11, None)) == (1, [])


def test_on_windows_the_folder_holds_the_dlls_themselves(machine, monkeypatch):
    folder = machine.wheel("cublas", 12) / "bin"
    folder.mkdir()
    for name in ("cublas64_12.dll", "cublasLt64_12.dll", "zlibwapi.dll"):
        (folder / name).touch()
    monkeypatch.setattr(loading, "WINDOWS", True)
    entries = sorted(os.scandir(loader_folder("CUBLAS64_12.DLL", sys.executable, False)), key=lambda each: each.name)
    assert [(each.name, each.is_symlink()) for each in entries] == [
        ("cublas64_12.dll", False),
        ("cublasLt64_12.dll", False),
    ]


@pytest.mark.parametrize(
    ("library", "message"),
    [
        ("libcuda.so.1", "comes with NVIDIA's driver"),
        ("libstdc++.so.6", "no library of CUDA's"),
        ("../libcudart.so.12", "no library of CUDA's"),
        ("libcudart.so.9.0", "no source"),
        ("libcudnn.so", "no source"),
        ("libnvinfer.so.8", "no source"),
    ],
)
def test_what_cannot_be_had_is_refused_at_once(machine, mirror, library, message):
    with pytest.raises(FetchError, match=message):
        loader_folder(library, "", allowed=True)
    assert mirror.requests == []


@pytest.mark.parametrize(
    ("library", "majors"),
    [
        ("libcudart.so.11.0", [11]),
        ("cudart64_110.dll", [11]),
        ("libcufft.so.11", [12]),
        ("libcusolver.so.11", [11, 12]),
        ("nvrtc64_112_0.dll", [11]),
        ("nvJitLink_130_0.dll", [13]),
        ("cudnn64_8.dll", [11, 12]),
        ("libnccl.so.2", [11, 12, 13]),
    ],
)
def test_the_releases_that_have_a_library(library, majors):
    assert downloadable_majors(by_library(library), library) == majors
