"""`run --forget`: clears a project's cures from its record and from its build folders."""

import os
from collections.abc import Iterable
from contextlib import suppress

from nvccfix._build.ageing import age_cured
from nvccfix._build.memory import Memory
from nvccfix._tools._builder import kept_folder
from nvccfix._tools._kept import KeptFiles, is_kept
from nvccfix._tools.tool import BuildTool


def forget(tool: BuildTool) -> int:
    """Clears a project's cures and counts them, and makes out of date what was compiled under them."""
    memory = Memory(tool.project)
    folders = [folder for folder in (*memory.record.folders, *tool.object_folders()) if os.path.isdir(folder)]
    # With no cures, a mark below its folder is another project's.
    if any(memory.record.cures.values()) or any(map(is_kept, map(kept_folder, folders))):
        clear_folders(folders)
        age_cured(folders, also_unmarked=bool(memory.record.once_enabled and any(memory.record.cures.values())))
    return memory.forget()


def clear_folders(folders: Iterable[str]) -> None:
    for kept in filter(is_kept, map(kept_folder, folders)):
        with suppress(OSError):
            KeptFiles().update(kept)
