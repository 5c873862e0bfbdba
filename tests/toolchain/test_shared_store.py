"""A store that others can read, filled ahead of a build and read-only by then."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from nvccfix._base.messages import UsageError
from nvccfix._toolchain.ahead import HostCompilerWant, LibraryWant, ToolkitWant, want_named
from tests.support import NVCCFIX, need
from tests.toolchain.machines import Machine, add_library, shared_library
from tests.toolchain.test_archives import offer_toolkit

ASSEMBLE = """
import json, sys
from nvccfix._toolchain import supplies, view
made = view.assemble(supplies.survey(sys.argv[1], "", sys.argv[2:]), "")
print(json.dumps([str(made.root), made.linker]))
"""
MAIN = '#include <stdio.h>\nint cusparseGetVersion(void);\nint main() { printf("%d", cusparseGetVersion()); }\n'


def obeying_modes(*words):
    """Root writes anywhere, unless it gives that up."""
    if os.geteuid():
        return list(words)
    return [need("setpriv", "`apt install util-linux`"), "--bounding-set=-dac_override", "--inh-caps=-all", *words]


@pytest.fixture
def store(project, monkeypatch):
    store = project / "opt/store"
    monkeypatch.setenv("NVCCFIX_STORE", str(store))
    yield store
    subprocess.run(["chmod", "-Rf", "u+w", project.folder], check=False)


@pytest.fixture
def nvcc(project, monkeypatch, store):
    """A toolkit, and in the store a cuSPARSE that loads nvJitLink as NVIDIA's does: from beside itself."""
    machine = Machine(project, monkeypatch)
    add_library(jit := machine.fetched("nvjitlink", (13, 0)), "nvjitlink", 13, answer=6)
    add_library(sparse := machine.fetched("cusparse", (13, 0)), "cusparse", 13, answer=0)
    source = "int nvJitLinkVersion(void); int cusparseGetVersion(void) { return nvJitLinkVersion(); }"
    shared_library(sparse / "lib/libcusparse.so.12", source, jit / "lib/libnvJitLink.so.13", "-Wl,-rpath,$ORIGIN")
    project.write("main.c", MAIN)
    return machine.toolkit() / "bin/nvcc"


@pytest.mark.parametrize("is_prepared", [True, False])
def test_a_program_from_a_read_only_store_needs_nothing_else_of_ours(project, store, nvcc, is_prepared):
    if is_prepared:
        project.succeeds([NVCCFIX, "toolchains", "fetch", "cusparse"])
    project.succeeds(["chmod", "-R", "a-w", store])
    home = project / "other home"
    assembled = project.succeeds(obeying_modes(sys.executable, "-c", ASSEMBLE, nvcc, "cusparse"), HOME=home)
    root, linker = json.loads(assembled.stdout)
    assert Path(root).is_relative_to(store if is_prepared else home)
    link = ["gcc", "main.c", "-lcusparse", f"-Wl,-rpath,{root}/lib64:/mine", "-o", "app"]
    project.succeeds(link, COMPILER_PATH=linker)
    shutil.rmtree(home, ignore_errors=True)
    assert project.succeeds("./app").stdout == "6"
    assert [text in (project / "app").read_bytes() for text in (b"other home", b"/mine")] == [False, True]


@pytest.mark.large
def test_an_unwritable_folder_names_the_way_out(project, store, nvcc):
    (home := project / "locked").mkdir()
    project.succeeds(["chmod", "-R", "a-w", store, home])
    fetch = obeying_modes(NVCCFIX, "toolchains", "fetch", "nvjpeg", "--cuda", "11.7")
    project.fails(fetch, "is read-only; its owner can add it")
    project.fails(fetch, "set NVCCFIX_STORE to a folder", HOME=home, NVCCFIX_STORE="")
    project.fails(obeying_modes(NVCCFIX, "toolchains", "fetch", "cusparse"), "set XDG_DATA_HOME to a folder", HOME=home)
    assert project.run(obeying_modes(NVCCFIX, "toolchains", "prune", "--yes")).returncode == 1
    assert len(list(store.glob("fetched/*/fetched.json"))) == 2


@pytest.mark.parametrize("umask", [0o077, 0o000])
def test_everyone_can_read_the_store_and_only_its_owner_write(project, store, fetcher, umask):
    offer_toolkit(fetcher.mirror, "11.7.1")
    fetcher.mirror.archive("cuda_nvcc", "11.7", {"bin/nvcc": "#!/bin/sh\n", "bin/nvcc.profile": ""}, "11.7.1")
    fetcher.mirror.archive("libcurand", "10", {"include/curand.h": "", "lib/libcurand_static.a": ""}, "11.7.1")
    command = [NVCCFIX, "toolchains", "fetch", "cuda-11.7", "curand-static"]
    variables = {**fetcher.variables, "NVCCFIX_STORE": str(store)}
    done = subprocess.run(command, env=variables, umask=umask, capture_output=True, text=True, check=True)
    assert done.stdout.split() == [str(store / "fetched" / name) for name in ("toolkit-11.7", "curand-11.7")]
    assert list(store.glob("views/*/linker/ld"))
    paths = [path for path in (store.parent, *store.parent.rglob("*")) if not path.is_symlink()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o755, 0o644}
    assert not fetcher.store.exists()


def test_another_platforms_download_is_neither_used_nor_replaced(fetcher):
    call = "fetch_components(['nvjpeg'], (11, 7), True)"
    fetcher.fetch(call)
    record = fetcher.store / "nvjpeg-11.7/fetched.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"platform": "linux-ppc64le"}))
    fetcher.fetch(call)
    assert fetcher.stored() == ["nvjpeg-11.7", "nvjpeg-11.7-2"]


@pytest.mark.large
def test_what_else_lies_in_the_store_is_left_alone(project, store, fetcher):
    mine = [project.write(store / name, "mine") for name in ("fetched/nvjpeg-11.7/notes", "views/page/view.json")]
    variables = {**fetcher.variables, "NVCCFIX_STORE": str(store)}
    for words in (["fetch", "nvjpeg", "--cuda", "11.7"], ["prune", "--yes"]):
        project.succeeds([NVCCFIX, "toolchains", *words], **variables)
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert not list(store.rglob("nvjpeg.h"))


def test_the_names_of_downloads():
    wants = [ToolkitWant((12, 9)), ToolkitWant(), LibraryWant("cufft", is_static=True), HostCompilerWant()]
    assert [want_named(name) for name in ("CUDA-12.9.1", "cuda", "cuFFT-static", "g++")] == wants
    with pytest.raises(UsageError, match="did you mean cublas"):
        want_named("libcublas")
