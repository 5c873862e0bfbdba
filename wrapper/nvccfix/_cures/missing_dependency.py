"""Shows CMake a package that the build's Python has, such as PyTorch or pybind11.

`find_package(Torch)` looks in no Python environment, and pip's isolated build hides yours in any case. The cure puts
the package's CMake files at the end of `CMAKE_PREFIX_PATH`.

A project that includes `helper_cuda.h` or its kin, and has no copy, gets the one of the samples: from an old toolkit,
from Debian's `nvidia-cuda-samples`, or from a `cuda-samples` in the project, beside it or in your home folder.

**Holds back** for everything else: nvccfix installs no library that is not CUDA's.
"""

import os

from nvccfix._checks.files import files_below
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import CMakePackage, SampleHeaders
from nvccfix._toolchain.python import cmake_package

_OF_THE_SAMPLES = [f"helper_{name}.h" for name in ("cuda", "cuda_drvapi", "functions", "math", "string", "timer")]


def _after(problem: Problem, build: Build) -> Needs:
    if problem.facts.header in _OF_THE_SAMPLES:
        has_own = any(
            entry.name == problem.facts.header for entry in files_below([build.folder] if build.folder else [])
        )
        is_clone = os.path.isdir(os.path.join(build.folder, "cuda-samples"))
        return [] if has_own and not is_clone else [SampleHeaders(why="the build needs headers of NVIDIA's samples")]
    name = problem.facts.library
    return [CMakePackage(name)] if cmake_package(name, build.python) else []


CURE = Cure(_after)
