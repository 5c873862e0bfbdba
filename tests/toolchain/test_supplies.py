"""Finding toolkits and the parts that fill their gaps."""

import sys
from pathlib import Path

import pytest

from nvccfix._toolchain.choice import ReleaseRange, best_toolkit, found_toolkits
from nvccfix._toolchain.fetch.contents import files_in, write_list
from nvccfix._toolchain.fetch.store import fetched
from nvccfix._toolchain.python import installed_torch
from nvccfix._toolchain.supplies import survey
from tests.support import conda_nvcc
from tests.toolchain.machines import Machine, add_headers, add_library


@pytest.fixture
def machine(project, monkeypatch):
    return Machine(project, monkeypatch)


def sources(nvcc):
    return {name: part.place.source for name, part in survey(str(nvcc), sys.executable).elsewhere.items()}


@pytest.mark.large
def test_toolkits_are_found_in_order_and_once(machine, monkeypatch):
    assert found_toolkits(sys.executable) == []
    machine.register(Path(conda_nvcc()).parent.parent)
    toolkit = machine.toolkit()
    monkeypatch.setenv("CUDA_HOME", str(toolkit))
    found = found_toolkits(sys.executable)
    assert [(each.version, each.source) for each in found] == [((13, 0), "CUDA_HOME"), ((12, 9), "conda environment")]
    assert best_toolkit(ReleaseRange.named((12,))) == found[1]
    assert best_toolkit(ReleaseRange.named((12, 4))) is None


def test_nvcc_is_found_in_the_wheels_of_another_python(machine):
    wheel = machine.nvcc_wheel()
    assert found_toolkits() == []
    assert [each.root for each in found_toolkits(sys.executable)] == [str(wheel)]


def test_nvcc_is_found_in_the_wheels_of_nvccfixs_own_python(machine, monkeypatch):
    wheel = machine.nvcc_wheel()
    monkeypatch.syspath_prepend(machine.site)
    assert [(each.nvcc, each.source) for each in found_toolkits()] == [(str(wheel / "bin/nvcc"), "NVIDIA's wheel")]


def test_only_parts_of_the_same_major_release_fill_a_gap(machine):
    nvcc = machine.toolkit() / "bin/nvcc"
    machine.wheel("cublas", 12)
    machine.wheel("cudnn", 13)
    add_library(machine.environment("old", "12.4") / "targets/x86_64-linux", "curand", 12, 1)
    add_library(machine.environment("unknown"), "cutensor", 13, 1)
    assert sources(nvcc) == {"cudnn": f"the wheels in {machine.site}"}


def test_the_builds_python_comes_first_and_then_the_nearest_release(machine):
    nvcc = machine.toolkit() / "bin/nvcc"
    for name, cuda in (("a", "13.2"), ("b", "13.0")):
        prefix = machine.environment(name, cuda)
        for library in ("cublas", "curand"):
            add_library(prefix / "targets/x86_64-linux", library, 13, 1)
    machine.wheel("cublas")
    assert sources(nvcc) == {"cublas": f"the wheels in {machine.site}", "curand": f"the conda environment {prefix}"}


def test_a_folder_that_the_user_names_beats_the_wheels(machine, monkeypatch):
    nvcc = machine.toolkit() / "bin/nvcc"
    machine.wheel("cudnn")
    add_library(machine.folder / "unpacked", "cudnn", 13, 1)
    monkeypatch.setenv("CUDNN_ROOT", str(machine.folder / "unpacked"))
    assert "CUDNN_ROOT" in sources(nvcc)["cudnn"]


def test_a_library_without_its_header_is_no_part(machine):
    nvcc = machine.toolkit() / "bin/nvcc"
    (machine.wheel("cublas") / "include/cublas_v2.h").unlink()
    assert sources(nvcc) == {}


def test_the_runtime_must_be_of_nvccs_own_release(machine):
    toolkit = machine.toolkit()
    (toolkit / "include/cuda_runtime.h").unlink()
    for name, version in (("near", (13, 1)), ("same", (13, 0))):
        assert "cudart" not in sources(toolkit / "bin/nvcc")
        target = machine.environment(name) / "targets/x86_64-linux"
        add_headers(target, version)
        (target / "lib").mkdir()
        (target / "lib/libcudart_static.a").touch()
    assert sources(toolkit / "bin/nvcc")["cudart"].endswith("same")


