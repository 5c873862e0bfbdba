"""Walks a project for the files that its build has made."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from nvccfix._base import limits
from nvccfix._binaries.kinds import has_binary_name, kind_of

# A folder with one of these in it is an environment or a toolkit, and so no part of the project.
_SIGNS_OF_STRANGERS = frozenset(("pyvenv.cfg", "conda-meta", "nvvm"))
_PASSED_OVER = (".git", ".hg", ".svn", ".nvccfix", "node_modules", "site-packages", "__pycache__", "CompilerId")
_NAMES_CUDA = {
    **dict.fromkeys(("Makefile", "makefile", "GNUmakefile"), rb"nvcc|NVCC|\.cu\b"),
    "CMakeLists.txt": rb"CUDA|\.cu\b",
    "meson.build": rb"'cuda'|\.cu\b",
    "setup.py": rb"\.cu\b",
}
_LINKED = ("program", "library", "wheel")
_OTHER_PROGRAMS = (".whl", ".out", ".bin", ".x", ".elf", ".run")
# What build tools compile to learn about the compiler.
_PROBES = re.compile(r"CMakeFiles[\\/](\d+\.\d|CMakeScratch|CMakeTmp)|meson-private|conftest")


def files_below(folders: Iterable[str]) -> Iterator[os.DirEntry[str]]:
    """Yields regular files, nearest first, up to a limit. It follows no link."""
    tops = sorted({os.path.realpath(folder) for folder in folders})
    queue = deque(top for top in tops if not any(top.startswith(os.path.join(other, "")) for other in tops))
    budget = limits.WALKED_FILES
    while queue and budget > 0:
        folder = queue.popleft()
        try:
            with os.scandir(folder) as listing:
                entries = [entry for _, entry in zip(range(budget), listing, strict=False)]
        except OSError:
            continue
        budget -= len(entries)
        if folder in tops or _SIGNS_OF_STRANGERS.isdisjoint(entry.name for entry in entries):
            for entry in entries:
                if entry.is_file(follow_symlinks=False):
                    yield entry
                elif entry.is_dir(follow_symlinks=False) and not entry.name.startswith(_PASSED_OVER):
                    queue.append(entry.path)


def built_files(folders: Iterable[str], outputs: Iterable[str], since: int, earlier: Sequence[str] = ()) -> list[str]:
    """Picks a build's results: what it linked since a time, or else what it compiled, or else what was linked before.

    `outputs` are those that compiler calls have named, which may lie anywhere. `earlier` are those that earlier runs
    have made: where there are some, any other old file may have come with the project.
    """
    entries = (entry.path for entry in files_below(folders) if _may_be_built(entry.name))
    times = {path: time for path in {*entries, *outputs} if not _PROBES.search(path) and (time := _modified(path))}
    newest_first = sorted(times, key=times.__getitem__, reverse=True)
    new = [path for path in newest_first if times[path] >= since]
    for paths, kinds in (
        (new, _LINKED),
        (new, ("archive", "object")),
        (earlier, _LINKED),
        (earlier, ("archive", "object")),
        (newest_first, _LINKED),
        (newest_first, ("archive",)),
    ):
        fitting = (path for path in paths if (kinds != _LINKED or not path.endswith(".o")) and kind_of(path) in kinds)
        if found := list(islice(fitting, limits.CHECKED_RESULTS)):
            return found
    return []


def files_for_gpus(folders: Iterable[str], earlier: Iterable[str]) -> list[str]:
    """Lists the files that may hold GPU code."""
    named = (entry.path for entry in files_below(folders) if _may_be_built(entry.name))
    return [path for path in dict.fromkeys([*earlier, *named]) if not _PROBES.search(path) and kind_of(path)]


def _may_be_built(name: str) -> bool:
    return has_binary_name(name) or name.endswith(_OTHER_PROGRAMS)


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def asks_for_cuda(folder: str) -> bool:
    """Tells whether a project's main build file speaks of CUDA, and it has CUDA sources."""
    paths = (Path(folder, name) for name in _NAMES_CUDA if folder)
    is_named = any(re.search(_NAMES_CUDA[path.name], path.read_bytes()) for path in paths if path.is_file())
    return is_named and any(entry.name.endswith(".cu") for entry in files_below([folder]))
