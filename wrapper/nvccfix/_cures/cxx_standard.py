"""Raises the C++ standard to the one that the installed PyTorch, Thrust, CUB or libcu++ demands.

**Symptom.** `#error C++20 or later compatible compiler is required to use PyTorch`, or `#error Thrust requires at least
C++17`.

**Cause.** The project names the standard of its day, such as `-std=c++14`.

`run` sees this coming, and raises each compile that is sure to fail, for nvcc and for the C++ compiler. The other
compiles stay as they are. If the project's code, or a header of another library that it includes, tests `__cplusplus`,
its types may depend on the standard; then the compile stops at once, and the next attempt moves every C++ and CUDA file
and builds them all again. So does `run --enable cxx-standard`.

**Holds back** from lowering a standard, and from touching C.
"""

import os
import re
from collections.abc import Iterator
from itertools import islice

from nvccfix._base.programs import WINDOWS
from nvccfix._checks.problem import Problem
from nvccfix._command.standards import year_of
from nvccfix._cures._sources import source_texts, sources
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._recipe.needs import Standard, Witness
from nvccfix._recipe.witnesses import witness_in
from nvccfix._rules._standards import CCCL, TORCH, VARIABLE, demand_of, floor_of, toolkit_folders
from nvccfix._toolchain.machine import LocalToolchain
from nvccfix._toolchain.python import installed_torch

_MOST_FOLDERS = 300
_MOST_FILES = 1000
_MOST_WITNESSES = 3

_BUILD_FILES = re.compile(r"(?i)(gnu)?makefile.*|cmakelists\.txt|meson\.build|.*\.(mk|cmake|py|sh|bat|config|inc)")
_STANDARD = re.compile(rb"std[=: ]+(?:c|gnu)\+\+(\w+)|(?:CXX|CUDA)_STANDARD[ =]+(\d+)|(?:cxx|cuda)_std_(\d+)")
_INCLUDES = {
    TORCH: re.compile(r'include\s*[<"](?:torch|ATen|c10|THC?)/'),
    CCCL: re.compile(r'include\s*(?:[<"](?:thrust/|cub/|cuda/std/|cooperative_groups)|<cuda/\w+>)'),
}


def _beforehand(build: Build, windows: bool = WINDOWS) -> Needs:
    if VARIABLE in build.environment or build.recipe.find(Standard):
        return []
    project = _Project(build)
    demands = project.demands() if project.years else {}
    if windows and max(project.years, default=0) < demands.get(TORCH, 0) and project.is_extension:
        return _whole_build(demands[TORCH], project)  # no call of cl.exe passes nvccfix
    # With no word of why: only a compile that is raised is worth one, and the run's own summary has those.
    return [] if all(year <= min(project.years) for year in demands.values()) else [Standard()]


def _enabled(build: Build) -> Needs:
    project = _Project(build)
    year = max((floor_of(build.environment.get(VARIABLE)), *project.demands().values()))
    return _whole_build(year, project) if year else []


def _after(problem: Problem, build: Build) -> Needs:
    if not (year := problem.facts.standard):
        return []
    toolkit = LocalToolchain().toolkit(build.nvcc) if build.nvcc else None
    if toolkit and toolkit.refusal(f"-std=c++{year}"):
        raise Declined(f"{toolkit} has no C++{year}; build with a newer one: `--fetch --cuda 12`")
    earlier = build.recipe.find(Standard) or Standard()
    return _whole_build(max(year, earlier.year, floor_of(build.environment.get(VARIABLE))), _Project(build))


def _whole_build(year: int, project: "_Project") -> Needs:
    highest = max(year, *project.years, *project.demands().values(), 0)
    why = f"compiling every C++ and CUDA file as C++{year} or later"
    return [Standard(year, highest, why=why, witnesses=tuple(islice(project.includes(), _MOST_WITNESSES)))]


class _Project:
    """The standards that a project's build files name, and the libraries that its sources name."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self._machine = LocalToolchain()
        flags = [*build.command, *(value for name, value in build.environment.items() if name.endswith("FLAGS"))]
        texts = [self._machine.read(path) or b"" for path in islice(build_files(build.folder), _MOST_FILES)]
        named = (
            b"".join(found) for text in (os.fsencode(" ".join(flags)), *texts) for found in _STANDARD.findall(text)
        )
        self.years = {year for each in named if (year := year_of(f"c++{each.decode()}"))}
        self.is_extension = any(b"cpp_extension" in text for text in texts)

    def demands(self) -> dict[str, int]:
        texts = list(source_texts(self._build))
        used = [library for library, include in _INCLUDES.items() if any(map(include.search, texts))]
        return {library: demand_of(library, self._folders_of(library), self._machine) for library in used}

    def includes(self) -> Iterator[Witness]:
        """Yields the places that include a library with a demand. Once they have gone, so has the need."""
        for path, text in sources(self._build):
            if found := next(filter(None, (include.search(text) for include in _INCLUDES.values())), None):
                line = text.count("\n", 0, found.start()) + 1
                yield from filter(
                    None, [witness_in(self._build.folder, path, line, found[0].partition("include")[2].strip())]
                )

    def _folders_of(self, library: str) -> list[str]:
        if library == CCCL:
            return toolkit_folders(self._machine.toolkit(self._build.nvcc)) if self._build.nvcc else []
        torch = installed_torch(self._build.python) if self._build.python else None
        return [os.path.join(torch.folder, "include")] if torch else []


def build_files(top: str) -> Iterator[str]:
    """Yields a project's build files, nearest first. Environments and CMake's build folders are not the project."""
    folders = [top] if top else []
    for folder in islice(folders, _MOST_FOLDERS):
        _, inner, names = next(os.walk(folder), ("", [], []))
        if folder == top or {"pyvenv.cfg", "conda-meta", "CMakeCache.txt"}.isdisjoint([*inner, *names]):
            folders += [os.path.join(folder, name) for name in sorted(inner) if not name.startswith(".")]
            yield from (os.path.join(folder, name) for name in sorted(names) if _BUILD_FILES.fullmatch(name))


CURE = Cure(_after, enabled=_enabled, beforehand=_beforehand)
