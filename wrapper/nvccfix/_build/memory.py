"""The needs that a project has shown, kept so that its next build starts with them.

Format 2 is a JSON object in `projects/` of the data folder. A *setting* is a toolkit and a Python.

- `project`: the source folder, or the packages that pip was asked for;
- `cures`: for each setting, its needs (`_recipe/plain.py`);
- `nvcc`: for each setting, the one that the build calls by itself;
- `folders`: each build folder, with the setting that it was configured in;
- `uses`: what the last build rested on, for `toolchains prune`;
- `once_enabled`: the cures of a format 1 record, which a folder of that time has stored as if they were the user's.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nvccfix._base.files import data_folder, digest, write_atomically
from nvccfix._base.messages import say
from nvccfix._recipe.plain import as_plain, checked, from_plain
from nvccfix._recipe.recipe import Recipe

_FORMAT = 2


@dataclass
class Record:
    cures: dict[str, Recipe] = field(default_factory=dict)
    nvcc: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    uses: list[str] = field(default_factory=list)
    once_enabled: list[str] = field(default_factory=list)


class Memory:
    """One project's record. `setting` tells the toolkit and Python apart from others that it is built with."""

    def __init__(self, project: str, setting: str = "") -> None:
        self.project, self.setting = project, setting
        self.record, self.exists = Record(), False
        self._path: Path | None = None
        try:
            self._path = Path(data_folder(), "projects", f"{digest(project)}.json")
            self._read(json.loads(self._path.read_bytes()))
        except OSError:
            pass  # nothing is remembered
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            say(f"warning: {self._path} is damaged, so this project's cures are found anew")

    def _read(self, stored: dict[str, Any]) -> None:
        if stored["format"] > _FORMAT:
            say(f"warning: {self._path} is from a later nvccfix, so it is neither used nor changed")
            self._path = None
            return
        if stored["format"] == 1:
            from nvccfix._build.migration import migrated

            stored = migrated(stored)
        self.record = Record(
            {setting: from_plain(needs) for setting, needs in stored["cures"].items()},
            _texts(stored["nvcc"]),
            _texts(stored["folders"]),
            list(checked(stored["uses"], tuple[str, ...])),
            list(checked(stored["once_enabled"], tuple[str, ...])),
        )
        self.exists = True

    def follow(self, folder: str) -> None:
        """Takes the setting that a build folder was configured in."""
        self.setting = self.record.folders.get(folder, self.setting)

    def lead(self, folder: str, is_unusual: bool) -> None:
        """Has the build step `follow` this configure step. A project with nothing to tell gets no record."""
        if (is_unusual or self.exists) and self.record.folders.get(folder) != self.setting:
            self.record.folders[folder] = self.setting
            self._save()

    def recall(self) -> Recipe:
        return self.record.cures.get(self.setting, Recipe())

    def keep(self, recipe: Recipe, nvcc: str = "", folders: Iterable[str] = (), uses: Iterable[str] = ()) -> bool:
        """Stores the needs of this setting. False if they could not be stored."""
        if not recipe and not self.exists:
            return True
        record = self.record
        record.cures[self.setting] = recipe
        record.nvcc[self.setting] = nvcc if recipe else ""
        record.folders |= {folder: self.setting for folder in folders if folder not in record.folders}
        record.uses = sorted({*(path for path in record.uses if len(record.cures) > 1), *uses})
        return self._save()

    def forget(self) -> int:
        """Clears the needs of every setting, and counts them."""
        count = sum(len({need.cure for need in recipe}) for recipe in self.record.cures.values())
        self.record.cures, self.record.nvcc, self.record.uses = {}, {}, []
        if self.exists:
            self._save()
        return count

    def _save(self) -> bool:
        if not self._path:
            return False
        cures = {setting: as_plain(recipe) for setting, recipe in self.record.cures.items()}
        stored = {"format": _FORMAT, "project": self.project, **vars(self.record), "cures": cures}
        try:
            self._path.parent.mkdir(exist_ok=True)
            write_atomically(str(self._path), json.dumps(stored, indent=1).encode(), 0o600)
        except OSError:
            return False
        self.exists = True
        return True


def _texts(stored: dict[str, Any]) -> dict[str, str]:
    return {name: checked(value, str) for name, value in stored.items()}
