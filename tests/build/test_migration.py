"""A project that the release with format 1 records has cured still builds in one attempt."""

import json
import shlex

import pytest

from nvccfix._build.memory import Memory
from nvccfix._recipe import needs
from tests.build.mixing import RIGHT, edit, makefile, printed
from tests.support import NVCCFIX, RUN
from tests.toolchain.machines import USES_CUBLAS, Machine, add_library
from tests.toolchain.released import released_nvccfix


@pytest.fixture
def old(project, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(project / "data"))
    return shlex.join(released_nvccfix(project))


@pytest.mark.large
def test_headers_and_their_objects(project, old):
    makefile(project, "p")
    project.succeeds(f"{old} run -- make -C p")
    edit(project / "p/device.c")
    assert "succeeded in 1 attempt" in project.succeeds(f"{RUN} make -C p").stderr
    assert printed(project, "p/app") == RIGHT
    assert [json.loads(path.read_text())["format"] for path in project.folder.glob("data/*/projects/*")] == [2]


@pytest.mark.large
def test_a_toolkit_without_the_unsafe_override(project, old):
    head = "CUDA_HOME = /usr/local/cuda-10.1\nBUILD_DIR = /tmp/build-cuda"
    project.makefile("@$(CUDA_HOME)/bin/nvcc -E k.cu -o k.ii", "@echo $(BUILD_DIR)", head=head)
    assert project.succeeds(f"{old} run -- make").stdout != "/tmp/build-cuda\n"
    done = project.succeeds(f"{RUN} make")
    assert done.stdout == "/tmp/build-cuda\n"
    assert "succeeded in 1 attempt" in done.stderr


@pytest.mark.large
def test_a_fetched_library(project, monkeypatch):
    old, machine = shlex.join(released_nvccfix(project)), Machine(project, monkeypatch)
    toolkit = machine.toolkit()
    add_library(machine.fetched("cublas", (13, 0)), "cublas", 13, answer=4)
    project.write("main.cpp", USES_CUBLAS)
    project.makefile(f"g++ -I{toolkit}/include main.cpp -lcublas -o app")
    project.succeeds(f"{old} run -- make")
    assert "succeeded in 1 attempt" in machine.builds("make")
    assert machine.starts("app") == "4"


@pytest.mark.large
def test_forget_reaches_what_an_old_folder_stored_as_the_users(project, old):
    project.write("p/a.c", "uint32_t count;\n")
    project.write("p/CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_library(a a.c)\n")
    project.succeeds(f"{old} run -- sh -c 'cmake -S p -B build -G Ninja'")
    project.succeeds(f"{old} run -- ninja -C build")
    edit(project / "p/a.c")
    project.fails(f"{NVCCFIX} run --forget --no-retry -- ninja -C build", "uint32_t")


@pytest.mark.parametrize(
    ("change", "need"),
    [
        ({"cure": "out-of-memory", "jobs": 2}, needs.Jobs(2)),
        ({"cure": "cxx-standard", "variables": {"NVCCFIX_CXX_STANDARD": "17"}}, needs.Standard(17)),
        ({"cure": "build-isolation", "rests_on": ["/env/torch"]}, needs.InstalledPackage("torch")),
        ({"cure": "missing-dependency", "topic": "package Torch"}, needs.CMakePackage("Torch")),
        ({"cure": "name-clash"}, needs.Headers("name-clash", is_whole=True)),
        ({"cure": "host-compiler", "settings": {"NVCCFIX_CCBIN": "/g++"}}, needs.HostCompiler()),
        ({"cure": "gpu-required"}, needs.PretendedGpu()),
        ({"cure": "no-cuda-toolset"}, needs.MSBuildFiles()),
        (
            {"cure": "arch-too-low", "topic": "architectures", "variables": {"TORCH_CUDA_ARCH_LIST": "8.0;9.0+PTX"}},
            needs.Architectures(pytorch=True, oldest=80),
        ),
    ],
)
def test_each_change_becomes_its_need(project, monkeypatch, change, need):
    monkeypatch.setenv("XDG_DATA_HOME", str(project / "data"))
    Memory("p").lead("build", is_unusual=True)
    (record,) = project.folder.glob("data/nvccfix/projects/*")
    record.write_text(
        json.dumps({"format": 1, "project": "p", "cures": {"s": [{**change, "stamps": {}}]}, "built": {}})
    )
    assert [*Memory("p", "s").recall()] == [need]


@pytest.mark.large
def test_forget_has_the_old_releases_objects_made_again_although_they_have_no_mark(project, old):
    makefile(project, "p")
    project.succeeds(f"{old} run -- make -C p")
    edit(project / "p/device.c")
    project.succeeds(f"{NVCCFIX} run --forget -- make -C p")
    assert printed(project, "p/app") == RIGHT
