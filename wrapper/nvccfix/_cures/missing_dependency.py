"""Shows the build a package or a header that is on this machine, where it does not look.

`find_package(Torch)` looks in no Python environment, and pip's isolated build hides yours in any case. The cure puts
the CMake files of a Python package, such as PyTorch or pybind11, at the end of `CMAKE_PREFIX_PATH`.

A project that includes `helper_cuda.h` or its kin, and has no copy, gets the one of the samples: from an old toolkit,
from Debian's `nvidia-cuda-samples`, or from a `cuda-samples` in the project, beside it or in your home folder.

A PyTorch extension whose setup.py names an include folder by a relative path, as in `include_dirs=["include"]`, also
gets that folder's full path. PyTorch's Ninja compiles in the build folder, where the relative one is not found.

**Holds back** for everything else: nvccfix installs no library that is not CUDA's.
"""

import os

from nvccfix._checks.files import files_below
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import AnchoredIncludes, CMakePackage, SampleHeaders
from nvccfix._toolchain.python import cmake_package

_OF_THE_SAMPLES = [f"helper_{name}.h" for name in ("cuda", "cuda_drvapi", "functions", "math", "string", "timer")]


def _after(problem: Problem, build: Build) -> Needs:
    if _is_in_a_relative_folder(problem, build) and not build.recipe.find(AnchoredIncludes):
        return [AnchoredIncludes(why="setup.py's include folders are relative; adding their full paths")]
    if problem.facts.header in _OF_THE_SAMPLES:
        has_own = any(
            entry.name == problem.facts.header for entry in files_below([build.folder] if build.folder else [])
        )
        is_clone = os.path.isdir(os.path.join(build.folder, "cuda-samples"))
        return [] if has_own and not is_clone else [SampleHeaders(why="the build needs headers of NVIDIA's samples")]
    name = problem.facts.library
    return [CMakePackage(name)] if cmake_package(name, build.python) else []


def _is_in_a_relative_folder(problem: Problem, build: Build) -> bool:
    """Tells whether the missing header may be in a folder that setup.py names by a relative path."""
    header, folders = problem.facts.header, problem.circumstances.relative_includes
    if not (header and folders and build.traits.builds_packages):
        return False
    if not build.setup_script:
        return True  # the installer has fetched the sources, so only an attempt can tell
    return any(os.path.isfile(os.path.join(build.folder, folder, header)) for folder in folders)


CURE = Cure(_after)
