"""Meson's build folders."""

import json
import os
import re
import sys
from ast import literal_eval
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nvccfix._base.files import digest, write_atomically
from nvccfix._checks.gave_up import start_of, unfound_in
from nvccfix._launch.generated import lasting_place
from nvccfix._tools._kept import COMPILE_FLAGS, LINK_FLAGS

_NO_EXEC = 8  # os.ST_NOEXEC, which only Linux has
_OUR_NATIVE_FILE = re.compile(r"nvccfix.*[0-9a-f]{8}\.ini$")
_RESPONSE_FILES = {
    "c_args": COMPILE_FLAGS,
    "cpp_args": COMPILE_FLAGS,
    "c_link_args": LINK_FLAGS,
    "cpp_link_args": LINK_FLAGS,
}


def source_folder(build: str) -> str:
    """Finds the sources of a folder that Meson has set up. Empty for any other folder."""
    try:
        return str(_introspect(build, "meson-info")["directories"]["source"])
    except (KeyError, TypeError):
        return ""


def kept_for(build: str) -> str:
    """Names the folder of our files. It lies outside the build folder, which `meson setup --wipe` empties."""
    outside = (os.path.join(place, digest(("meson", os.path.realpath(build)), "")) for place in lasting_place())
    usable = (
        kept for kept in outside if sys.platform == "win32" or not os.statvfs(os.path.dirname(kept)).f_flag & _NO_EXEC
    )
    return next(usable, os.path.join(build, ".nvccfix-build"))


def write_native_file(build: str, text: str) -> str:
    """Writes our native file where Meson keeps its own copies, which `--wipe` spares, and gives its path."""
    os.makedirs(private := os.path.join(build, "meson-private"), exist_ok=True)
    write_atomically(path := os.path.join(private, f"nvccfix-{digest(text)}.ini"), os.fsencode(text))
    return path


def stored_native_files(build: str) -> list[str]:
    """Lists the user's native files, as the folder was set up with them."""
    path = Path(build, "meson-private", "cmd_line.txt")
    listed = re.search(r"(?m)^native_file = (.*)", path.read_text("utf-8")) if path.is_file() else None
    return [file for file in (literal_eval(listed[1]) if listed else ()) if not _OUR_NATIVE_FILE.search(file)]


def naming_flags(meson: Sequence[str], build: str) -> list[str]:
    """Gives the command that adds our response files to the user's own options. Empty if they are there already."""
    options = []
    for option in _introspect(build, "intro-buildoptions") or []:
        path = os.path.join(kept_for(build), _RESPONSE_FILES.get(option["name"], os.devnull))
        if os.path.isfile(path) and f"@{path}" not in option["value"]:
            options.append(f"-D{option['name']}={[*option['value'], f'@{path}']!r}")
    return [*meson, "configure", *options, build] if options else []


def unfound_by_meson(build: str) -> list[str]:
    """Lists the parts of CUDA that a folder was last set up without."""
    return unfound_in(start_of(Path(build, "meson-logs", "meson-log.txt")))


def has_cuda_compiler(build: str) -> bool:
    return "cuda" in (_introspect(build, "intro-compilers") or {}).get("host", ())


def _introspect(build: str, name: str) -> Any:
    try:
        return json.loads(Path(build, "meson-info", f"{name}.json").read_bytes())
    except (OSError, ValueError):
        return None
