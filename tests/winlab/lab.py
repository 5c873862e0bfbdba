"""Builds the Wine prefix in `.cache/winlab`. Finished steps are kept between runs."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from tools import toolbox

HERE = Path(__file__).parent
PREFIX = toolbox.CACHE / "winlab"
DRIVE_C = PREFIX / "drive_c"
STANDIN = DRIVE_C / "standin"

TIMEOUT = 600
PROGRAMS = ("wine", "x86_64-w64-mingw32-gcc", "clang-14", "lld-link-14", "micromamba")
HOW_TO_INSTALL = "`apt install wine wine64-preloader gcc-mingw-w64-x86-64 clang-14 lld-14`, and micromamba"

# Debian packages Wine's preloader apart. Without it, Linux now and then puts the heap over the page that Windows keeps
# at 0x7ffe0000, and that process fails to start: about one in 10,000, which is enough to fail a run of the tests.
if Path("/usr/lib/wine/wine64").exists():
    PROGRAMS += ("/usr/lib/wine/wine64-preloader",)

# Each toolkit's nvcc, runtime and CCCL.
TOOLKITS = {"13.0": ("13.0.88", "13.0.96", "13.0.85"), "13.5": ("13.5.37", "13.5.37", "13.3.5.0.6")}
HEADERS = "crtdefs.h limits.h stddef.h stdlib.h stdio.h string.h time.h math.h assert.h ctype.h float.h"
CXX_HEADERS = "new cmath cstdlib cstdarg cstdio utility"

# Cut down, because `nvcc -v` prints all of it.
ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "HOME": str(PREFIX),
    "LC_ALL": "C.UTF-8",
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mshtml=;winemenubuilder.exe=d;winedbg.exe=d",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "NVCCFIX_CUDA_REDIST": r"C:\windows",  # a folder with no manifest, in place of NVIDIA's own server
    "WINEPATH": r"C:\cmake\bin;C:\python;C:\python\Scripts;C:\python\Library\bin",
}


def windows_path(path):
    inside = Path(path).is_relative_to(DRIVE_C)
    return (f"C:/{Path(path).relative_to(DRIVE_C)}" if inside else f"Z:{path}").replace("/", "\\")


def wine(*words, cwd=DRIVE_C):
    """Output goes through a pipe: Python under Wine fails on a file handle from a Linux shell."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(["wine", *words], cwd=cwd, env=ENVIRONMENT, timeout=TIMEOUT, **pipes)


def detached(*words):
    """For what starts Wine's services, which would hold a pipe open for as long as they live."""
    silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.run(words, env=ENVIRONMENT, **silent)


def download(folder, *requirements):
    options = ("--platform", "win_amd64", "--python-version", "3.11", "--only-binary=:all:", "--dest", folder)
    toolbox.run(sys.executable, "-m", "pip", "download", "--quiet", *options, *requirements)


def add_integration(folder, cuda):
    """Puts the stand-ins for a toolkit's MSBuild files where NVIDIA's installer would."""
    folder.mkdir(parents=True, exist_ok=True)
    for ending in ("props", "targets"):
        shutil.copy(HERE / f"msbuild/CUDA.{ending}", folder / f"CUDA {cuda}.{ending}")


def unpack_wheels(target, requirements, moves):
    def make():
        with tempfile.TemporaryDirectory(dir=PREFIX) as folder:
            download(folder, "--no-deps", *requirements)
            for wheel in Path(folder).glob("*.whl"):
                with zipfile.ZipFile(wheel) as archive:
                    archive.extractall(folder)
            for pattern, destination in moves.items():
                next(Path(folder).glob(pattern)).rename(target / destination)

    toolbox.once(target, " ".join(requirements), make)


def make_prefix():
    PREFIX.mkdir()
    detached("env", "WINEDLLOVERRIDES=mscoree=;mshtml=", "wine", "wineboot", "--init")  # or it offers to fetch Mono
    detached("wine", "winecfg", "-v", "win10")
    detached("wineserver", "--wait")


def install_python():
    folder = DRIVE_C / "python"
    os.environ["CONDA_OVERRIDE_WIN"] = "10"
    toolbox.conda(folder, "--always-copy", "--platform=win-64", "python=3.11", "pip")
    # A Linux micromamba puts pure packages in the Linux layout, which also hides Lib from Wine.
    if (folder / "lib").exists():
        shutil.copytree(folder / "lib/python3.11/site-packages", folder / "Lib/site-packages", dirs_exist_ok=True)
        shutil.rmtree(folder / "lib")
        shutil.rmtree(folder / "bin", ignore_errors=True)


