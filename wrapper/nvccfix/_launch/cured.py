"""Carries the cures to each compile in a file, which reaches it also after a cleared environment, and after the run.

The file has the format of `nvccfix.settings`. A name that ends in `<` or `>` holds folders for the start or the end of
a search path. Build folders keep such files, so the format must last.
"""

from __future__ import annotations

import os

from nvccfix._base.names import FAULTS
from nvccfix._base.settings import CURES_VARIABLE, VARIABLES, Settings, read_stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

FIRST, LAST = "<", ">"
# The marks that each object gets, with blanks, and the project's own folders, as a search path.
MARKS_VARIABLE = "NVCCFIX_RUN_MARKS"
FOLDERS_VARIABLE = "NVCCFIX_RUN_FOLDERS"


def take_cures(path: str, settings: Settings) -> Settings:
    """Sets the file's variables in this process, and adds its settings to the user's."""
    cures = read_stored(*os.path.split(path))
    os.environ[CURES_VARIABLE] = path
    for name, value in cures.items():
        if name.endswith((FIRST, LAST)):
            os.environ[name[:-1]] = extended(os.environ.get(name[:-1], ""), value.split(os.pathsep), name[-1])
        elif name not in VARIABLES.values():
            os.environ[name] = value
    return with_cures(settings, cures) if cures else settings


def with_cures(settings: Settings, cures: dict[str, str]) -> Settings:
    """Adds the settings among `cures`. The user's win, but for the toolkit, which a cure has made from the user's."""
    enable, nvcc = VARIABLES["--enable"], VARIABLES["--nvcc"]
    enabled = settings.enabled.union(name for name in cures.get(enable, "").split(",") if name in FAULTS)
    return Settings(
        {**cures, **settings.variables, enable: ",".join(sorted(enabled)), nvcc: cures.get(nvcc) or settings.nvcc}
    )


def extended(search_path: str, folders: Iterable[str], end: str) -> str:
    """Adds at one `end` the folders that a search path lacks."""
    present = search_path.split(os.pathsep) if search_path else []
    new = [folder for folder in folders if folder not in present]
    return os.pathsep.join([*new, *present] if end == FIRST else [*present, *new])
