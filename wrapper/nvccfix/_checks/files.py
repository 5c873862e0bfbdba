"""Walks a project for the files that its build has made."""

import os
from collections import deque
from collections.abc import Iterable, Iterator

from nvccfix._base import limits

# A folder with one of these in it is an environment or a toolkit, and so no part of the project.
_SIGNS_OF_STRANGERS = frozenset(("pyvenv.cfg", "conda-meta", "nvvm"))
_PASSED_OVER = (".git", ".hg", ".svn", ".nvccfix", "node_modules", "site-packages", "__pycache__", "CompilerId")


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
