"""Lets a warning that came with a newer compiler or library stay a warning, in each compile that has `-Werror`.

That holds for `-Wclass-memaccess`, `-Wdeprecated-copy`, `-Wdeprecated-declarations` and `-Wmisleading-indentation`. gcc
still prints the warning, and the code that it makes is the same.

**Holds back** from every other warning, from one that the project names as in `-Werror=deprecated-declarations`, and
from clang and cl.exe.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._faults.catalogue.fatal_warning import OF_AGE
from nvccfix._recipe.needs import ToleratedWarnings


def _after(problem: Problem, build: Build) -> Needs:
    name = problem.facts.symbol
    return [ToleratedWarnings((name,), why="-Werror stops at a warning")] if name in OF_AGE else []


CURE = Cure(_after)
