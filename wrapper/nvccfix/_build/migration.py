"""Reads a record of format 1, which held each cure's paths and variables, as the needs behind them.

What no need stands for is left out. That is above all the words for make, which could point a variable of the
project's own at the toolkit.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nvccfix._base.components import COMPONENTS
from nvccfix._base.programs import numbers_in
from nvccfix._recipe import needs
from nvccfix._recipe.needs import Need
from nvccfix._recipe.plain import as_plain, checked
from nvccfix._recipe.recipe import Recipe
from nvccfix._rules._standards import VARIABLE, floor_of
from nvccfix._rules.shims import parts_variable
from nvccfix._toolchain.fetch.pins import STATIC
from nvccfix._toolchain.fetch.store import fetched
from nvccfix._toolchain.gnu_search import major_version
from nvccfix._toolchain.linker import FORGOTTEN_VARIABLE
from nvccfix._toolchain.supplies import real_toolkit

_HEADERS = ("missing-include", "name-clash", "removed-cuda-api", "removed-torch-api", "windows-macro")
_PLAIN: dict[str, Need] = {
    "cmake-version": needs.OldCMakePolicies(),
    "conda-linker": needs.SystemLinker(),
    "gpu-required": needs.PretendedGpu(),
    "jit-import": needs.ImportablePlugins(),
}
_SETTING_OF = "setting of "


@dataclass(frozen=True)
class _Change:
    cure: str
    summary: str = ""
    topic: str = ""
    variables: dict = field(default_factory=dict)  # type: ignore[type-arg]
    prepended: dict = field(default_factory=dict)  # type: ignore[type-arg]
    appended: dict = field(default_factory=dict)  # type: ignore[type-arg]
    flags: dict = field(default_factory=dict)  # type: ignore[type-arg]
    arguments: dict = field(default_factory=dict)  # type: ignore[type-arg]
    nvcc: str = ""
    enable: tuple[str, ...] = ()
    jobs: int = 0
    rebuilds: bool = False
    rests_on: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def migrated(stored: dict[str, Any]) -> dict[str, Any]:
    changes = {setting: checked(each, tuple[_Change, ...]) for setting, each in stored["cures"].items()}
    built, everything = dict(stored["built"]), [change for each in changes.values() for change in each]
    folders = {re.sub(r"^\w+ (in|of) ", "", what): "" for what in built if " for " not in what}
    folders |= {what.removeprefix(_SETTING_OF): value for what, value in built.items() if what.startswith(_SETTING_OF)}
    return {
        "cures": {setting: as_plain(_recipe(each)) for setting, each in changes.items()},
        "nvcc": {setting: _own_nvcc(each) for setting, each in changes.items()},
        "folders": {folder: setting or next(iter(changes), "") for folder, setting in folders.items()},
        "uses": [path for change in everything for path in change.rests_on],
        "once_enabled": [name for change in everything for name in change.enable],
    }


def _recipe(changes: tuple[_Change, ...]) -> Recipe:
    return Recipe().adding(replace(need, cure=change.cure) for change in changes for need in _needs(change))


def _own_nvcc(changes: tuple[_Change, ...]) -> str:
    """Finds the nvcc that libraries were fitted to, where the build kept its own."""
    paths = (path for change in changes if change.topic == "toolkit" and not change.nvcc for path in change.rests_on)
    return next((path for path in paths if Path(path).stem == "nvcc"), "")


def _needs(change: _Change) -> Iterator[Need]:
    cure, variables, why = change.cure, change.variables, change.summary
    if change.topic == "toolkit":
        yield from _of_toolkit(change)
    elif change.topic == "architectures":
        listed = variables.get("TORCH_CUDA_ARCH_LIST", "").replace(".", "") or str(change.arguments)
        oldest = numbers_in(listed)[0] if cure == "arch-too-low" else 0
        yield needs.Architectures(bool(variables), bool(change.arguments), oldest, why=why.partition(";")[0])
    elif change.topic == "makefile":
        yield needs.Toolkit(why="the Makefile leaves CUDA_HOME or CUDA_PATH undefined")
    elif change.topic == "probes":
        pass  # it was stored whether or not it had helped
    elif cure in _HEADERS:
        parts = variables.get(parts_variable(cure))
        named = {*(parts or "").split(","), *(["properties"] if cure == "removed-cuda-api" else [])} - {""}
        yield needs.Headers(cure, tuple(sorted(named)), parts is None, why=why, note="; ".join(change.notes))
    elif cure == "cxx-standard":
        asked = change.flags.get("_CL_", "").replace("latest", "23")
        yield needs.Standard(floor_of(variables.get(VARIABLE)), max(numbers_in(asked), default=0), why=why)
    elif cure == "host-compiler":
        major = major_version(variables["CXX"]) if "CXX" in variables else 0
        yield needs.HostCompiler(min(major, 1), major)
    elif cure == "build-isolation":
        yield needs.InstalledPackage(os.path.basename(change.rests_on[0]))
    elif cure == "missing-dependency":
        yield needs.CMakePackage(change.topic.removeprefix("package "))
    elif cure == "no-cuda-toolset":
        yield needs.MSBuildFiles()
    elif change.jobs:
        yield needs.Jobs(change.jobs, why=why)
    elif cure in _PLAIN:
        yield replace(_PLAIN[cure], why=why)


def _of_toolkit(change: _Change) -> Iterator[Need]:
    why = change.summary.partition(";")[0]
    if os.path.exists(change.nvcc) and (version := real_toolkit(change.nvcc).version()):
        # Which release the build had before is not on record, only that it was another.
        instead_of = (version[0], needs.ANY_LATER_RELEASE[1]) if change.rebuilds else needs.NO_RELEASE
        yield needs.Toolkit(version, version, version, instead_of, why=why)
    if not change.appended:
        return
    for entry in fetched():
        name = entry.name.removesuffix(STATIC)
        if name in COMPONENTS and any(Path(path).is_relative_to(entry.folder) for path in change.rests_on):
            static = (f"{COMPONENTS[name].libraries[0]}_static",) if entry.name != name else ()
            yield needs.Component(name, libraries=static)
    unlinked = tuple(change.variables.get(FORGOTTEN_VARIABLE, "").split())
    yield needs.Component(unlinked=unlinked, for_msbuild="_CL_" in change.flags, why="" if change.nvcc else why)
