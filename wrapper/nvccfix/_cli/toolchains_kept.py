"""What nvccfix keeps, and whether a build may still need each thing."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nvccfix._base.components import COMPONENTS
from nvccfix._base.files import data_folder
from nvccfix._base.releases import dotted
from nvccfix._base.settings import BUILD_VARIABLE, VARIABLES, read_stored
from nvccfix._cli.toolchains_folders import build_folders, may_have_unknown_folder, settings_text
from nvccfix._toolchain.fetch.host_compiler import major_of
from nvccfix._toolchain.fetch.location import store_root
from nvccfix._toolchain.fetch.pins import HOST_COMPILER, RUNTIME, SOURCES, STATIC, TOOLKIT
from nvccfix._toolchain.fetch.sizes import size_of
from nvccfix._toolchain.fetch.store import Fetched, stored

UNUSED, PERHAPS, NEEDED = "unused", "perhaps needed", "needed"

_DIGEST = re.compile(r"[0-9a-f]{20}")
_VIEWS = f"views/*-{'[0-9a-f]' * 8}/view.json"
_PROJECT_FORMATS, _VIEW_FORMATS = (1, 2), (1,)


@dataclass
class KeptItem:
    """One thing that nvccfix keeps on the disk.

    The fields are keys of `--json`. `kind` is `fetched`, `view`, `stand-in`, `cures` or `index`.
    """

    kind: str
    path: str
    title: str
    need: str
    used_by: list[str]
    bytes: int

    @property
    def name(self) -> str:
        return os.path.basename(self.path)


def kept_things() -> list[KeptItem]:
    """Lists all that nvccfix keeps, and who uses each thing.

    What a CMake or Meson folder points at is NEEDED, since the folder would break without it.
    """
    projects = {path: _record(path, _PROJECT_FORMATS) for path in _found(data_folder, "projects/*.json")}
    private = _found(data_folder, _VIEWS)
    views = {str(path.parent): _record(path, _VIEW_FORMATS) for path in (*_found(store_root, _VIEWS), *private)}
    folders = (path.parent for path in _found(data_folder, "*/nvccfix.settings"))
    stand_ins = {str(folder): read_stored(str(folder)) for folder in folders if _DIGEST.fullmatch(folder.name)}
    indexes = [str(path) for path in _found(store_root, "fetched/conda-index") if os.access(path.parent, os.W_OK)]
    things = [
        *(_thing("fetched", entry.folder, _title(entry), PERHAPS) for entry in stored()),
        *(_view(path, record, Path(path, "view.json") in private) for path, record in views.items()),
        *(_cures(path, record) for path, record in projects.items()),
        *(_thing("index", path, "conda-forge's list of packages", UNUSED) for path in indexes),
        *(_stand_in(path, settings) for path, settings in stand_ins.items()),
    ]
    contents = {path: _as_text(content) for path, content in (views | stand_ins).items()}
    for user, text, is_configured in _users(list(projects.values()), stand_ins):
        for thing in _reached(text, things, contents):
            thing.used_by = sorted({*thing.used_by, user})
            thing.need = NEEDED if is_configured else thing.need
    return things


def _found(folder: Callable[[], str], pattern: str) -> list[Path]:
    try:
        return sorted(Path(folder()).glob(pattern))
    except OSError:
        return []


def _users(
    projects: list[dict[str, Any]], stand_ins: Mapping[str, Mapping[str, str]]
) -> Iterator[tuple[str, str, bool]]:
    """Yields each project and known build folder, a text with the paths that it holds, and whether it is configured."""
    for record in projects:
        if record and not _is_gone(record.get("project")):
            folders = build_folders(record)
            text = "\n".join([_as_text(record), *map(settings_text, folders)])
            yield str(record.get("project")), text, bool(folders) or may_have_unknown_folder(record)
    for path, settings in stand_ins.items():
        if (build := settings.get(BUILD_VARIABLE)) and not _is_gone(build):
            yield build, f"{path}\n{settings_text(build)}", True


def _reached(text: str, things: list[KeptItem], contents: Mapping[str, str]) -> list[KeptItem]:
    """Finds the things that the text names, and those that they name in turn."""
    reached: list[KeptItem] = []
    texts = [text]
    for each in texts:  # it grows on the way
        for thing in things:
            if thing not in reached and _mentions(each, thing.path):
                reached.append(thing)
                texts.append(contents.get(thing.path, ""))
    return reached


def _mentions(text: str, path: str) -> bool:
    """Tells whether a text names a path, going by the path's last two names, which every tool spells alike."""
    parent, name = os.path.basename(os.path.dirname(path)), os.path.basename(path)
    return re.search(rf"{re.escape(parent)}[/\\]+{re.escape(name)}(?![\w.-])", text) is not None


def _thing(kind: str, path: str, title: str, need: str) -> KeptItem:
    return KeptItem(kind, path, title, need, [], size_of(path))


def _view(path: str, record: Mapping[str, Any], is_private: bool) -> KeptItem:
    """Describes a view, which is unused once all that it rests on has gone.

    One in a shared store is never unused: it may rest on folders that only another user or machine sees.
    """
    rests_on = record.get("rests_on")
    is_dead = isinstance(rests_on, list) and all(map(_is_gone, rests_on)) and is_private
    title = f"assembled around {record.get('nvcc') or record.get('library') or 'a toolkit'}"
    return _thing("view", path, title, UNUSED if is_dead else PERHAPS)


def _cures(path: Path, record: Mapping[str, Any]) -> KeptItem:
    need = UNUSED if _is_gone(record.get("project")) else NEEDED
    return KeptItem("cures", str(path), f"of {record.get('project', 'a project')}", need, [], path.stat().st_size)


def _stand_in(path: str, settings: Mapping[str, str]) -> KeptItem:
    """Describes a stand-in, which is unused once its build folder has gone.

    One that names no build folder is `run`'s, and any number of folders may point at its hook and programs.
    """
    nvcc = settings.get(VARIABLES["--nvcc"])
    need = UNUSED if _is_gone(settings.get(BUILD_VARIABLE)) else NEEDED
    return _thing("stand-in", path, f"for {nvcc}" if nvcc else "with no toolkit of its own", need)


def _title(entry: Fetched) -> str:
    return _description(entry) + (f"; it has lost {lost}" if (lost := entry.lost_file()) else "")


def _description(entry: Fetched) -> str:
    origin = SOURCES.get(entry.source, entry.source)
    if entry.name == HOST_COMPILER:
        return f"g++ {major_of(entry.pin)}, from {origin}"
    if entry.name.endswith(RUNTIME):
        return f"{' '.join(entry.packages)}, only for loading, from {origin}"
    component = COMPONENTS.get(entry.name.removesuffix(STATIC))
    what = "nvcc" if entry.name == TOOLKIT else component.title if component else entry.name
    return f"{'static ' if entry.name.endswith(STATIC) else ''}{what} for CUDA {dotted(entry.cuda)}, from {origin}"


def _record(path: Path, formats: tuple[int, ...]) -> dict[str, Any]:
    """Reads a JSON record. Empty for one that is damaged or of a later format, which is then never taken for unused."""
    try:
        record = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    return record if record.get("format") in formats else {}


def _as_text(record: object) -> str:
    return json.dumps(record, ensure_ascii=False)


def _is_gone(path: object) -> bool:
    return isinstance(path, str) and os.path.isabs(path) and not os.path.exists(path)
