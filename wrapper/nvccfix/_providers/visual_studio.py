"""Gives MSBuild the files of a toolkit, or else moves the build to Ninja."""

import os
from pathlib import Path

from nvccfix._base.programs import which
from nvccfix._cures.cure import Build, Declined
from nvccfix._cures.no_cuda_toolset import INSTALL
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import MSBuildFiles
from nvccfix._toolchain.integration import integrated_toolkit, integration_folder

_LEAVE_VISUAL_STUDIO = Path(__file__).with_name("leave_visual_studio.cmake")


def provide_msbuild_files(need: MSBuildFiles, build: Build, conditions: Conditions) -> None:
    if root := integrated_toolkit([build.nvcc], need.version):
        variables = {"CUDAPropsPath": integration_folder(root), "CudaToolkitCustomDir": root + os.sep}
        conditions.environment.variables |= variables
        conditions.enabled.add("no-cuda-toolset")
        conditions.report.ways[need.topic] = f"using the MSBuild files in {root}, since Visual Studio has none"
    elif need.version:
        raise Declined(f"the project asks for CUDA {need.version}, and no such toolkit here has MSBuild files")
    elif not need.allows_ninja:
        raise Declined(f"no toolkit here has MSBuild files; {INSTALL}")
    elif not build.nvcc:
        raise Declined("found no CUDA toolkit; install one, or name its nvcc with --nvcc")
    elif reason := _rules_out_ninja(build):
        raise Declined(f"{build.nvcc} came without MSBuild files, and {reason}; use `-G Ninja`, or {INSTALL}")
    else:
        _move_to_ninja(need, build, conditions)


def _rules_out_ninja(build: Build) -> str:
    variables = (name for name in ("CMAKE_GENERATOR", "CMAKE_GENERATOR_PLATFORM") if build.environment.get(name))
    words = build.environment.get("CMAKE_ARGS", "").split()
    options = (
        word for word in words if word == "-A" or word.startswith(("-G", "-Ax64", "--preset", "-DCMAKE_GENERATOR"))
    )
    if asking := build.traits.needs_visual_studio or next(options, "") or next(variables, ""):
        return f"{asking} asks for Visual Studio"
    # A Python build may fetch its own.
    has_ninja = build.traits.builds_packages or which("ninja", build.environment.get("PATH"))
    return "" if has_ninja else "there is no ninja on PATH"


def _move_to_ninja(need: MSBuildFiles, build: Build, conditions: Conditions) -> None:
    # A setup.py that honours the variable takes any Ninja for one with a single configuration.
    generator = "Ninja" if build.traits.builds_packages else "Ninja Multi-Config"
    conditions.environment.variables["CMAKE_GENERATOR"] = generator
    conditions.cmake.append(f"-C{_LEAVE_VISUAL_STUDIO.as_posix()}")
    conditions.report.ways[need.topic] = f"building with {generator}, since {build.nvcc} came without MSBuild files"
    if build.traits.builds_packages:  # one that counts on `--config Release` would get a debug build
        conditions.environment.variables["CMAKE_BUILD_TYPE"] = build.environment.get("CMAKE_BUILD_TYPE") or "Release"
    else:
        conditions.report.notes.append("the folder uses Ninja: build it under `nvccfix run` or in an x64 prompt")