def test_only_cudas_files_leave_a_conda_environment(machine):
    nvcc = machine.toolkit() / "bin/nvcc"
    prefix = machine.environment("e", "13.0")
    add_library(prefix, "cudnn", 13, 1)
    for name in ("include/zlib.h", "include/curl.h", "lib/libstdc++.so.6", "lib/libcurl.so", "lib/libcuda.so.1"):
        (prefix / name).touch()
    part = survey(str(nvcc)).elsewhere["cudnn"]
    assert (list(part.headers), list(part.libraries)) == (["cudnn.h"], ["libcudnn.so.9"])


def test_a_project_sees_only_the_downloads_that_it_names(machine):
    nvcc = str(machine.toolkit() / "bin/nvcc")
    machine.wheel("cutensor")
    for name in ("cublas", "curand", "cudnn"):
        add_library(machine.fetched(name, (13, 0)), name, 13, 1)
    add_library(machine.fetched("cublas", (13, 1), "-newer"), "cublas", 13, 1)
    (static := machine.fetched("cublas-static", (13, 0)) / "lib").mkdir(parents=True)
    (static / "libcublas_static.a").touch()

    def seen(downloads):
        found = survey(nvcc, sys.executable, downloads)
        assert found.has("cutensor")
        return sorted(Path(entry.folder).name for entry in found.downloads)

    assert seen(None) == ["cublas", "cublas-static", "cudnn", "curand"]
    assert seen([]) == []
    assert seen(["cudnn"]) == ["cublas", "cudnn"]
    assert seen(["cublas-static"]) == ["cublas", "cublas-static"]
    assert seen(["cudnn", fetched()[0]]) == ["cublas-newer", "cudnn"]


def test_a_download_that_has_lost_a_file_is_passed_over(machine):
    nvcc = machine.toolkit() / "bin/nvcc"
    add_library(machine.fetched("cublas", (13, 0)), "cublas", 13, 1)
    folder = fetched()[0].folder
    for lost, is_seen in (("lib/libcublas_static.a", True), ("include/cublas_api.h", False)):
        write_list(folder, [*files_in(folder), f"nvidia/cu13/{lost}"])
        assert ("cublas" in sources(nvcc)) == is_seen


def test_on_windows_a_copy_with_an_import_library_beats_one_without(machine, monkeypatch):
    nvcc = machine.toolkit() / "bin/nvcc"
    (machine.wheel("cublas") / "lib/libcublas.so.13").unlink()
    monkeypatch.setattr("nvccfix._toolchain.supplies.WINDOWS", True)
    assert "wheels" in sources(nvcc)["cublas"]
    add_library(root := machine.fetched("cublas", (13, 0)), "cublas", 13, 1)
    (root / "lib/libcublas.so.13").rename(root / "lib/cublas.lib")
    assert sources(nvcc)["cublas"] == "what nvccfix fetched"


def test_pytorch_is_read_without_importing_it(machine):
    machine.pytorch("12.6", ("80", "90"))
    torch = installed_torch(sys.executable)
    assert (torch.version, torch.cuda, torch.architectures()) == ("2.0.0", (12, 6), ["80", "90"])
    assert installed_torch("") is None


@pytest.mark.parametrize(
    ("wanted", "text", "best"),
    [
        (ReleaseRange(), "a CUDA toolkit", (13, 1)),
        (ReleaseRange.named((12,), (12, 4)), "CUDA 12", (12, 4)),
        (ReleaseRange.named((12,), (12, 1)), "CUDA 12", (12, 9)),
        (ReleaseRange.named((12, 4)), "CUDA 12.4", (12, 4)),
        (ReleaseRange((12, 2), near=(12, 0)), "CUDA 12.2 or later", (12, 9)),
        (ReleaseRange(newest=(12, 8), near=(13, 0)), "CUDA 12.8 or earlier", (12, 4)),
        (ReleaseRange((11, 8), (12, 4), (11, 0)), "CUDA 11.8 to 12.4", (11, 8)),
    ],
)
def test_the_choice_stays_near_what_is_in_use(wanted, text, best):
    versions = [version for version in ((11, 8), (12, 4), (12, 9), (13, 1)) if version in wanted]
    assert (str(wanted), max(versions, key=wanted.rank)) == (text, best)