def install_msbuild():
    os.environ["CONDA_OVERRIDE_WIN"] = "10"
    # .NET 8 unwinds through Windows, and Wine 8 crashes on its nested exceptions.
    toolbox.conda(DRIVE_C / "dotnet", "--always-copy", "--platform=win-64", "dotnet-sdk=9")


def build_stand_ins():
    shutil.rmtree(STANDIN, ignore_errors=True)
    (STANDIN / "include").mkdir(parents=True)
    toolbox.run("x86_64-w64-mingw32-gcc", "-O1", "-s", "-municode", HERE / "tool.c", "-o", STANDIN / "tool.exe")
    toolbox.run("x86_64-w64-mingw32-gcc", "-O1", "-s", HERE / "vswhere.c", "-o", STANDIN / "vswhere.exe")
    msbuild = next(DRIVE_C.glob("dotnet/dotnet/sdk/*/MSBuild.dll"))
    define = f"-DMSBUILD=L{json.dumps(windows_path(msbuild))}"
    toolbox.run("x86_64-w64-mingw32-gcc", "-municode", define, HERE / "msbuild.c", "-o", STANDIN / "MSBuild.exe")
    for target, machine in (("x64", "x86_64"), ("x86", "i686")):
        output = STANDIN / f"start-{target}.obj"
        toolbox.run("clang-14", f"--target={machine}-pc-windows-msvc", "-c", HERE / "start.c", "-o", output)
    (STANDIN / "backend").write_text(f'#!/bin/sh\nexec "{sys.executable}" -I "{HERE}/backend.py" "$@"\n')
    (STANDIN / "backend").chmod(0o755)
    shutil.copy(HERE / "corecrt.h", STANDIN / "include")
    for name in ("stdint.h", "cstdint"):
        (STANDIN / "include" / name).write_text("typedef unsigned uint32_t;\n")
    for name in f"{HEADERS} {CXX_HEADERS}".split():
        (STANDIN / "include" / name).write_text("#include <corecrt.h>\n")


def build():
    toolbox.once(PREFIX, "win10", make_prefix)
    for name, (nvcc, runtime, cccl) in TOOLKITS.items():
        requirements = [f"nvidia-{part}=={nvcc}" for part in ("cuda-nvcc", "nvvm", "cuda-crt")]
        requirements += [f"nvidia-cuda-runtime=={runtime}", f"nvidia-cuda-cccl=={cccl}"]
        unpack_wheels(DRIVE_C / f"CUDA/v{name}", requirements, {"nvidia/cu13": ""})
    # 13.0 looks as NVIDIA's installer leaves it, and 13.5 as its wheels do.
    add_integration(DRIVE_C / "CUDA/v13.0/extras/visual_studio_integration/MSBuildExtensions", "13.0")
    moves = {"cmake/data": "", "ninja-*.data/scripts/ninja.exe": "bin/ninja.exe"}
    unpack_wheels(DRIVE_C / "cmake", ["cmake==3.31.10", "ninja==1.13.0"], moves)
    unpack_wheels(DRIVE_C / "cmake4", ["cmake>=4.2,<5"], {"cmake/data": ""})  # knows Visual Studio 2026
    install_python()
    install_msbuild()
    build_stand_ins()
    shutil.rmtree(DRIVE_C / "work", ignore_errors=True)


def install_nvccfix():
    """From a wheel, with Windows pip, as a user would."""
    with tempfile.TemporaryDirectory() as folder:
        toolbox.run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
        download(folder, *Path(folder).glob("*.whl"), "colorama", "scikit-build-core")
        wheels = map(windows_path, Path(folder).glob("*.whl"))
        done = wine("python", "-m", "pip", "install", "--no-index", "--no-deps", "--force-reinstall", *wheels)
        assert done.returncode == 0, done.stdout.decode(errors="replace")


@contextmanager
def running():
    """One test run at a time, since each renews the stand-ins and nvccfix."""
    toolbox.CACHE.mkdir(exist_ok=True)
    with open(f"{PREFIX}-in-use.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        build()
        detached("wineserver", "--persistent")
        try:
            detached("wine", "cmd", "/c", "exit")
            install_nvccfix()
            yield
        finally:
            detached("wineserver", "--kill")  # only this prefix's server
