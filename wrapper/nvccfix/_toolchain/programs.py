"""Finds a program by name."""

from __future__ import annotations

import os

from nvccfix._files import read_regular_file

WINDOWS = os.name == "nt"
EXE = ".exe" if WINDOWS else ""


def program_name(path: str) -> str:
    """`cl` for `C:\\VC\\bin\\CL.exe`, on any platform."""
    return path.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def without_version(name: str) -> str:
    """`g++` for `g++-12`."""
    return name.rstrip("0123456789.").removesuffix("-")


def is_program(path: str) -> bool:
    return "\0" not in path and os.access(path, os.X_OK) and os.path.isfile(path)


def path_folders(path_variable: str | None = None) -> list[str]:
    """Leaves out the working folder, which holds somebody else's project."""
    text = os.environ.get("PATH", os.defpath) if path_variable is None else path_variable
    folders = (folder.strip('"') if WINDOWS else folder for folder in text.split(os.pathsep))
    return [folder for folder in folders if folder not in ("", ".")]


def which(name: str, path_variable: str | None = None) -> str | None:
    """An absolute path. shutil.which looks in the working folder on Windows, and is slow to import."""
    endings = [""]
    if WINDOWS and not name.lower().endswith((".exe", ".bat", ".cmd", ".com")):
        endings = [".exe", ".bat", ".cmd"]
    for folder in [""] if os.path.dirname(name) else path_folders(path_variable):
        for ending in endings:
            if is_program(candidate := os.path.join(folder, name + ending)):
                return candidate if os.path.isabs(candidate) else os.path.abspath(candidate)
    return None


def script_words(path: str) -> list[str]:
    """The words at the start of a wrapper script; none for any other program."""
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
    """A sort key for names that hold a version."""
    return tuple(map(int, "".join(c if c in "0123456789" else " " for c in text).split()))
