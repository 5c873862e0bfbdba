"""Finds the CMake and Meson folders of a project, and reads what they point at."""

import os
from collections.abc import Iterator, Mapping
from glob import escape, glob
from pathlib import Path
from typing import Any

_MARKS = ("CMakeCache.txt", "meson-private/coredata.dat")
_SETTINGS = (*_MARKS, "build.ninja")
_DEPTHS = ("", "*", "*/*", "*/*/*")
# The keys of `built` in a record of format 1 end with the folder.
_RELEASED_KEYS = ("setting of ", "configuration of ", "objects in ")


def build_folders(record: Mapping[str, Any]) -> list[str]:
    """Lists those that a project's record names and those that lie in the project, if they are still configured."""
    folders = [*_named_folders(record)]
    if os.path.isabs(project := str(record.get("project"))):
        for depth in _DEPTHS:
            for mark in _MARKS:
                folders += [path[: -len(mark) - 1] for path in glob(os.path.join(escape(project), depth, mark))]
    return sorted({folder for folder in folders if any(Path(folder, mark).is_file() for mark in _MARKS)})


def _named_folders(record: Mapping[str, Any]) -> Iterator[str]:
    if isinstance(folders := record.get("folders"), list):
        yield from map(str, folders)
    if isinstance(built := record.get("built"), dict):
        yield from (key.removeprefix(start) for key in built for start in _RELEASED_KEYS if key.startswith(start))


def may_have_unknown_folder(record: Mapping[str, Any]) -> bool:
    """Tells whether CMake or Meson may have built the project in a folder that its record does not name."""
    sources = (os.path.join(str(record.get("project")), name) for name in ("CMakeLists.txt", "meson.build"))
    return not {"folders", "built"} & record.keys() and any(map(os.path.isfile, sources))


def settings_text(folder: str) -> str:
    """Joins the files in which a build folder keeps the paths of its compilers and libraries."""
    texts = []
    for name in _SETTINGS:
        try:
            texts.append(Path(folder, name).read_text("utf-8", "replace"))
        except OSError:
            continue
    return "\n".join(texts)
