"""What one attempt runs under. It is derived from the recipe each time, and never stored for the project."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from nvccfix._base.settings import TOOLKIT_VARIABLE, VARIABLES
from nvccfix._checks.stale import has_toolkit_mark
from nvccfix._cures.cure import Declined
from nvccfix._launch.cured import FIRST, LAST, MARKS_VARIABLE, extended
from nvccfix._recipe.needs import Need
from nvccfix._toolchain.layout import toolkit_root

# The mark of a Python extension's objects. setuptools takes an extension for up to date whatever else has changed.
EXTENSION = "ext"

# For `looks_again`: what was supplied has been taken back.
TAKEN_BACK = "taken back"

_COMPILERS_PATHS = ("C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "LIBRARY_PATH")


@dataclass
class Environment:
    """Changes to the variables of a whole build. `flags` are added after a blank, as to `_CL_`."""

    variables: dict[str, str] = field(default_factory=dict)
    prepended: dict[str, list[str]] = field(default_factory=dict)
    appended: dict[str, list[str]] = field(default_factory=dict)
    flags: dict[str, str] = field(default_factory=dict)

    def prepend(self, name: str, *folders: str) -> None:
        self.prepended.setdefault(name, []).extend(folders)

    def append(self, name: str, *folders: str) -> None:
        self.appended.setdefault(name, []).extend(folders)

    def add_flags(self, name: str, text: str) -> None:
        if text:
            self.flags[name] = f"{self.flags.get(name, '')} {text}".strip()

    def applied_to(self, inherited: Mapping[str, str]) -> dict[str, str]:
        result = {**inherited, **self.variables}
        for end, paths in ((FIRST, self.prepended), (LAST, self.appended)):
            for name, folders in paths.items():
                if folders:
                    result[name] = extended(result.get(name, ""), folders, end)
        for name, text in self.flags.items():
            result[name] = f"{result.get(name, '')} {text}".strip()
        return result


@dataclass
class Announcement:
    """What the user is told. `ways` says how each need is met, by its topic; `notes` follow a build that succeeds.

    `lenders` are folders that programs will load libraries from. `loans` says so where there is no result to show it.
    """

    ways: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    lenders: list[str] = field(default_factory=list)
    loans: list[str] = field(default_factory=list)

    def line(self, need: Need) -> str:
        return "; ".join(filter(None, (need.why, self.ways.get(need.topic))))


@dataclass
class Conditions:
    """Variables, paths and words for one attempt. Two attempts under equal conditions would end alike.

    nvcc:      that of a toolkit in the classic shape, which the whole build then uses.
    enabled:   the cures that every compile applies.
    supplied:  those that are headers, and their parts.
    settings:  other settings of the launcher, such as NVCCFIX_CCBIN. The user's win.
    marks:     what every new object is marked with.
    names_toolkit:  the user has named the toolkit, so whatever was built for another is outdated.
    cmake:     words for every configure step, also one that pip or a script starts.
    visible:   packages of the user's Python that an isolated build must see.
    looks_again:  names a change in what the project's own search for CUDA finds, if there is one. What it has stored
               or built by the old answer is then outdated.
    resets_switches:  a setup.py may no longer give CMake the option with which it switched CUDA off.
    fresh:     packages that the installer must build again, whatever is installed or cached.
    uses:      the files and folders that all this rests on.

    `alternatives` are needs that would have the recipe met in another way. They are tried if nothing else helps.
    """

    environment: Environment = field(default_factory=Environment)
    nvcc: str = ""
    enabled: set[str] = field(default_factory=set)
    supplied: set[str] = field(default_factory=set, compare=False)
    settings: dict[str, str] = field(default_factory=dict)
    marks: set[str] = field(default_factory=set)
    names_toolkit: bool = field(default=False, compare=False)
    cmake: list[str] = field(default_factory=list)
    visible: list[str] = field(default_factory=list)
    fresh: list[str] = field(default_factory=list)
    jobs: int = 0
    repairs_probes: bool = False  # only compared: it makes another attempt worth running
    looks_again: str = field(default="", compare=False)
    resets_switches: bool = field(default=False, compare=False)
    uses: list[str] = field(default_factory=list)
    alternatives: list[Need] = field(default_factory=list, compare=False)
    report: Announcement = field(default_factory=Announcement, compare=False)

    def for_compilers(self) -> dict[str, str]:
        """Gives the content of a file of cures: all that one compile or link needs."""
        environment = self.environment
        is_replaced = self.nvcc and has_toolkit_mark(self.marks)
        entries = {
            **{name: value for name, value in environment.variables.items() if name.startswith("NVCCFIX_")},
            **self.settings,
            VARIABLES["--enable"]: ",".join(sorted(self.enabled)),
            VARIABLES["--nvcc"]: self.nvcc,
            TOOLKIT_VARIABLE: (toolkit_root(self.nvcc) or "") if is_replaced else "",
            MARKS_VARIABLE: " ".join(sorted(self.marks)),
        }
        for end, paths in ((FIRST, environment.prepended), (LAST, environment.appended)):
            entries |= {name + end: os.pathsep.join(paths.get(name, ())) for name in _COMPILERS_PATHS}
        return {name: value for name, value in entries.items() if value}


class Unmet(Exception):
    """This machine cannot meet a need. The text says why, and what the user can do."""

    def __init__(self, need: Need, reason: str) -> None:
        super().__init__(reason)
        self.need = need


@contextmanager
def meeting(need: Need) -> Iterator[None]:
    """Lays a provider's refusal to the need that it was working on."""
    try:
        yield
    except Declined as reason:
        raise Unmet(need, str(reason)) from None
