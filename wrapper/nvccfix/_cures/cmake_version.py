"""Lets CMake 4 configure a project that asks for a CMake older than 3.5.

CMake 4 refuses `cmake_minimum_required(VERSION 2.8)`. The cure sets `CMAKE_POLICY_VERSION_MINIMUM=3.5` for the project
and for all that it configures in turn, so each is read as CMake 3.5 would read it.

**Holds back** when the project needs a newer CMake than the one installed.
"""

import re
from pathlib import Path

from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import OldCMakePolicies, Witness

_WHY = "configuring with CMAKE_POLICY_VERSION_MINIMUM=3.5, since CMake 4 dropped the older versions"
_MINIMUM = re.compile(r"(?im)^[ \t]*(cmake_minimum_required\s*\([\w\s.]*\))")


def _enabled(build: Build) -> Needs:
    path = Path(build.folder, "CMakeLists.txt")
    text = path.read_bytes().decode("latin-1") if build.folder and path.is_file() else ""
    found = _MINIMUM.search(text)
    witnesses = (Witness(path.name, text.count("\n", 0, found.start()) + 1, found[1]),) if found else ()
    return [OldCMakePolicies(why=_WHY, witnesses=witnesses)]


def _after(problem: Problem, build: Build) -> Needs:
    return [] if problem.facts.program else _enabled(build)  # a program is named where another CMake is needed


CURE = Cure(_after, enabled=_enabled)
