"""Builds a package against the PyTorch that is installed.

pip, uv and `python -m build` build in an empty environment, where `import torch` fails. Under the cure they still do,
and install the package's other build requirements there. A build that then imports PyTorch gets yours, with the rest
of your packages behind its own. That also reaches the pip that `setup.py develop`, a Makefile or a script starts.

If PyTorch is not installed yet and the command's own list names it, it is installed first. A pip before 25.3
isolates no package that has only a setup.py; it is made to where `setup_requires` fails for that.

**Holds back** when the build's Python has no PyTorch, and the list names none.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import InstalledPackage, IsolatedBuild


def _after(problem: Problem, build: Build) -> Needs:
    if problem.facts.program == "setup_requires":
        needs_torch = build.declares_cuda_extension and build.torch
        isolated = IsolatedBuild(why="having pip install the package's `setup_requires`, as with --use-pep517")
        return [isolated, *([InstalledPackage()] if needs_torch else [])]
    return [InstalledPackage(problem.facts.module.partition(".")[0] or "torch")]


def _alongside(build: Build) -> Needs:
    """Foresees that `setup.py develop` ends by calling pip, which would fail only after the whole compile."""
    is_needed = build.traits.isolates and build.declares_cuda_extension and "develop" in build.command
    return [InstalledPackage()] if is_needed else []


CURE = Cure(_after, enabled=lambda build: [InstalledPackage()], alongside=_alongside)
