"""Lets the host compiler find Thrust, CUB and libcu++, which CUDA 13 moved to `include/cccl`.

The folder is searched after the project's own, so a project that brings its own CCCL keeps it.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures._components import needs_for
from nvccfix._cures.cure import Build, Cure, Needs


def _after(problem: Problem, build: Build) -> Needs:
    return needs_for(problem, build, "cccl")


CURE = Cure(_after, enabled=lambda build: _after(Problem("cccl-include"), build))
