"""Builds a package against the PyTorch that is installed.

pip and uv build in an empty environment, where `import torch` fails, or finds another PyTorch than the one that the
extension will be loaded into. The cure adds `--no-build-isolation`, also for the pip that `setup.py develop` or a
script starts. The package's other build requirements, such as setuptools, must then be installed too.

**Holds back** when the build's Python has no PyTorch.
"""

from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._recipe.needs import InstalledPackage


def _after(problem: Problem, build: Build) -> Needs:
    if "build" in build.command[1:3] and "-m" in build.command:
        raise Declined("add --no-isolation to `python -m build`")
    return [InstalledPackage(problem.facts.module.partition(".")[0] or "torch")]


def _alongside(build: Build) -> Needs:
    """Foresees that `setup.py develop` ends by calling pip, which would fail only after the whole compile."""
    is_needed = build.traits.isolates and build.declares_cuda_extension and "develop" in build.command
    return [InstalledPackage()] if is_needed else []


CURE = Cure(_after, enabled=lambda build: [InstalledPackage()], alongside=_alongside)
