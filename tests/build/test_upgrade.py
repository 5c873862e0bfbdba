"""Folders that the first release configured still build after an upgrade in place."""

import shutil
import sys

import pytest

from tests.support import MAIN, need
from tools.toolbox import ROOT

RELEASE = "98cfc3a"

FOLDERS = {
    "run": ("{nvccfix} run --define STATUS=3 -- cmake -B build -G Ninja", "cmake --build build"),
    "module": (
        "cmake -B build -G Ninja -DCMAKE_PROJECT_INCLUDE_BEFORE={module} -DNVCCFIX_DEFINES=STATUS=3",
        "cmake --build build",
    ),
    "meson": ("{nvccfix} run --define STATUS=3 -- meson setup build", "ninja -C build"),
}


@pytest.mark.large
@pytest.mark.parametrize("way", ["run", *(pytest.param(way, marks=pytest.mark.large) for way in ("module", "meson"))])
def test_a_released_folder_builds_after_an_upgrade(project, way):
    need("git", "`apt install git`")
    if project.run(f"git -C {ROOT} cat-file -e {RELEASE}").returncode:
        need(f"commit-{RELEASE}", "a clone with its history")
    install = project / "install"
    install.mkdir()
    project.succeeds(["sh", "-c", f"git -C {ROOT} archive {RELEASE} wrapper cmake | tar -x -C install"])
    nvccfix = project.script("bin/nvccfix", f'PYTHONPATH={install}/wrapper exec {sys.executable} -m nvccfix "$@"')
    project.write("k.cu", MAIN.replace("main() {}", "main() { return STATUS; }"))
    project.cmake_project("add_executable(app k.cu)\nset_property(TARGET app PROPERTY CUDA_ARCHITECTURES 50)")
    project.write("meson.build", "project('p', 'cuda')\nexecutable('app', 'k.cu', cuda_args: ['-arch=sm_50'])\n")
    configure, build = (line.format(nvccfix=nvccfix, module=install / "cmake/NvccFix.cmake") for line in FOLDERS[way])
    project.succeeds(configure)
    if way != "meson":
        project.succeeds("cmake build -DMINE=kept")

    for name in ("wrapper", "cmake"):
        shutil.rmtree(install / name)
        shutil.copytree(ROOT / name, install / name, copy_function=shutil.copy)
    project.succeeds(build)
    assert project.run("build/app").returncode == 3
    project.succeeds(f"{nvccfix} run -- ninja -C build -t clean")
    if way != "meson":
        project.succeeds(configure)
        assert "MINE:UNINITIALIZED=kept" in (project / "build/CMakeCache.txt").read_text()
    assert "gpu-arch" in project.succeeds(f"{nvccfix} run -- {build}").stderr
    assert project.run("build/app").returncode == 3
