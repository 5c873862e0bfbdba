"""Drops the oldest GPUs from a list that nvccfix chose, when the code cannot be built for them.

**Holds back** for architectures that the project, `--arch` or a GPU in this machine asks for.
"""

from nvccfix._base.programs import numbers_in
from nvccfix._checks.problem import Problem
from nvccfix._cures._gpus import asked_for, chosen
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import Architectures
from nvccfix._toolchain.gpus import local_gpus


def _after(problem: Problem, build: Build) -> Needs:
    earlier = build.recipe.find(Architectures)
    if not earlier or asked_for(build) or local_gpus():
        return []
    oldest, *others = map(int, chosen(earlier, build))
    first = next(iter(numbers_in(problem.facts.architecture) or others), 0)
    return [Architectures(oldest=first, why=f"the code cannot be built for sm_{oldest}")] if first > oldest else []


CURE = Cure(_after)
