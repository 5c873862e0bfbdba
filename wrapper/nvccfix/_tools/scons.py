"""SCons. It clears the environment of its commands, into which the preloaded library puts the cures back."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from nvccfix._checks.files import built_files
from nvccfix._checks.observation import Observation
from nvccfix._cures.cure import Traits
from nvccfix._tools._words import option_value, without_jobs
from nvccfix._tools.tool import BuildCommand, BuildTool, CommandLine, Site

_MAIN_FILES = [f"{name}{ending}" for ending in ("", ".py") for name in ("SConstruct", "Sconstruct", "sconstruct")]
_BUILDS_NOTHING = re.compile(r"-[cnqhHv]|--(clean|remove|dry-run|no-exec|just-print|question|help.*|version)")
# SCons goes by checksums, so it must be told what the date means that `run` gives a stale file.
_STALE_OBJECTS = """\
import os
for folder, _, names in os.walk(Dir("#").abspath):
    for path in (os.path.join(folder, name) for name in names if name.endswith((".o", ".os", ".obj"))):
        if os.path.isfile(path) and os.path.getmtime(path) < 4e8 and File(path).has_builder():
            NoCache(AlwaysBuild(File(path)))
"""


class SCons(BuildTool):
    name = "scons"
    programs = ("scons", "SCons")
    may_repeat = True

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        is_it = line.name.lower() in ("scons", "scons.py") and "--interactive" not in line.arguments
        return cls(line, option_value(line.arguments, "-C", "--directory") or os.curdir) if is_it else None

    @property
    def traits(self) -> Traits:
        return Traits(configures=True)

    def jobs(self, environment: Mapping[str, str]) -> int:
        return without_jobs([*environment.get("SCONSFLAGS", "").split(), *self.line.arguments])[1] or 1

    def object_folders(self) -> list[str]:
        return [self.build_folder]

    @property
    def notices_new_flags(self) -> bool:
        return True

    @property
    def builds_everything(self) -> bool:
        words = without_jobs(self.line.arguments)[0]
        goals = {word for word in words if word[:1] != "-" and "=" not in word} - {option_value(words, "-C")}
        return goals <= {".", "all"} and not any(map(_BUILDS_NOTHING.fullmatch, words))

    def commands(self, site: Site) -> list[BuildCommand]:
        start, words = self.line.words[: self.line.start], self.line.arguments
        if jobs := min(site.conditions.jobs, self.jobs(site.environment)):
            words = [f"-j{jobs}", *without_jobs(words)[0]]
        if site.conditions.uses and Path(self.folder, ".sconf_temp").is_dir():
            words = ["--config=force", *words]  # it would repeat the answers from before a library was supplied
        return [
            BuildCommand(
                [*start, *words, *(self._naming_stale(site) if site.build.recipe or site.build.settings.arch else ())]
            )
        ]

    def _naming_stale(self, site: Site) -> list[str]:
        """Gives the options that have SCons read our file after the project's."""
        is_named = option_value(self.line.arguments, "-f", "--file", "--sconstruct", "--makefile")
        main = next((name for name in _MAIN_FILES if Path(self.folder, name).is_file()), "")
        (script := Path(site.scratch, "stale.scons")).write_text(_STALE_OBJECTS, "ascii")
        return [*([] if is_named else ["-f", main]), "-f", str(script)] if is_named or main else []

    def results(self, observation: Observation) -> list[str]:
        files = built_files(self.object_folders(), observation.outputs, observation.started)
        return [path for path in files if self.builds_everything or os.stat(path).st_mtime_ns >= observation.started]
