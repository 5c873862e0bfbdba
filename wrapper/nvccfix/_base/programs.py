"""Programs by name: where one is, and which word of a command is nvcc."""

from __future__ import annotations

import os

from nvccfix._base.files import read_regular_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

WINDOWS = os.name == "nt"
EXE = ".exe" if WINDOWS else ""

STAND_IN = "nvccfix-nvcc"

CACHES = ("ccache", "sccache")

# CMake hands these to a CUDA launcher too. They have other grammars.
_OTHER_COMPILERS = ("clang", "clang++", "clang-cl", "cl", "gcc", "g++", "cc", "c++", "hipcc", "nvc++", "nvcc_wrapper")

_MOST_LEADING_WORDS = 16


def program_name(path: str) -> str:
    """Gives a program's bare name in lower case: `cl` for `C:\\VC\\bin\\CL.exe`, on any platform."""
    return path.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def without_version(name: str) -> str:
    """Takes the version off a program's name: `g++` for `g++-12`."""
    return name.rstrip("0123456789.").removesuffix("-")


def is_program(path: str) -> bool:
    return "\0" not in path and os.access(path, os.X_OK) and os.path.isfile(path)


def path_folders(path_variable: str | None = None) -> list[str]:
    """Lists the folders on PATH, less the working folder, which holds somebody else's project."""
    text = os.environ.get("PATH", os.defpath) if path_variable is None else path_variable
    folders = (folder.strip('"') if WINDOWS else folder for folder in text.split(os.pathsep))
    return [folder for folder in folders if folder not in ("", ".")]


def which(name: str, path_variable: str | None = None) -> str | None:
    """Finds a program, and gives its absolute path.

    shutil.which looks in the working folder on Windows, and is slow to import.
    """
    endings = [""]
    if WINDOWS and not name.lower().endswith((".exe", ".bat", ".cmd", ".com")):
        endings = [".exe", ".bat", ".cmd"]
    for folder in [""] if os.path.dirname(name) else path_folders(path_variable):
        for ending in endings:
            if is_program(candidate := os.path.join(folder, name + ending)):
                return candidate if os.path.isabs(candidate) else os.path.abspath(candidate)
    return None


def script_words(path: str) -> list[str]:
    """Reads the words at the start of a wrapper script; none for any other program."""
    try:
        start = read_regular_file(path, 4096) or b""
    except OSError:
        return []
    return os.fsdecode(start).replace('"', " ").replace("'", " ").split() if start.startswith(b"#!") else []


def list_folder(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def numbers_in(text: str) -> tuple[int, ...]:
    """Lists the numbers in a text, as a sort key for names that hold a version."""
    return tuple(map(int, "".join(c if c in "0123456789" else " " for c in text).split()))


def is_nvcc(word: str) -> bool:
    """Tells whether a word names nvcc or its stand-in. `nvcc-12.4` counts too."""
    name = program_name(word)
    return name == STAND_IN or without_version(name) == "nvcc"


def position_of_nvcc(words: Sequence[str], only_by_name: bool) -> int | None:
    """Finds which word of a command is nvcc.

    Other launchers may come first. Unless `only_by_name`, a program of another name counts as nvcc's wrapper.
    """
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
