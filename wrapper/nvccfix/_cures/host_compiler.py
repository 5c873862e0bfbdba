"""Gives the build a g++ that its toolkit accepts.

The rule of the same name already takes an installed one for each nvcc call. If none works, `--fetch` downloads one, and
only nvcc uses it. PyTorch refuses a compiler that is too new before nvcc runs, so there `CC` and `CXX` are set for the
whole build.

**Holds back** under `--ccbin`, for a cross compiler, and on Windows, where only Microsoft's installer has compilers.
"""

from nvccfix._base.programs import WINDOWS
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import HostCompiler
from nvccfix._toolchain.gnu_search import is_special


def _after(problem: Problem, build: Build) -> Needs:
    if WINDOWS or not build.nvcc or is_special(build.environment.get("CXX")):
        return []
    if majors := problem.circumstances.pytorch_compilers:
        return [HostCompiler(*majors)]
    return [] if build.settings.ccbin else [HostCompiler()]


CURE = Cure(_after)
