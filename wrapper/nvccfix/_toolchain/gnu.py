"""gcc and clang as host compilers: which are installed, and what nvcc makes of each."""

from __future__ import annotations

import os

from nvccfix._limits import PROBE_SECONDS, SLOW_PROBE_SECONDS
from nvccfix._toolchain.cache import HOUR, remember
from nvccfix._toolchain.programs import is_program, list_folder, numbers_in, path_folders, program_name, which

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._toolchain.toolkit import Toolkit

WORKS = ""
MISSING = "is not installed or does not run"
NO_CXX = "has no C++ front end"
PAST_GATE = "is past the toolkit's version gate"
OTHER = "fails a test compile"

_CAUSES = (
    ("unsupported GNU version", PAST_GATE),
    ("unsupported clang version", PAST_GATE),
    ("cc1plus", NO_CXX),
    ("Failed to preprocess host compiler properties", MISSING),
)

# CUDA 11.5 passes gcc 11 at the gate and then fails on this header.
_TEST_SOURCE = "#include <functional>\n__global__ void kernel() {}\n"

_RED_HAT_TOOLSETS = "/opt/rh"


def locate(compiler: str | None) -> str | None:
    """The program that nvcc runs for this -ccbin, which may be a folder or absent."""
    if compiler and os.path.isdir(compiler):
        return which(os.path.join(compiler, "gcc"))
    return which("gcc" if compiler is None else compiler)


def verdict(toolkit: Toolkit, compiler: str | None, language: str) -> str | None:
    """Whether nvcc can preprocess `language` with this -ccbin, as one of the constants above. None if unknown."""
    return _try(toolkit, compiler, ("-x", language, "-E"), "", PROBE_SECONDS)


def test_compile(toolkit: Toolkit, compiler: str, *options: str) -> str | None:
    return _try(toolkit, compiler, (*options, "-x", "cu", "-c"), _TEST_SOURCE, SLOW_PROBE_SECONDS)


def _try(toolkit: Toolkit, compiler: str | None, options: tuple[str, ...], source: str, seconds: int) -> str | None:
    program = locate(compiler) or ""

    def ask() -> str | None:
        from nvccfix._toolchain.probe import probe

        named = os.path.abspath(compiler) if compiler and ("/" in compiler or os.path.isdir(compiler)) else compiler
        words = [toolkit.nvcc, *(() if named is None else ("-ccbin", named)), *options, "test.cu", "-o", "test.out"]
        reply = probe(words, files={"test.cu": source}, seconds=seconds)
        if reply is None:
            return None
        return next((cause for text, cause in _CAUSES if text in reply.output), OTHER) if reply.status else WORKS

    # Installing g++ changes gcc's folder, not gcc. nvcc also looks for gcc in its own folder.
    depends_on = (toolkit.nvcc, os.path.join(toolkit.root or "", "bin"), program, os.path.dirname(program))
    question = ("host compiler", toolkit.nvcc, compiler, program, options)
    return remember(question, depends_on, ask, lambda answer: HOUR if answer == OTHER else 24 * HOUR)


def is_native(compiler: str) -> bool:
    """Whether the name is that of a plain gcc or clang for this machine, and not a cross compiler or a wrapper."""
    name = program_name(compiler).rstrip("0123456789.").removesuffix("-")
    for tool in ("clang++", "clang", "g++", "gcc", "c++", "cc"):
        if name == tool:
            return True
        if name.endswith("-" + tool):
            return name.startswith(os.uname().machine + "-") and "linux" in name and "android" not in name
    return False


def installed_compilers(toolkit: Toolkit) -> list[str]:
    """Every native C++ compiler, with gcc before clang and the newest of each first."""
    toolsets = [os.path.join(_RED_HAT_TOOLSETS, name, "root/usr/bin") for name in list_folder(_RED_HAT_TOOLSETS)]
    prefixes = [prefix for prefix in (os.environ.get("CONDA_PREFIX"), toolkit.root) if prefix]
    folders = [*path_folders(), *(os.path.join(prefix, "bin") for prefix in prefixes), *toolsets]
    folders = [folder for folder in dict.fromkeys(folders) if os.path.isabs(folder)]
    return remember(("compilers", *folders), folders, lambda: _search(folders))


def _search(folders: list[str]) -> list[str]:
    from nvccfix._toolchain.probe import probe

    by_target: dict[str, str] = {}
    for folder in folders:
        for name in sorted(list_folder(folder), key=len):
            path = os.path.join(folder, name)
            if "g++" in name and is_native(name) and is_program(path):
                by_target.setdefault(os.path.realpath(path), path)
    versions = {}
    for target, path in by_target.items():
        reply = None if program_name(target).endswith("ccache") else probe([path, "-dumpversion"])
        if reply and not reply.status:
            versions[path] = numbers_in(reply.output)[:1]
    return sorted(versions, key=lambda path: ("clang" not in program_name(path), versions[path]), reverse=True)


def best_compiler(toolkit: Toolkit, like: str | None) -> str | None:
    """The newest compiler that passes a test compile, of the same family as `like` if there is one."""
    wants_clang = "clang" in program_name(like or "")
    candidates = sorted(installed_compilers(toolkit), key=lambda path: ("clang" in program_name(path)) != wants_clang)
    return next((path for path in candidates if test_compile(toolkit, path) == WORKS), None)
