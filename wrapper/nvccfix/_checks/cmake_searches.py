"""Reads what a project's CMake files search for, since a log and a cache name only the variable."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from nvccfix._base import limits
from nvccfix._base.components import COMPONENTS
from nvccfix._checks.files import files_below
from nvccfix._checks.gave_up import NVCC, TOOLKIT_LIBRARIES, USUAL_PARTS, cuda_switches, part_named
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._faults.facts import Facts

_SEARCH = re.compile(r"(?i)\bfind_(?:library|path|file|program)\s*\(\s*([\w${}]+)\s+(?:NAMES\s+)?([^()]*)")
_END_OF_NAMES = re.compile(r"\b(?:HINTS|PATHS|PATH_SUFFIXES|DOC|REQUIRED|ENV|NO_\w+)\b")
_CHECK = rf"(?i)\w*(?:HAVE|HAS)_\w*(?:cuda|{TOOLKIT_LIBRARIES})"
# The cache keeps what was found there. Ours are in the files that we leave in a build folder.
_NAMES_A_PLACE = re.compile(r"(?i)(PATH|ROOT|DIR|HOME|PREFIX)$|^_?NVCCFIX|^ProgramFiles")
# Where CMake's own modules put the toolkit.
_TOOLKIT_ENTRIES = ("CMAKE_CUDA_COMPILER", "CUDA_TOOLKIT_ROOT_DIR", "CUDAToolkit_NVCC_EXECUTABLE")


class CMakeSearches:
    """The CMake files below a folder. They are read at the first question that needs them."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    @cached_property
    def _text(self) -> str:
        entries = files_below([self._folder] if self._folder else [])
        files = (each for each in entries if each.name == "CMakeLists.txt" or each.name.endswith(".cmake"))
        paths = (each.path for each in files if each.stat().st_size <= limits.CMAKE_FILE_BYTES)
        return re.sub(r"#.*", "", "\n".join(Path(path).read_text("latin-1") for path in paths))

    @cached_property
    def _names(self) -> dict[str, str]:
        """Maps each variable, as it is written, to the first thing that its search names."""
        found = ((name, _END_OF_NAMES.split(rest)[0].split()) for name, rest in _SEARCH.findall(self._text))
        return {variable: names[0].strip('"') for variable, names in found if names}

    def variables_read(self) -> list[str]:
        """Lists the environment variables that steer the project, other than those which say where things are."""
        names = {*re.findall(r"ENV\{(\w+)\}", self._text)} - {*re.findall(r"(?i)set\s*\(\s*ENV\{(\w+)", self._text)}
        return sorted(name for name in names if not _NAMES_A_PLACE.search(name))

    def sought(self, variable: str) -> str:
        """Names the file of CUDA's that a variable is to hold, if it is one. A loop's `${name}_LIBRARY` counts."""
        name = self._names.get(variable, "")
        for written, looped in () if name else self._names.items():
            before, is_there, after = written.partition(looped)
            if is_there and looped.startswith("${") and variable.startswith(before) and variable.endswith(after):
                name = name or variable.removeprefix(before).removesuffix(after)
        return name if part_named(name) else ""

    def unfound(self, cache: Mapping[str, str]) -> list[str]:
        """Lists the parts that a cache shows the project to have gone without."""
        if any(cache.get(name, "").endswith("NOTFOUND") for name in _TOOLKIT_ENTRIES):
            return [NVCC]
        entries = {name: value for name, value in cache.items() if not name.startswith("CMAKE_")}
        lacking = [self._part_of(name) for name, value in entries.items() if value.endswith("-NOTFOUND")]
        if not any(lacking):
            return []
        found = {self._part_of(name) for name, value in entries.items() if re.search(r"\.(so|a|lib)$|nvcc$", value)}
        return [part for part in dict.fromkeys(lacking) if part in USUAL_PARTS and part not in found]

    def _part_of(self, variable: str) -> str:
        """Gives the part of CUDA that a variable is to hold, if any.

        CMake's own modules search for every library, so theirs count only where the project asks about one.
        """
        library = variable.removeprefix("CUDA_").removesuffix("_LIBRARY")
        asked = rf"(?:\b[Ii][Ff]\s*\([^()]*\b{variable}|TARGET\s+CUDA::{library})\b"
        is_asked = library != variable and part_named(library.removesuffix("_driver")) and re.search(asked, self._text)
        return part_named(library.removesuffix("_driver") if is_asked else self.sought(variable))

    def derived_switches(self, cache: Mapping[str, str]) -> list[str]:
        """Lists the switches for CUDA whose value follows from a search, as `option(USE_CUDA "" ${CUDA_FOUND})`."""
        wording = (
            r"""(?i)\b(?:option\s*\(\s*{0}\s+"[^"]*"\s+"?\$|set\s*\(\s*{0}\s+(?:"?\$\S+\s+CACHE|[^()]*\bFORCE\b))"""
        )
        return [name for name in cuda_switches(cache) if re.search(wording.format(name), self._text)]

    def users_switch(self, cache: Mapping[str, str]) -> str:
        """Words the entry that switches CUDA off, if it is not the project's own answer and no other switches it on."""
        switches = cuda_switches(cache)
        chosen = [] if any(switches.values()) else sorted(switches.keys() - self.derived_switches(cache))
        return f"its CMake cache has {chosen[0]}={cache[chosen[0]]}" if chosen else ""

    def old_answers(self, cache: Mapping[str, str]) -> list[str]:
        """Lists the entries in which the project keeps what it once found of CUDA. CMake never asks those again."""
        checks = (name for name, value in cache.items() if value in ("", "1") and re.match(_CHECK, name))
        lent = (
            name for name, value in cache.items() if "/views/cuda-" in value and not name.startswith(("CMAKE_", "_"))
        )
        return [*self.derived_switches(cache), *checks, *lent]


def unfound_variables(observation: Observation, folder: str, cache: Mapping[str, str]) -> Iterator[Problem]:
    """Finds the library of CUDA's behind a variable of a failed configure step, whatever that is called."""
    log = observation.log.read_text("latin-1") if observation.printed(b"CMake Error") else ""
    named = re.findall(r"(?m)^\s*(\w+)(?: \(ADVANCED\))?\s+(?:linked by target|used as include)", log)
    named += re.findall(r"Could not find (\w+) using the following", log)
    named += " ".join(re.findall(r"\(message\):\s+Could NOT find \w+ \(missing:([^)]*)", log)).split()
    others = [name for name, value in cache.items() if log and value.endswith("-NOTFOUND")]
    searches = CMakeSearches(folder)
    for variable in dict.fromkeys([*named, *others]):
        file = searches.sought(variable)
        if (part := part_named(file)) in COMPONENTS:
            facts = Facts(header=file, component=part) if file.endswith(".h") else Facts(library=file, component=part)
            fault = "driver-library" if part == "driver" else "missing-cuda-library"
            yield Problem(fault, "project", facts, severity="fatal" if variable in named else "guess")
