"""Works out, for one command, the flags that mark its objects and the inputs that it must not link."""

from __future__ import annotations

import os

from nvccfix._base.programs import WINDOWS, program_name
from nvccfix._binaries.marks import OBJECTS, compiled_in, is_library_name, mark_name
from nvccfix._checks.stale import for_another_toolkit, forbids_mixing, surely_stale
from nvccfix._command.host_command import HostCommand
from nvccfix._command.model import INPUT
from nvccfix._command.parse import ParseError, parse_command
from nvccfix._command.quoting import read_items, spell_path
from nvccfix._launch.cured import FOLDERS_VARIABLE
from nvccfix._rules.shims import identifies_compiler
from nvccfix._toolchain.machine import LocalToolchain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from nvccfix._rules.engine import Plan

MARK_HEADER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "mark.h")

_NOT_THE_PROJECTS = ("/site-packages/", "/dist-packages/", "/node_modules/")


def mark_define(marks: Iterable[str]) -> str:
    return f"NVCCFIX_MARK={mark_name(marks)}"


def of_nvcc(plan: Plan, marks: set[str]) -> tuple[list[str], list[str]]:
    """Gives the words to add, and the stale inputs."""
    words = plan.argv[len(plan.call.launchers) + 1 :]
    try:
        command = parse_command(plan.call.nvcc, words, WINDOWS, os.environ, LocalToolchain())
    except ParseError:
        return [], []
    makes_objects = command.sources() and (command.links or command.has("-c", "-dc", "-dw", "-lib"))
    # On Windows the mark reaches every cl.exe through `_CL_`.
    is_marked = marks and makes_objects and not WINDOWS and not identifies_compiler(command.sources())
    flags = ["-include", spell_path(MARK_HEADER), f"-D{mark_define(marks)}"] if is_marked else []
    flags = _lacking(flags, command.macros())
    if not command.links:
        return flags, []
    flags += ["-Xlinker", _checked(marks)] if marks and command.has("-shared") and not WINDOWS else []
    libraries = [name for each in command.find("-l") for name in read_items(each.value)]
    files = [each.value for each in command.find(INPUT)]
    return flags, _stale([*files, *_found(libraries, command.paths("-L"))], marks)


def of_host(plan: Plan, marks: set[str]) -> tuple[list[str], list[str]]:
    """Gives the words to add, and the stale inputs."""
    start = len(plan.call.launchers)
    if not program_name(plan.argv[start]).rstrip("-0123456789.").endswith(("cc", "++", "clang")):
        return [], []  # an archiver or cl.exe, behind CMake's launcher
    command = HostCommand(plan.argv[start], plan.argv[start + 1 :])
    if command.is_from_nvcc or command.values("-E", "-M", "-MM", "-fsyntax-only"):
        return [], []
    sources = [source for source in command.sources() if not command.inputs[source].endswith("-header")]
    is_marked = marks and sources and not identifies_compiler(sources)
    flags = _lacking(["-include", MARK_HEADER, f"-D{mark_define(marks)}"] if is_marked else [], command.values("-D"))
    if command.values("-c", "-S"):
        return flags, []
    flags += [f"-Wl,{_checked(marks)}"] if marks and command.values("-shared") else []
    folders = [value or name[2:] for name, value in command.options if name.startswith("-L")]
    passed_on = [item for name, _ in command.options if name.startswith("-Wl,") for item in name.split(",")]
    return flags, _stale([*command.linked, *passed_on, *_found(command.values("-l"), folders)], marks)


def _checked(marks: set[str]) -> str:
    """Gives the linker's option that marks a shared library as one whose inputs were checked under these cures."""
    return f"--defsym={mark_name(marks)}_linked=0"


def _lacking(flags: list[str], macros: Sequence[str]) -> list[str]:
    """Drops the flags if the command has them: behind a cache, it comes by twice."""
    return [] if flags and flags[-1][2:] in macros else flags


def _found(libraries: Sequence[str], folders: Sequence[str]) -> Iterator[str]:
    for name in libraries:
        files = [name[1:]] if name.startswith(":") else [f"lib{name}.so", f"lib{name}.a", f"{name}.lib"]
        paths = (os.path.join(folder, file) for folder in folders for file in files)
        if path := next(filter(os.path.isfile, paths), None):
            yield path


def _stale(inputs: Sequence[str], marks: set[str]) -> list[str]:
    objects = [path for path in inputs if path.endswith(OBJECTS)]
    if identifies_compiler(objects):  # CMake's test of the compiler gets no cure, and so no mark
        return []
    if not forbids_mixing(marks) and not any(
        forbids_mixing(each.marks) for path in objects for each in compiled_in(path, only_marks=True)
    ):
        return []
    loose = [each for path in objects for each in compiled_in(path)]
    ours = {compiler for each in loose for compiler in each.compilers}
    libraries = (path for path in dict.fromkeys(inputs) if is_library_name(path) and _is_the_projects(path))
    # What another compiler made came prebuilt, and the project means to link it as it is.
    members = [each for path in libraries for each in compiled_in(path) if not ours or ours & each.compilers]
    return list(
        dict.fromkeys(
            each.path for each in [*surely_stale([*loose, *members], marks), *for_another_toolkit(loose, marks)]
        )
    )


def _is_the_projects(path: str) -> bool:
    path = os.path.realpath(path)
    folders = filter(None, [os.getcwd(), *os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep)])
    inner = (path[len(folder) :] for folder in folders if path.startswith(os.path.join(folder, "")))
    return any(not any(name in rest.replace("\\", "/") for name in _NOT_THE_PROJECTS) for rest in inner)
