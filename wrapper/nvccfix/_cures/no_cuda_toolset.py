"""Builds with CUDA in a Visual Studio that has no CUDA integration.

NVIDIA's installer copies its MSBuild files only into the Visual Studios that are there at the time, and not into Build
Tools. The cure needs no administrator rights and copies nothing:

- A toolkit from the installer holds the same files under `extras`. CMake is pointed at them as by `-T cuda=FOLDER`, and
  the rest of your `-T` stays. A `.vcxproj` gets them through `CUDAPropsPath`, as in NVIDIA's samples.
- Wheels and conda packages have no such files, so the build moves to Ninja, in the environment of the chosen toolset.
  Outside Python builds that is Ninja Multi-Config, so that `--config` and the output folders keep their meaning.

**Holds back** from Ninja when the build asks for Visual Studio with `-G`, `-A` or `-T`, and when a project names a
version of CUDA that is not installed.
"""

import os
from pathlib import Path

from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._recipe.needs import MSBuildFiles

INSTALL = "run NVIDIA's installer and tick Visual Studio Integration"


def _after(problem: Problem, build: Build) -> Needs:
    version = problem.circumstances.msbuild_cuda
    if _looks_only_in_visual_studio(problem.circumstances.importing_project):
        raise Declined(f"the project looks for CUDA {version}'s files only inside Visual Studio; {INSTALL}")
    return [MSBuildFiles(version)]


def _looks_only_in_visual_studio(project: str) -> bool:
    """Tells a hand-written project that keeps its import. CMake's are made anew."""
    if "CMakeFiles" in project or not os.path.isfile(project):
        return False
    return b"cudapropspath" not in Path(project).read_bytes().lower()


CURE = Cure(_after, enabled=lambda build: [MSBuildFiles(allows_ninja=False)])
