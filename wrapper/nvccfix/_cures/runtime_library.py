"""Gives a program the CUDA library that it cannot load.

The library comes from the program's Python, another place on this machine, or under `--fetch` from a download. It goes
in a folder of its own at the start of the loader's path, so an older copy that shadows it is passed over. A program
that a rescued build has just made is linked again with a run path instead.

**Holds back** for a program that starts as it is, for the driver's libraries, and for any that is not CUDA's.
"""

import os
import re

from nvccfix._base.components import COMPONENTS
from nvccfix._base.programs import WINDOWS, list_folder
from nvccfix._checks.library_names import cuda_component, is_driver_library, majors_with_original
from nvccfix._checks.problem import Problem
from nvccfix._cures._assembler import assembler_for
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._faults.facts import Facts
from nvccfix._recipe.needs import Component, LoadedLibrary, Origin


def _after(problem: Problem, build: Build) -> Needs:
    if problem.check == "files":
        return _run_path(problem, build)
    facts = problem.facts
    library = facts.library or _loaded_copy_of(facts, build)
    if (
        not re.fullmatch(r"(?i)[\w+-]+\.(so[.\d]*|dll)", library)
        or not cuda_component(library)
        or is_driver_library(library)
    ):
        return assembler_for(problem, build)
    major = facts.needed_cuda[0] if facts.needed_cuda else 0
    origin: Origin = "certain" if problem.check == "project" else "cure"  # the file shows it again for each run
    return [LoadedLibrary(library, facts.symbol, major, program=build.program, origin=origin)]


def _loaded_copy_of(facts: Facts, build: Build) -> str:
    """Names the library that a symbol belongs in, where the loader's message does not: one on LD_LIBRARY_PATH."""
    folders = filter(None, build.environment.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    stems = tuple(f"lib{name}.so." for name in COMPONENTS[facts.component].libraries[:1]) if facts.component else ()
    names = (name for folder in folders for name in sorted(list_folder(folder), key=len) if name.startswith(stems))
    return next(names, "") if facts.symbol else ""


def _run_path(problem: Problem, build: Build) -> Needs:
    """Has a result linked again, if the library that it would not find is one of its toolkit's."""
    library, cuda = problem.facts.library, build.cuda
    component, name = cuda_component(library), re.sub(r"^lib|\.so[.\d]*$", "", library)
    if WINDOWS or not component or not cuda or not problem.outdated or problem.circumstances.lost_a_download:
        return []
    is_its_own = name in component.libraries and cuda[0] in (majors_with_original(library) or cuda[:1])
    return (
        [Component(component.name, unlinked=(name,), why=f"the result would not find {library}")] if is_its_own else []
    )


CURE = Cure(_after)
