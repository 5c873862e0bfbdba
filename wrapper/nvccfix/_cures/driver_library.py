"""Lets a build link `libcuda` or `libnvidia-ml` on a machine with no GPU driver, as in a container build.

nvccfix gives the linker the toolkit's stub, or makes one from `cuda.h` or `nvml.h`. Only the linker sees it, and it is
never loaded: the program asks for the real `libcuda.so.1`, and so starts only where a driver is installed.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures._components import needs_for
from nvccfix._cures.cure import Build, Cure, Needs


def _after(problem: Problem, build: Build) -> Needs:
    return needs_for(problem, build, "driver")


CURE = Cure(_after, enabled=lambda build: _after(Problem("driver-library"), build))
