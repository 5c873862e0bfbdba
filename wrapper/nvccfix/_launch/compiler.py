"""Finds nvcc among a command's first words, and sees through nvccfix's own stand-ins."""

from __future__ import annotations

import os

from nvccfix._settings import VARIABLES, Settings, UsageError, read_stored
from nvccfix._toolchain.programs import program_name, which, without_version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nvccfix._launch.options import Options

STAND_IN = "nvccfix-nvcc"
CACHES = ("ccache", "sccache")

# CMake hands these to a CUDA launcher too. They have other grammars.
_OTHER_COMPILERS = ("clang", "clang++", "clang-cl", "cl", "gcc", "g++", "cc", "c++", "hipcc", "nvc++", "nvcc_wrapper")
_MOST_LEADING_WORDS = 16


class MissingCompiler(Exception):
    pass


def is_nvcc(word: str) -> bool:
    """Also takes `nvcc-12.4`."""
    name = program_name(word)
    return name == STAND_IN or without_version(name) == "nvcc"


def position_of_nvcc(words: Sequence[str], only_by_name: bool) -> int | None:
    """Other launchers may come first. Unless `only_by_name`, a program of another name counts as nvcc's wrapper."""
    for position, word in enumerate(words[:_MOST_LEADING_WORDS]):
        if is_nvcc(word):
            return position
        name = without_version(program_name(word))
        if name in _OTHER_COMPILERS or name.rpartition("-")[2] in _OTHER_COMPILERS:
            return None
        if word in ("-c", "-o", "-I", "-L", "-isystem"):
            break
    first = next((position for position, word in enumerate(words) if program_name(word) not in CACHES), None)
    return None if only_by_name else first


def resolve(compiler: str, options: Options) -> tuple[str, Settings]:
    """The compiler to run and the settings in force. Passing by a stand-in repairs a command once, not twice."""
    if program_name(compiler) == STAND_IN:
        compiler = find_real_nvcc(options.settings())
    stored = read_stored(os.path.dirname(path)) if (path := which(compiler)) else {}
    return stored.get(VARIABLES["--nvcc"], compiler), options.settings(stored)


def find_real_nvcc(settings: Settings) -> str:
    from nvccfix._toolchain.nvcc_search import installed_nvccs, real_nvcc

    if named := settings.nvcc:
        path = which(named) or which(os.path.join(named, "nvcc")) or which(os.path.join(named, "bin", "nvcc"))
        if not path:
            raise MissingCompiler(f"cannot find {named}, which --nvcc or NVCCFIX_NVCC names")
        if real := real_nvcc(path):
            return real
    for path, _ in installed_nvccs():
        return path
    raise MissingCompiler("cannot find nvcc; install the CUDA toolkit, or name it with NVCCFIX_NVCC or CUDA_HOME")


def explain_missing(program: str) -> Exception:
    from difflib import get_close_matches

    from nvccfix._launch.options import COMMANDS

    if program in COMMANDS:
        return UsageError(f"{program} comes before its options: `nvccfix {program} [OPTIONS]`")
    if nearest := get_close_matches(program, COMMANDS, n=1, cutoff=0.65):
        return UsageError(f"there is no command or compiler {program}; did you mean {nearest[0]}?")
    return MissingCompiler(f"cannot find the compiler {program}; `nvccfix doctor` lists the toolkits on this machine")
