"""GNU make."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from nvccfix._base.paths import PACKAGE
from nvccfix._binaries.kinds import kind_of
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build
from nvccfix._providers.conditions import TAKEN_BACK
from nvccfix._tools._autoconf_folder import configure_again, switch_of_configure, unfound_by_configure
from nvccfix._tools._builder import Builder
from nvccfix._tools._makefile import Makefile
from nvccfix._tools._words import option_value, without_jobs
from nvccfix._tools.tool import HOMES, OTHER_ROOTS, BuildCommand, BuildTool, CommandLine, Site, with_words

# make starts a simple command itself, and gives up on a program that is not there before the preloaded library can
# step in. Under any other name for the shell it leaves that to the shell. A Makefile's own SHELL still wins.
_THROUGH_THE_SHELL = "--eval=SHELL=/bin/./sh"
_FAILED_RULE = re.compile(rb"\*\*\* \[(?:[^]\n]*: )?([^]\n]+)\]")
_END_OF_LOG = 1 << 20


class Make(Builder):
    name = "make"
    programs = ("make", "gmake")

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        is_make = line.name in ("make", "gmake", "mingw32-make")
        return cls(line, option_value(_unbundled(line.arguments), "-C", "--directory")) if is_make else None

    @property
    def own_arguments(self) -> list[str]:
        return _unbundled(self.line.arguments)

    @cached_property
    def _makefile(self) -> Makefile:
        return Makefile(self.build_folder, option_value(self.own_arguments, "-f", "--file", "--makefile"))

    def jobs(self, environment: Mapping[str, str]) -> int:
        return without_jobs([*environment.get("MAKEFLAGS", "").split(), *self.own_arguments])[1] or 1

    def root_variables(self, environment: Mapping[str, str]) -> Iterable[str]:
        """Lists the variables that get the root of a chosen toolkit.

        Leaves out what the Makefile has another use for, since a variable beats its `?=`.
        """
        if self.is_generated:
            return HOMES
        makefile, toolkits = self._makefile, self._makefile.toolkit_paths()

        def is_toolkit(name: str) -> bool:
            is_plain = name in HOMES or (makefile.uses(name) and not makefile.defines(name) and name not in environment)
            return is_plain or name in toolkits or makefile.runs_nvcc_from(name)

        return [name for name in (*HOMES, *OTHER_ROOTS) if is_toolkit(name) and makefile.only_reads(name)]

    def unfound_silently(self, build: Build) -> Iterable[str]:
        if self.is_generated:
            return super().unfound_silently(build)
        given = dict(word.split("=", 1) for word in self.line.arguments if "=" in word)
        return [*unfound_by_configure(self.build_folder), *self._makefile.unfound({**build.environment, **given})]

    def stored_switch(self) -> str:
        return super().stored_switch() if self.is_generated else switch_of_configure(self.build_folder)

    def loses_work_in_making(self, path: str) -> bool:
        return not self.is_generated and self._makefile.unpacks_for(os.path.basename(path))

    def unfinished(self, observation: Observation) -> Iterable[str]:
        with observation.log.open("rb") as log:
            log.seek(max(0, observation.log.stat().st_size - _END_OF_LOG))
            targets = {os.fsdecode(target) for target in _FAILED_RULE.findall(log.read())}
        folders = {self.build_folder, *(call.folder for call in observation.failed_calls)}
        return filter(observation.has_made, (os.path.join(folder, name) for folder in folders for name in targets))

    def goal_with_effects(self) -> str:
        """Names a goal that may do what must not be done twice.

        That is any goal of a Makefile that somebody has written, but for `all` and a file that it has built.
        """
        goals = (goal for goal in self.goals if goal != "all" and not kind_of(os.path.join(self.build_folder, goal)))
        return "" if self.was_configured else next(goals, "")

    def commands(self, site: Site) -> list[BuildCommand]:
        looks_again = site.conditions.looks_again
        is_outdated = looks_again == TAKEN_BACK or (looks_again and unfound_by_configure(self.build_folder))
        return [*(configure_again(self.build_folder) if is_outdated else ()), *super().commands(site)]

    def own_command(self, site: Site) -> BuildCommand:
        command = super().own_command(site)
        if self.is_generated:
            return command
        command = BuildCommand(with_words(command.words, _rules_for_our_headers(site)))
        if not site.nvcc:
            return command
        paths = self._makefile.toolkit_paths() if site.root and site.conditions.nvcc else {}
        overrides = [
            f"{name}={site.root}{rest}"
            for name, (root, rest) in paths.items()
            if os.path.realpath(root) != os.path.realpath(site.root) and not self._is_given(name, {})
        ]
        is_absent = site.launcher and not all(map(os.path.exists, self._makefile.named_nvccs()))
        return BuildCommand(
            with_words(command.words, [*overrides, *([_THROUGH_THE_SHELL] if is_absent else [])]),
            {"NVCC": "nvcc"} if self._lacks("NVCC", site.environment) else {},
            f"giving make {' '.join(overrides)}, for the toolkit that the Makefile names" if overrides else "",
        )

    def problems(self, observation: Observation, build: Build) -> Iterable[Problem]:
        """Finds a variable for the toolkit that the Makefile leaves empty."""
        if self.is_generated or build.nvcc != build.own_nvcc:
            return
        # With an empty $(NVCC), make takes the dash of the first flag for "ignore errors", and may well succeed.
        if observation.printed(b" 127") and self._lacks("NVCC", build.environment):
            message = "the Makefile leaves NVCC undefined"
            yield Problem("wrong-toolkit", "project", message=message, needs=(build.toolkit(message),))
        elif observation.status and (name := next((n for n in HOMES if self._lacks(n, build.environment)), None)):
            need = build.toolkit(f"the Makefile leaves {name} undefined")
            yield Problem("wrong-toolkit", "project", severity="guess", needs=(need,))

    def _lacks(self, name: str, environment: Mapping[str, str]) -> bool:
        return self._makefile.uses(name) and not self._makefile.defines(name) and not self._is_given(name, environment)

    def _is_given(self, name: str, environment: Mapping[str, str]) -> bool:
        return name in environment or any(word.startswith(f"{name}=") for word in self.line.arguments)


def _unbundled(words: Sequence[str]) -> list[str]:
    """Splits a word such as `-sC` into its switches and the option that takes a value."""
    bundles = ((word, re.fullmatch(r"-([bBdeikLmnpqrRsStvw]+)([CfIjloOW].*)", word)) for word in words)
    return [each for word, parts in bundles for each in ([f"-{parts[1]}", f"-{parts[2]}"] if parts else [word])]


def _rules_for_our_headers(site: Site) -> list[str]:
    """Lets make go on where a file of dependencies names a header of ours that an upgrade or a prune has taken away."""
    views = (os.path.dirname(path) for path in site.conditions.uses if os.path.isfile(f"{path}/view.json"))
    folders = [*([PACKAGE] if site.conditions.marks else []), *views]
    return [f"--eval={folder}/%:;" for folder in folders if site.launcher and re.fullmatch(r"[\w./+-]+", folder)]
