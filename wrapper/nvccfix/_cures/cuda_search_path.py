"""Shows the host compiler and the linker where CUDA's headers and libraries are.

nvcc knows its own toolkit, but g++ and cl.exe do not, and conda and NVIDIA's wheels keep it in folders that no build
expects. nvccfix adds the folders after the project's own, and gives a program the run path that lets it start with no
variable set. A library whose functions the build calls, but which it forgot to link, is linked. What turns out not
to be installed is handled as `missing-cuda-library`.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures._components import needs_for
from nvccfix._cures.cure import Build, Cure, Needs


def _after(problem: Problem, build: Build) -> Needs:
    return needs_for(problem, build)


CURE = Cure(_after, enabled=lambda build: _after(Problem("cuda-search-path"), build))
