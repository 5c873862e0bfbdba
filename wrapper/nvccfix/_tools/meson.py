"""Meson, when it sets a folder up and when it builds."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from nvccfix._base.programs import CACHES, which
from nvccfix._checks.observation import Observation
from nvccfix._cures.cure import Traits
from nvccfix._tools._builder import Builder
from nvccfix._tools._kept import configured_under
from nvccfix._tools._meson_folder import (
    kept_for,
    naming_flags,
    source_folder,
    stored_native_files,
    unfound_by_meson,
    write_native_file,
)
from nvccfix._tools._words import option_value
from nvccfix._tools.tool import BuildCommand, BuildTool, CommandLine, Site

_SWITCHES = ("--wipe", "--reconfigure", "--clearcache", "--fatal-meson-warnings", "--vsenv", "--werror", "--strip")


class MesonSetup(BuildTool):
    name = "meson"
    programs = ("meson",)
    may_repeat = True

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        if line.name != "meson" or line.arguments[:1] != ["setup"]:
            return None
        folders = [*map(os.path.abspath, _positionals(line.arguments[1:])), os.getcwd()]
        sources = next((each for each in folders if os.path.exists(f"{each}/meson.build")), folders[-1])
        return cls(line, sources, next((each for each in folders if each != sources), sources))

    @property
    def traits(self) -> Traits:
        return Traits(configures=True, keeps_paths=True)

    @property
    def configures(self) -> bool:
        return True

    def commands(self, site: Site) -> list[BuildCommand]:
        words, start, kept = self.line.words, self.line.start + 1, kept_for(self.build_folder)
        has_changed = configured_under(kept)[0] != site.keepsake.shape or site.conditions.looks_again
        is_outdated = source_folder(self.build_folder) and has_changed
        added = ["--reconfigure", "--clearcache"] if is_outdated and "--wipe" not in words else []
        try:
            launcher = site.keepsake.leave_in(kept, self.build_folder)
            path = site.environment.get("PATH", os.defpath)
            if (nvcc := which("nvcc", path)) and os.access(launcher, os.X_OK):
                cache = next(filter(None, (which(each, path) for each in reversed(CACHES))), None)  # as Meson would
                text = ", ".join(f"'''{Path(each).as_posix()}'''" for each in (launcher, cache, nvcc) if each)
                # Ours takes the place of those that the folder has stored, unless they are named again.
                stored = [] if option_value(words, "--native-file") else stored_native_files(self.build_folder)
                ours = write_native_file(self.build_folder, f"[binaries]\ncuda = [{text}]\n")
                added += [word for file in (ours, *stored) for word in ("--native-file", file)]
        except OSError:
            pass  # the folder then has the repairs only under `run`
        return [BuildCommand([*words[:start], *added, *words[start:]])]

    def finish(self, site: Site) -> None:
        """Adds our response files to the folder's options, once Meson has gathered the user's own flags."""
        if words := naming_flags(self.line.words[: self.line.start], self.build_folder):
            subprocess.run(words, env=site.environment, capture_output=True, check=False)

    def unfound(self, observation: Observation) -> Iterable[str]:
        return unfound_by_meson(self.build_folder)  # a folder that is set up already prints nothing


class MesonBuild(Builder):
    name = "meson-compile"

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        is_it = line.name == "meson" and line.arguments[:1] in (["compile"], ["install"])
        return cls(line, option_value(line.arguments[1:], "-C")) if is_it else None

    @property
    def own_arguments(self) -> list[str]:
        return self.line.arguments[1:]

    def own_command(self, site: Site) -> BuildCommand:
        return BuildCommand(self.line.words) if self.line.arguments[0] == "install" else super().own_command(site)


def _positionals(words: Sequence[str]) -> Iterator[str]:
    for previous, word in zip(["", *words], words, strict=False):
        takes_value = previous[:1] == "-" and "=" not in previous and previous not in _SWITCHES
        if word[:1] != "-" and not takes_value:
            yield word
