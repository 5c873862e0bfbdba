"""Shows the build a Ninja that is installed beside its Python, or beside nvccfix, and is not on PATH.

That is usual where an environment's Python is started by its path, without activating it.

**Holds back** for every other tool, and installs none.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import Program


def _after(problem: Problem, build: Build) -> Needs:
    return [Program("ninja", why="the build finds no ninja")] if problem.facts.program == "ninja" else []


CURE = Cure(_after)
