"""Turns a toolkit, and the parts on this machine that fill its gaps, into one change to a build."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nvccfix._base.components import COMPONENTS
from nvccfix._base.messages import BUILD_COMMAND
from nvccfix._base.programs import WINDOWS
from nvccfix._command.quoting import quote_shell
from nvccfix._cures._makefile import Makefile
from nvccfix._cures.cure import Build, Change, Declined
from nvccfix._faults.facts import PYTHON_TOOLS
from nvccfix._toolchain.fetch.errors import FetchError
from nvccfix._toolchain.linker import FORGOTTEN_VARIABLE
from nvccfix._toolchain.supplies import Survey, real_toolkit
from nvccfix._toolchain.view import View, assemble, is_classic

TOPIC = "toolkit"

# These look for the toolkit afresh on every run, so it costs nothing to hand them another.
_CONFIGURING_TOOLS = (*PYTHON_TOOLS, "cmake", "meson")
# Makefiles have many names for CUDA_HOME.
_ROOT_VARIABLES = ("CUDAPATH", "CUDADIR", "CUDA_DIR", "CUDA_ROOT", "CUDA_INSTALL_PATH", "CUDA_TOOLKIT_PATH")
_MOST_TITLES = 5


def is_new(change: Change, build: Build) -> bool:
    """Whichever cure made the earlier one."""
    earlier = build.in_force(TOPIC)
    return (
        not earlier or replace(change, cure=earlier.cure, summary=earlier.summary, rebuilds=earlier.rebuilds) != earlier
    )


def declined(problem: str, error: FetchError, build: Build) -> Declined:
    command = error.command.replace(BUILD_COMMAND, " ".join(map(quote_shell, build.command)))
    return Declined(f"{problem}; {error.reason}" + (f": {command}" if command else ""))


def use_as_it_is(found: Survey, build: Build, cure: str, why: str) -> Change:
    """For a toolkit of the classic shape. The result then holds no path of ours."""
    change = _empty_change(found, build, cure, why)
    change.summary += f"building with {found.toolkit} from {found.contents.place.source}"
    nvcc = found.toolkit.binary if Path(found.toolkit.root or "", "nvvm").is_dir() else found.toolkit.nvcc
    _switch(change, build, nvcc)
    return change


def supply(
    found: Survey, build: Build, cure: str, why: str, *, switch: bool = False, forgotten: Sequence[str] = ()
) -> Change | Declined:
    """Offers everything at once, since each further attempt may cost minutes.

    Unless `switch` says otherwise, a build that is past its configure step keeps the nvcc that it chose.
    `forgotten` names libraries that it uses and does not link.
    """
    earlier = build.in_force(TOPIC)
    switch = switch or bool(earlier and earlier.nvcc)
    change = _empty_change(found, build, cure, why)
    change.summary += _describe(found)
    if libraries := {*forgotten, *(earlier.variables.get(FORGOTTEN_VARIABLE, "").split() if earlier else ())}:
        change.variables[FORGOTTEN_VARIABLE] = " ".join(sorted(filter(found.library, libraries)))
    if WINDOWS:
        _add_windows_paths(change, found, build)
        if switch:
            _switch(change, build, found.toolkit.binary)
        return change
    try:
        view = assemble(found, build.python)
        _add_view(change, view)
        if Path(build.folder, "meson.build").is_file():  # given `dirs`, find_library asks no linker
            change.appended["LIBRARY_PATH"] = view.libraries
        if view.nvcc and (switch or _is_free_to_switch(build) or not is_classic(found)):
            _switch(change, build, _nvcc_in(view, build))
        elif switch:
            _switch(change, build, found.toolkit.nvcc)
    except OSError as error:
        return Declined(f"{why}, and nvccfix cannot assemble a toolkit: {error}")
    change.notes = _dependencies(found, view, change, build)
    return change


def _is_free_to_switch(build: Build) -> bool:
    """An extension that only its link failed would be compiled all over again for a new path of nvcc."""
    is_compiled = build.tool in PYTHON_TOOLS and "cannot find -l" in build.output
    return build.tool in _CONFIGURING_TOOLS and not is_compiled


def _empty_change(found: Survey, build: Build, cure: str, why: str) -> Change:
    is_another = bool(build.nvcc) and real_toolkit(build.nvcc).version() != found.version
    return Change(cure, f"{why}; " if why else "", TOPIC, rebuilds=is_another, rests_on=found.main_files())


def _describe(found: Survey) -> str:
    titles: dict[str, list[str]] = {}
    for name, part in found.elsewhere.items():
        titles.setdefault(part.place.source, []).append(COMPONENTS[name].title)
    for part in found.archives:
        titles.setdefault(part.place.source, []).append("static libraries")
    additions = [f"{_listed(list(dict.fromkeys(names)))} from {source}" for source, names in titles.items()]
    toolkit = f"{found.toolkit} from {found.contents.place.source}"
    return f"completing {toolkit} with {'; '.join(additions)}" if additions else f"showing the build all of {toolkit}"


def _listed(titles: list[str]) -> str:
    if len(titles) > _MOST_TITLES:
        titles = [*titles[: _MOST_TITLES - 1], f"{len(titles) - _MOST_TITLES + 1} more"]
    return " and ".join(filter(None, [", ".join(titles[:-1]), titles[-1]]))


def _add_view(change: Change, view: View) -> None:
    """Each path comes after the project's own folders, so a copy that it brings along still wins."""
    change.appended = {
        "C_INCLUDE_PATH": [view.fallback],
        "CPLUS_INCLUDE_PATH": [view.fallback],
        "CMAKE_INCLUDE_PATH": [str(view.root / "include")],
        "CMAKE_LIBRARY_PATH": view.libraries,
    }
    change.prepended = {"COMPILER_PATH": [view.linker]}
    change.rests_on.append(view.linker)


