"""Installed outside the checkout, nvccfix does the same job."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import need
from tools.toolbox import ROOT


def distribution(project, source):
    """What to install: a wheel or a git URL, made from a copy of the sources."""
    checkout = project / "checkout"
    for name in ("wrapper", "cmake"):
        shutil.copytree(ROOT / name, checkout / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", project / "dist"],
            cwd=checkout,
            check=True,
        )
        requirement = next((project / "dist").iterdir())
    else:
        need("git", "`apt install git`")
        project.succeeds(
            "sh -c 'cd checkout && git init && git add . && git -c user.name=t -c user.email=t@t commit -m t'"
        )
        requirement = f"git+file://{checkout}"
    return requirement


@pytest.mark.large
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed(project, source):
    requirement = distribution(project, source)
    project.succeeds([sys.executable, "-m", "venv", "--without-pip", "env"])
    project.succeeds([sys.executable, "-m", "pip", "--python", "env/bin/python", "install", requirement])
    shutil.rmtree(project / "checkout")

    nvccfix = project / "env/bin/nvccfix"
    project.succeeds([nvccfix, "nvcc", "-arch=sm_50", "-E", "k.cu"])
    project.succeeds([f"{nvccfix}-nvcc", "-arch=sm_50", "-E", "k.cu"])
    module_folder = project.succeeds([nvccfix, "--cmake-dir"]).stdout.strip()
    entry_point = (
        "from importlib.metadata import entry_points as e; print(*e(group='cmake.module')['nvccfix'].load().__path__)"
    )
    assert project.succeeds(["env/bin/python", "-c", entry_point]).stdout.strip() == module_folder

    loading = {"wheel": "find_package(NvccFix REQUIRED)", "git": "include(NvccFix)"}[source]
    project.cmake_project(f"{loading}\nadd_library(k k.cu)\ntarget_compile_options(k PRIVATE -Os)")
    done = project.cmake_build(f"-DCMAKE_PREFIX_PATH={project / 'env'}", f"-DCMAKE_MODULE_PATH={module_folder}")
    assert done.returncode == 0, done.output
    launcher = next(
        word for word in project.succeeds("ninja -C build -t commands").stdout.split() if word.endswith("/nvccfix")
    )
    assert str(project / "env") in Path(launcher).read_text()


INSTALLERS = {
    "pip": "sh -c 'python -m venv env && env/bin/pip install \"$0\" && ln -s env/bin bin'",
    "pipx": "pipx install",
    "uv": "uv tool install --python python",
}


@pytest.mark.large
@pytest.mark.parametrize("installer", INSTALLERS)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_rescues_a_build_with_its_library_and_headers(project, source, installer):
    homes = dict.fromkeys(("PIPX_HOME", "UV_TOOL_DIR"), project / "tools")
    homes |= dict.fromkeys(("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"), project / "bin")
    project.succeeds(f"{INSTALLERS[installer]} {distribution(project, source)}", **homes)
    shutil.rmtree(project / "checkout")
    project.write("k.cu", "int rate(cudaDeviceProp &device) { return device.clockRate; }\n")
    project.makefile(f"{shutil.which('nvcc')} -arch=sm_50 -c k.cu")
    project.fails("make", "Unsupported gpu architecture")
    said = project.succeeds("bin/nvccfix run -- make", XDG_CACHE_HOME=project / "cache").stderr
    assert "attempt 2: removed-cuda-api" in said
