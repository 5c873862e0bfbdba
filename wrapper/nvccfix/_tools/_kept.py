"""What a run leaves with a CMake or Meson folder, so that a plain build there gets the same repairs and cures.

Build folders depend on these files, so their names and formats must last:

| File | Holds |
|---|---|
| `nvccfix`, `nvccfix.settings` | The launcher, and the user's own settings |
| `nvccfix.cures` | The cures for each compile and link (`_launch/cured.py`) |
| `compile-flags`, `link-flags` | The same for the host compiler, as response files |
| `needs.json` | The needs behind them, for a user who has no record of the project |
| `nvccfix.configured` | The conditions that the folder was last configured under |
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from nvccfix._base.files import write_atomically
from nvccfix._base.programs import EXE
from nvccfix._base.settings import BUILD_VARIABLE, CURES_VARIABLE, read_stored, write_stored
from nvccfix._launch.generated import launcher_program
from nvccfix._recipe.plain import from_plain
from nvccfix._recipe.recipe import Recipe

CURES, COMPILE_FLAGS, LINK_FLAGS = "nvccfix.cures", "compile-flags", "link-flags"
# Beside a run's journal: the keepsake for the folders that CMake configures, and a list of those.
OFFERED, ADOPTED = ".keepsake.json", ".adopted"

_NEEDS, _CONFIGURED = "needs.json", "nvccfix.configured"
_QUICK_MILLISECONDS = 120_000


class Configured(NamedTuple):
    """What a folder was last configured under."""

    shape: str
    replaced_nvcc: str
    cache_entries: str
    variables: str


@dataclass
class KeptFiles:
    """What a run leaves with a build folder. `shape` is a digest of what only a configure step can bring in.

    `cache_entries` names, with blanks, what the cures have put into CMake's cache. `variables` has a digest of
    each name in the environment.
    """

    settings: dict[str, str] = field(default_factory=dict)
    cures: dict[str, str] = field(default_factory=dict)
    compile_flags: str = ""
    link_flags: str = ""
    needs: list[dict[str, Any]] = field(default_factory=list)
    shape: str = ""
    replaced_nvcc: str = ""
    cache_entries: str = ""
    variables: str = ""

    def leave_in(self, kept: str, build: str) -> str:
        """Writes all of it, as a configure step does, and gives the launcher's path."""
        os.makedirs(kept, exist_ok=True)
        write_atomically(os.path.join(kept, ".gitignore"), b"*\n")
        write_stored(
            kept, {**self.settings, BUILD_VARIABLE: build, CURES_VARIABLE: os.path.join(kept, CURES)}, mode=0o666
        )
        write_atomically(launcher := os.path.join(kept, "nvccfix" + EXE), launcher_program(kept), 0o777)
        configured = {name.upper(): getattr(self, name) for name in Configured._fields}
        write_stored(kept, configured, _CONFIGURED, 0o666)
        self.update(kept, adds_flags=True)
        return launcher

    def update(self, kept: str, adds_flags: bool = False) -> None:
        """Writes the cures. A response file that the folder's commands do not name yet is made only on request."""
        write_stored(kept, self.cures, CURES, 0o666)
        write_atomically(os.path.join(kept, _NEEDS), json.dumps(self.needs).encode())
        for name, text in ((COMPILE_FLAGS, self.compile_flags), (LINK_FLAGS, self.link_flags)):
            if (text and adds_flags) or os.path.exists(os.path.join(kept, name)):
                write_atomically(os.path.join(kept, name), os.fsencode(text))

    def lacks_flags(self, kept: str) -> bool:
        files = ((COMPILE_FLAGS, self.compile_flags), (LINK_FLAGS, self.link_flags))
        return any(text and not os.path.exists(os.path.join(kept, name)) for name, text in files)


def is_kept(kept: str) -> bool:
    return os.path.exists(os.path.join(kept, CURES))


def configured_under(kept: str) -> Configured:
    stored = read_stored(kept, _CONFIGURED)
    return Configured(*(stored.get(name.upper(), "") for name in Configured._fields))


def kept_recipe(kept: str) -> Recipe:
    with suppress(OSError, ValueError):
        return from_plain(json.loads(Path(kept, _NEEDS).read_bytes()))
    return Recipe()


def is_quick_to_rebuild(build: str) -> bool:
    """Tells whether new commands cost little. Ninja then compiles again, and its log tells how long that took."""
    try:
        rows = [line.split("\t") for line in Path(build, ".ninja_log").read_text("latin-1").splitlines()[1:]]
        return sum({row[3]: int(row[1]) - int(row[0]) for row in rows}.values()) < _QUICK_MILLISECONDS
    except (OSError, ValueError, IndexError):
        return True
