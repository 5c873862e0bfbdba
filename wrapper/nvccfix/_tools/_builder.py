"""What make, Ninja and their kin share: they build in a folder, which CMake or Meson may have generated."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise

from nvccfix._base.files import digest
from nvccfix._base.messages import say
from nvccfix._base.programs import which
from nvccfix._base.settings import VARIABLES, read_stored
from nvccfix._binaries.kinds import kind_of
from nvccfix._binaries.marks import compiled_in
from nvccfix._checks.cmake_searches import CMakeSearches
from nvccfix._checks.files import built_files
from nvccfix._checks.observation import Observation
from nvccfix._checks.stale import is_outdated
from nvccfix._command.quoting import quote_shell
from nvccfix._cures.cure import Build, Traits
from nvccfix._providers.conditions import TAKEN_BACK, Conditions
from nvccfix._recipe.recipe import Recipe
from nvccfix._tools import _cmake_folder as cmake
from nvccfix._tools import _meson_folder as meson
from nvccfix._tools._kept import configured_under, is_kept, is_quick_to_rebuild, kept_recipe
from nvccfix._tools._words import without_jobs
from nvccfix._tools.tool import BuildCommand, BuildTool, CommandLine, Site, with_words

_TAKE_VALUE = ("-C", "-f", "-I", "-l", "--directory", "--file", "--config", "--preset")
_MOST_NAMES = 6
_BUILDS_NOTHING = re.compile(r"-[a-z]*[nqpth]|--(dry-run|just-print|question|touch|help|version|clean|list-presets)")


def kept_folder(build: str) -> str:
    """Names the folder of the files that a run leaves with a build folder."""
    return meson.kept_for(build) if meson.source_folder(build) else cmake.kept_in(build)


def configure_command(words: list[str], site: Site, message: str = "") -> BuildCommand:
    """Makes the command for a cmake that configures. Our words go where the preloaded library would put them."""
    if site.launcher and (program := which(words[0], site.environment.get("PATH"))):
        return BuildCommand([*site.launcher, program, *words[1:]], message=message)
    return BuildCommand([words[0], *site.configuring.added_to(words[1:])], message=message)


class Builder(BuildTool):
    may_repeat = True

    def __init__(self, line: CommandLine, build_folder: str) -> None:
        build_folder = os.path.abspath(build_folder)
        cache = cmake.cache_entries(build_folder)
        self._cache = cache if cache and cmake.is_generated_here(build_folder, cache) else {}
        self._meson_sources = meson.source_folder(build_folder)
        super().__init__(
            line, self._meson_sources or self._cache.get("CMAKE_HOME_DIRECTORY", build_folder), build_folder
        )

    @property
    def is_generated(self) -> bool:
        return bool(self._cache or self._meson_sources)

    @property
    def was_configured(self) -> bool:
        return self.is_generated or os.path.exists(os.path.join(self.build_folder, "config.status"))

    @property
    def traits(self) -> Traits:
        return Traits(keeps_paths=self.is_generated or self.name != "make", isolates=True)

    def jobs(self, environment: Mapping[str, str]) -> int:
        asked = without_jobs([*environment.get("MAKEFLAGS", "").split(), *self.line.arguments])[1]
        return asked or super().jobs(environment)

    def own_nvcc(self) -> str:
        return cmake.original_nvcc(self.build_folder) if self._cache else ""

    def stored_settings(self) -> dict[str, str]:
        if self._meson_sources:
            stored = read_stored(meson.kept_for(self.build_folder))
            return {name: value for name, value in stored.items() if name != VARIABLES["--nvcc"]}
        return cmake.stored_settings(self._cache)

    def stored_recipe(self) -> Recipe:
        return kept_recipe(kept_folder(self.build_folder)) if self.is_generated else Recipe()

    def object_folders(self) -> list[str]:
        return [self.build_folder]

    def outdated_results(self, conditions: Conditions, has_stale_objects: bool) -> Iterable[str]:
        """Lists the programs that were made under other cures. One that comes straight from sources has no objects."""
        may_differ = conditions.marks or conditions.names_toolkit
        linked = built_files(self.object_folders(), (), sys.maxsize) if may_differ else []
        return [path for path in linked if any(is_outdated(each, conditions.marks) for each in compiled_in(path))]

    @property
    def builds_everything(self) -> bool:
        return not self._is_idle and all(goal in ("all", "install") for goal in self.goals)

    @property
    def goals(self) -> list[str]:
        pairs = pairwise(["", *without_jobs(self.own_arguments)[0]])
        return [word for before, word in pairs if word[:1] != "-" and "=" not in word and before not in _TAKE_VALUE]

    @property
    def _is_idle(self) -> bool:
        return any(map(_BUILDS_NOTHING.fullmatch, self.own_arguments))

    @property
    def own_arguments(self) -> list[str]:
        """Gives the words that may name goals."""
        return self.line.arguments

    def results(self, observation: Observation) -> list[str]:
        """Lists the files to look at after a build.

        Leaves alone what an earlier build made, unless this command asks for everything or names the file.
        """
        files = built_files(
            self.object_folders(), observation.outputs, observation.started, observation.earlier_results
        )
        named = () if self._is_idle else (os.path.join(self.build_folder, goal) for goal in self.goals)
        asked = [path for path in files if self.builds_everything or observation.has_made(path)]
        return asked or [path for path in named if kind_of(path)]

    def unfound_silently(self, build: Build) -> Iterable[str]:
        if self._meson_sources:
            return meson.unfound_by_meson(self.build_folder)
        return CMakeSearches(self.folder).unfound(cmake.cache_entries(self.build_folder)) if self._cache else ()

    def stored_switch(self) -> str:
        return CMakeSearches(self.folder).users_switch(self._cache)

    def why_cuda_stays(self) -> str:
        has_it = meson.has_cuda_compiler(self.build_folder)
        return "Meson keeps a folder's compilers, so set up a new one to go without it" if has_it else ""

    @property
    def notices_new_flags(self) -> bool:
        return self.is_generated or self.name != "make"

    def commands(self, site: Site) -> list[BuildCommand]:
        steps: list[BuildCommand] = []
        with suppress(OSError):  # a folder that cannot be written to keeps nothing
            steps += self._cmake_steps(site) if self._cache else self._meson_steps(site) if self._meson_sources else ()
        return [*steps, self.own_command(site)]

    def own_command(self, site: Site) -> BuildCommand:
        """Gives the user's command, with any limit on its jobs."""
        words, start = self.line.words, self.line.start
        if not site.conditions.jobs:
            return BuildCommand(words)
        jobs = min(site.conditions.jobs, self.jobs(site.build.environment))
        return BuildCommand([*words[:start], *with_words(without_jobs(words[start:])[0], [f"-j{jobs}"])])

    def _cmake_steps(self, site: Site) -> Iterator[BuildCommand]:
        """Has the folder configured again where a cure needs that, or where it is a cheap way to keep the cures."""
        kept, keepsake = cmake.kept_in(self.build_folder), site.keepsake
        is_ours = is_kept(kept) and (cmake.hook_folder(self._cache) or cmake.has_our_launcher(self._cache))
        if is_ours:
            keepsake.update(kept)
        would_keep = bool(keepsake.cures) and (not is_ours or keepsake.lacks_flags(kept))
        again = [self._cache["CMAKE_COMMAND"], self.build_folder]
        has_changed = configured_under(kept).shape != keepsake.shape or site.conditions.looks_again == TAKEN_BACK
        unset = self._unset_variables(kept, site.build.environment) if has_changed or would_keep else ""
        command = f"cmake {quote_shell(self.build_folder)}"
        if has_changed or (would_keep and not unset and is_quick_to_rebuild(self.build_folder)):
            warning = f"configuring the folder again without {unset}, which its CMake files read from the environment"
            yield configure_command(again, site, unset and warning)
        elif would_keep and unset:
            site.conditions.report.notes.append(
                f"a plain build of this folder does not get all of the cures; `nvccfix run -- {command}` gives it "
                f"them, with any of {unset} set that you configured it with"
            )
        elif would_keep:
            site.conditions.report.notes.append(_unkept(command))

    def _unset_variables(self, kept: str, environment: Mapping[str, str]) -> str:
        """Words the unset variables that the project reads, and that the folder may have been configured with."""
        had = configured_under(kept).variables.split()
        names = (name for name in CMakeSearches(self.folder).variables_read() if name not in environment)
        return ", ".join([name for name in names if not had or digest(name) in had][:_MOST_NAMES])

    def _meson_steps(self, site: Site) -> Iterator[BuildCommand]:
        kept, keepsake, program = meson.kept_for(self.build_folder), site.keepsake, which("meson")
        looks_again = site.conditions.looks_again
        if program and (looks_again == TAKEN_BACK or (looks_again and meson.unfound_by_meson(self.build_folder))):
            yield BuildCommand([program, "setup", "--reconfigure", "--clearcache", self.build_folder, self.folder])
        if not is_kept(kept):
            if keepsake.cures:
                say("this folder was not set up under `nvccfix run`, so the cures hold only under it")
            return
        may_add = bool(program) and is_quick_to_rebuild(self.build_folder)
        keepsake.update(kept, adds_flags=may_add)
        if program and (words := meson.naming_flags([program], self.build_folder)):
            yield BuildCommand(words)
        elif keepsake.lacks_flags(kept):
            again = f"meson setup --reconfigure {quote_shell(self.build_folder)} {quote_shell(self.folder)}"
            site.conditions.report.notes.append(_unkept(again))


def _unkept(command: str) -> str:
    return (
        "to spare a long rebuild, a plain build of this folder does not get all of the cures; "
        f"`nvccfix run -- {command}` gives it them, and Ninja then compiles again"
    )