def _nvcc_in(view: View, build: Build) -> str:
    """CMake and Meson quote a path with a blank, and keep it. Makefiles and PyTorch do neither."""
    if build.tool in ("cmake", "cmake-build", "meson", "meson-compile", "ninja"):
        return view.nvcc
    view.make_alias()
    return os.path.join(view.alias, "bin", "nvcc")


def _switch(change: Change, build: Build, nvcc: str) -> None:
    change.nvcc = nvcc
    change.rests_on.append(nvcc)
    root = os.path.dirname(os.path.dirname(nvcc))
    change.variables |= dict.fromkeys(_ROOT_VARIABLES, root)
    if build.tool == "make" and (assignments := _overrides(build, root)):
        change.arguments = {"make": assignments}
        change.summary += f"; giving make {' '.join(assignments)}"


def _overrides(build: Build, root: str) -> list[str]:
    """For `CUDA_HOME = /usr/local/cuda-10.1` and the like, which no variable beats."""
    paths = Makefile(build.folder).toolkit_paths()
    return [f"{name}={root}{rest}" for name, (old, rest) in paths.items() if old != root]


def _dependencies(found: Survey, view: View, change: Change, build: Build) -> list[str]:
    """A PyTorch extension gets CUDA's libraries from PyTorch, which has loaded them by then."""
    is_in_build_folder = change.nvcc == view.nvcc and build.tool not in (*PYTHON_TOOLS, "make", "")
    if is_in_build_folder or view.runtime in view.homes.values():
        return [f"a program that links CUDA's shared libraries loads them through {view.root}, so keep that folder"]
    borrowed = {os.path.dirname(path) for part in found.elsewhere.values() for path in part.libraries.values()}
    homes = sorted(borrowed.intersection(view.homes.values()))
    if homes and build.tool not in PYTHON_TOOLS:
        return [f"a program that links an added library loads it from {os.path.commonpath(homes)}, so keep it there"]
    return []


def _add_windows_paths(change: Change, found: Survey, build: Build) -> None:
    """Links need a privilege there, so the folders themselves go on the paths, the toolkit's own first."""
    includes = _folders([path for part in found.parts for path in part.headers.values()])
    includes += [path for folder in includes if os.path.isdir(path := os.path.join(folder, "cccl"))]
    libraries = _folders([path for part in found.parts for path in part.libraries.values()])
    roots = _folders(includes)
    programs = [os.path.join(root, *name) for root in roots for name in (["bin"], ["bin", "x64"], ["bin", "x86_64"])]
    programs = [folder for folder in programs if any(Path(folder).glob("*.dll"))]
    change.appended = {"INCLUDE": includes, "LIB": libraries, "CMAKE_LIBRARY_PATH": libraries, "PATH": programs}
    linked = [f"{name}.lib" for name in change.variables.get(FORGOTTEN_VARIABLE, "").split()]
    earlier = build.in_force(TOPIC)
    if ".vcxproj" in build.output or (earlier and "_CL_" in earlier.flags):  # MSBuild sets INCLUDE and LIB itself
        change.flags["_CL_"] = " ".join(f'/I"{folder}"' for folder in includes)
        linked += [f'/LIBPATH:"{folder}"' for folder in libraries]
    if linked:
        change.flags["_LINK_"] = " ".join(linked)
    on_path = os.environ.get("PATH", "")
    if unknown := [folder for folder in programs if folder not in on_path.split(os.pathsep)]:
        change.notes = [f"a program that uses CUDA's DLLs needs these on PATH: {os.pathsep.join(unknown)}"]


def _folders(paths: list[str]) -> list[str]:
    return list(dict.fromkeys(map(os.path.dirname, paths)))
