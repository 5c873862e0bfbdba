"""Puts a newer pybind11 in front of the project's own, for every compile.

That is PyTorch's for a PyTorch extension, since the two must agree, and otherwise the newest in the build's Python. The
project's copy stays as it is. Code that uses what pybind11 has since removed then fails with an error of its own.

**Holds back** if that Python has neither pybind11 2.10 or later nor PyTorch. It does not reach a copy that is included
by another name than `pybind11/...`.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import NewerPybind11


def _after(problem: Problem, build: Build) -> Needs:
    why = "the project's pybind11 is too old for this Python"
    return [NewerPybind11(pytorch=build.torch is not None, why=why)]


CURE = Cure(_after)
