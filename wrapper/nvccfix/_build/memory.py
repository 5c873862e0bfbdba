"""The needs that a project has shown, kept so that its next build starts with them.

Format 2 is a JSON object in `projects/` of the data folder. A *setting* is a toolkit and a Python.

- `project`: the source folder, or the packages that pip was asked for;
- `cures`: for each setting, its needs (`_recipe/plain.py`);
- `nvcc`: for each setting, the one that the build calls by itself;
- `folders`: each build folder, with the setting that it was configured in;
- `uses`: what the last build rested on, for `toolchains prune`;
- `results`: the files with CUDA code that its builds have made, so that a run with nothing to do looks at those;
- `runs`: for each setting, its last run (`_recipe/last_run.py`);
- `taken`: for each setting, the needs of the recipe file that it last started from;
- `written`: a digest of each recipe file that `save` has written, by its path;
- `once_enabled`: the cures of a format 1 record, which a folder of that time has stored as if they were the user's.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nvccfix._base import limits
from nvccfix._base.files import data_folder, digest, write_atomically
from nvccfix._base.messages import say
from nvccfix._recipe.last_run import LastRun
from nvccfix._recipe.plain import as_plain, checked, from_plain, record_as_plain
from nvccfix._recipe.recipe import Recipe

_FORMAT = 2


@dataclass
class Record:
    cures: dict[str, Recipe] = field(default_factory=dict)
    nvcc: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    uses: list[str] = field(default_factory=list)
    once_enabled: list[str] = field(default_factory=list)
    runs: dict[str, LastRun] = field(default_factory=dict)
    taken: dict[str, Recipe] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    results: list[str] = field(default_factory=list)


class Memory:
    """Reads and stores one project's record of needs.

    `setting` tells the toolkit and Python apart from others that it is built with.
    """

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
            {setting: checked(run, LastRun) for setting, run in stored.get("runs", {}).items()},
            {setting: from_plain(needs) for setting, needs in stored.get("taken", {}).items()},
            _texts(stored.get("written", {})),
            list(checked(stored.get("results", []), tuple[str, ...])),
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

    def take(self, recipe: Recipe) -> None:
        """Starts from a recipe file. Where that has changed since the last time, what was remembered gives way."""
        before = self.record.taken.get(self.setting, Recipe())
        if changed := [need for need in (*before, *recipe) if before.on(need.topic) != recipe.on(need.topic)]:
            self.record.taken[self.setting] = recipe
            self.record.cures[self.setting] = self.recall().without(changed)
            self._save()

    def note_run(self, run: LastRun) -> None:
        self.record.runs[self.setting] = run
        self._save()

    def note_results(self, paths: Iterable[str]) -> None:
        results = [*filter(os.path.isfile, dict.fromkeys([*paths, *self.record.results]))][: limits.CHECKED_RESULTS]
        if {*results} != {*self.record.results}:
            self.record.results = results
            self._save()

    def note_written(self, path: str, text: str, taken: Recipe | None) -> None:
        """Remembers what `save` has written. `taken` are its needs, if it is the file that runs start from."""
        self.record.written[path] = digest(text)
        self.record.taken |= {} if taken is None else {self.setting: taken}
        self._save()

    def has_written(self, path: str, text: str) -> bool:
        return self.record.written.get(path) == digest(text)

    def forget(self) -> int:
        """Clears the needs of every setting, and counts them."""
        count = sum(len({need.cure for need in recipe}) for recipe in self.record.cures.values())
        self.record.cures, self.record.nvcc, self.record.uses = {}, {}, []
        self.record.runs, self.record.taken = {}, {}
        if self.exists:
            self._save()
        return count

    def _save(self) -> bool:
        if not self._path:
            return False
        stored = {"format": _FORMAT, "project": self.project, **vars(self.record)}
        for name in ("cures", "taken"):
            stored[name] = {setting: as_plain(recipe) for setting, recipe in getattr(self.record, name).items()}
        stored["runs"] = {setting: record_as_plain(run) for setting, run in self.record.runs.items()}
        try:
            self._path.parent.mkdir(exist_ok=True)
            write_atomically(str(self._path), json.dumps(stored, indent=1).encode(), 0o600)
        except OSError:
            return False
        self.exists = True
        return True


def projects_started_in(folder: str) -> list[str]:
    """Lists the projects whose last run was typed in that folder, the latest first."""
    times: dict[str, int] = {}
    with suppress(OSError):
        for path in Path(data_folder(), "projects").glob("*.json"):
            with suppress(OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
                stored = json.loads(path.read_bytes())
                runs = (run for run in stored["runs"].values() if run["started_in"] == folder)
                times[checked(stored["project"], str)] = max(int(run["time"]) for run in runs)
    return sorted(times, key=times.__getitem__, reverse=True)


def _texts(stored: dict[str, Any]) -> dict[str, str]:
    return {name: checked(value, str) for name, value in stored.items()}
