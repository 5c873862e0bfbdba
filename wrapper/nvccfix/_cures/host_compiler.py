"""Gives the build a g++ that its toolkit accepts.

The rule of the same name already takes an installed one for each nvcc call. If none works, `--fetch` downloads one, and
only nvcc uses it. PyTorch refuses a compiler that is too new before nvcc runs, so there `CC` and `CXX` are set for the
whole build. A project that lifts the gate with `-allow-unsupported-compiler` keeps its compiler until a compile fails,
and then gets one that is within the gate.

gcc 11 refuses an array of a struct that is smaller than its alignment, as in many copies of BLAKE2. The project's C and
C++ files are then compiled by gcc 10, which `--fetch` downloads. Links stay with the build's own compiler.

**Holds back** under `--ccbin`, for a cross compiler, and on Windows, where only Microsoft's installer has compilers.
"""

from nvccfix._base.programs import WINDOWS
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import HostCompiler, OlderGcc
from nvccfix._toolchain.gnu_search import is_special


def _after(problem: Problem, build: Build) -> Needs:
    if WINDOWS or not build.nvcc or is_special(build.environment.get("CXX")):
        return []
    if problem.facts.program == "gcc-10":
        return [OlderGcc(10, why="the code is refused from gcc 11 on")]
    if majors := problem.circumstances.pytorch_compilers:
        return [HostCompiler(*majors)]
    return [] if build.settings.ccbin else [HostCompiler()]


CURE = Cure(_after)
