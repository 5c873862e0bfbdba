"""Shows CMake a package that the build's Python has, such as PyTorch or pybind11.

`find_package(Torch)` looks in no Python environment, and pip's isolated build hides yours in any case. The cure puts
the package's CMake files at the end of `CMAKE_PREFIX_PATH`.

**Holds back** for everything else: nvccfix installs no library that is not CUDA's.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import CMakePackage
from nvccfix._toolchain.python import cmake_package


def _after(problem: Problem, build: Build) -> Needs:
    name = problem.facts.library
    return [CMakePackage(name)] if cmake_package(name, build.python) else []


CURE = Cure(_after)
