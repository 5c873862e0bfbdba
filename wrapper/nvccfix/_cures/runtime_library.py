"""Lets a rescued build's programs find CUDA's libraries when they start."""

import re

from nvccfix._checks.library_names import cuda_component, majors_with
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import Component


def _after(problem: Problem, build: Build) -> Needs:
    return _run_path(problem, build) if problem.check == "files" else []


def _run_path(problem: Problem, build: Build) -> Needs:
    """Has a result linked again, if the library that it would not find is one of its toolkit's."""
    library, cuda = problem.facts.library, build.cuda
    component, name = cuda_component(library), re.sub(r"^lib|\.so[.\d]*$", "", library)
    if (
        not component
        or not cuda
        or not (problem.finding and problem.finding.right_copy)
        or cuda[0] not in (majors_with(library) or cuda[:1])
    ):
        return []
    why = f"the result would not find {library}"
    return [Component(component.name, unlinked=(name,), why=why)] if name in component.libraries else []


CURE = Cure(_after)
