"""Has pip or uv build a package again that was built for another PyTorch than the one that will import it.

That is a wheel from their cache, an extension left in the project's `build` folder, or a build that got a PyTorch of
its own or was overtaken by an upgrade. Only that package is built again, from where it came, and nothing is removed
from a cache. A package that was built for another GPU is treated alike.

**Holds back** for a ready-made wheel, for `--target`, and for a package whose build requires another PyTorch. One that
was installed before is built again only if an option or another cure is in force.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import FreshBuild


def _after(problem: Problem, build: Build) -> Needs:
    name = problem.facts.module if problem.check == "files" else ""
    return [FreshBuild((name,), why=f"{name} was built for another PyTorch")] if name else []


CURE = Cure(_after)
