"""Works out, for one command, the flags that mark its objects and the inputs that it must not link."""

from __future__ import annotations

import os

from nvccfix._base.files import read_regular_file
from nvccfix._base.programs import WINDOWS, program_name
from nvccfix._base.settings import RUN_VARIABLE
from nvccfix._binaries.marks import compiled_in, is_library_name, mark_name
from nvccfix._checks.stale import STANDARD, for_another_toolkit, forbids_mixing, surely_stale
from nvccfix._command.host_command import HostCommand
from nvccfix._command.model import INPUT
from nvccfix._command.parse import ParseError, parse_command
from nvccfix._command.quoting import read_items, spell_path
from nvccfix._launch.cured import FOLDERS_VARIABLE
from nvccfix._launch.watched import STALE_LIBRARIES
from nvccfix._rules.shims import identifies_compiler
from nvccfix._toolchain.machine import LocalToolchain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from nvccfix._rules.engine import Plan

MARK_HEADER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "mark.h")

_NOT_THE_PROJECTS = ("/site-packages/", "/dist-packages/", "/node_modules/")
_LIST_BYTES = 1 << 20


def mark_define(marks: Iterable[str]) -> str:
    return f"NVCCFIX_MARK={mark_name(marks)}"


def of_nvcc(plan: Plan, marks: set[str]) -> tuple[list[str], list[str]]:
    """Gives the words that mark what an nvcc command makes, and the stale inputs of its link."""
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
    """Gives the words that mark what a host compiler's command makes, and the stale inputs of its link."""
    start = len(plan.call.launchers)
    if not program_name(plan.argv[start]).rstrip("-0123456789.").endswith(("cc", "++", "clang")):
        return [], []  # an archiver or cl.exe, behind CMake's launcher
    command = HostCommand(plan.argv[start], plan.argv[start + 1 :])
    if command.is_from_nvcc or command.values("-E", "-M", "-MM", "-fsyntax-only"):
        return [], []
    sources = [source for source in command.sources() if not command.inputs[source].endswith("-header")]
    is_marked = marks and sources and not identifies_compiler(sources)
    flags = _lacking(["-include", MARK_HEADER, f"-D{mark_define(marks)}"] if is_marked else [], command.values("-D"))
    if marks and any(language.endswith("-header") for language in command.inputs.values()):
        flags += [] if flags else _lacking([f"-D{mark_define(marks)}"], command.values("-D"))  # a precompiled one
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
    objects = [path for path in inputs if not is_library_name(path) and not path.startswith("-")]
    if identifies_compiler(objects):  # CMake's test of the compiler gets no cure, and so no mark
        return []
    # With no cure in force, a standard that was once raised is no reason to refuse what links unaided.
    found = (mark for path in objects for each in compiled_in(path, only_marks=True) for mark in each.marks)
    if not forbids_mixing(marks) and not forbids_mixing({mark for mark in found if not mark.startswith(STANDARD)}):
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
    """Tells whether a library is the project's: in its folders, named by a relative path, or a copy of a stale one."""
    folders = [os.getcwd(), *filter(None, os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep))]
    spellings = (path, os.path.realpath(path))
    inner = [each[len(top) :] for each in spellings for top in folders if each.startswith(os.path.join(top, ""))]
    inner += [] if os.path.isabs(path) else [f"/{path}"]
    is_inside = any(not any(name in rest.replace("\\", "/") for name in _NOT_THE_PROJECTS) for rest in inner)
    return is_inside or os.fsencode(os.path.basename(path)) in _stale_libraries()


def _stale_libraries() -> list[bytes]:
    try:
        return (read_regular_file(os.environ[RUN_VARIABLE] + STALE_LIBRARIES, _LIST_BYTES) or b"").split(b"\0")
    except (OSError, KeyError):
        return []
