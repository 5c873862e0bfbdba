"""What pip and uv share: a list of packages, an environment to put them in, and a cache of built wheels.

Every `run` imports this, so what only an install needs is imported late.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from nvccfix._base.messages import say
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Traits
from nvccfix._providers.conditions import Conditions
from nvccfix._toolchain.python import forget_import_folders, import_folders, installed_torch
from nvccfix._tools._installer_words import InstallerWords
from nvccfix._tools._python_builder import PythonBuilder
from nvccfix._tools.tool import CommandLine, Runner, Site

if TYPE_CHECKING:
    from nvccfix._tools._installed import DistInfo, Notes
    from nvccfix._tools._requirements import Entry, Listing

# These say what to install, or what to do with all of it. A command for a part of the list goes without them.
_OF_THE_WHOLE = (
    *("requirement", "editable", "group", "extra", "all-extras", "requirements-from-script", "only-deps", "report"),
    *("force-reinstall", "ignore-installed", "reinstall", "reinstall-package", "exact", "strict", "output-format"),
    "allow-empty-requirements",
)


class Installer(PythonBuilder):
    """A command of pip or uv that installs or builds packages.

    `operands` follow the name of the command. `base` is the folder that relative paths start from.
    """

    def __init__(
        self, line: CommandLine, words: InstallerWords, operands: Sequence[str], base: str = os.curdir
    ) -> None:
        self.words, self.operands, self.base = words, operands, os.path.abspath(base)
        folder, packages = self._subject()
        super().__init__(line, folder)
        self.project = packages or (self.project if folder else os.path.realpath(self.base))
        self._notes = ""
        self._prepared: set[tuple[object, ...]] = set()

    # --- The command

    def _subject(self) -> tuple[str, str]:
        """Gives the first folder on the command line, or else the packages that come from elsewhere.

        Both are empty for a file, such as requirements.txt, which belongs to the project of the working folder.
        """
        given = [entry for entry in self.listing.entries if entry.words]
        if folder := next((entry.folder for entry in given if entry.folder), ""):
            return folder, ""
        named = [entry.words[0].removeprefix("--editable=") for entry in given]
        return "", "" if self.words.has("requirement") or any(map(os.path.isfile, named)) else " ".join(named)

    @cached_property
    def listing(self) -> "Listing":
        return self._read_listing(follows=not self.words.has("no-deps"))

    def _read_listing(self, follows: bool) -> "Listing":
        from nvccfix._tools._requirements import Listing

        listing = Listing(self.base, is_uvs=self.name == "uv", follows=follows)
        self._list(listing)
        return listing

    def _list(self, listing: "Listing") -> None:
        commands = len(self.words.operands) - len(self.operands)
        for option in self.words.options:
            if not option.name and (commands := commands - 1) >= 0:
                continue
            if option.name in ("", "editable") and option.value:
                listing.add_operand(option.value, is_editable=bool(option.name))
            elif option.name == "requirement" and option.value:
                listing.add_file(option.value, self._extras())
            elif option.name == "group" and option.value:
                listing.add_group(option.value)

    def _extras(self) -> list[str]:
        return ["*"] if self.words.has("all-extras") else ",".join(self.words.values("extra")).split(",")

    @property
    def only_asks(self) -> bool:
        return self.words.has("dry-run", "check", "help")

    @property
    def installs(self) -> bool:
        return not self.only_asks

    @property
    def fills_its_python(self) -> bool:
        """Tells whether what it installs is then imported by its Python, beside the packages that are there."""
        return self.installs and not self.words.has("target", "prefix", "root")

    @property
    def upgrades_dependencies(self) -> bool:
        """Tells whether `--upgrade` also reaches the packages that the command does not name."""
        return True

    def is_set_to_skip_dependencies(self) -> bool:
        """Asks the installer whether a variable or a file of settings gives it `--no-deps`."""
        return False

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys([*super().sources, *self.listing.folders]))

    @property
    def listed(self) -> set[str]:
        """Names the packages that it would install, and could install first."""
        from nvccfix._tools._torch_first import ready_made

        return ready_made(self.listing.entries)

    @property
    def traits(self) -> Traits:
        return replace(super().traits, listed=frozenset(self.listed if self.fills_its_python else ()))

    @property
    def builds_everything(self) -> bool:
        return bool(self.folder) and not self.only_asks

    def installed(self) -> "dict[str, DistInfo]":
        from nvccfix._tools._installed import installed_in

        target = self.words.value("target")
        return installed_in([os.path.join(self.base, target)] if target else import_folders(self.python))

    # --- An attempt

    def install_words(self, leaving_out: Iterable[str] = ()) -> list[str]:
        """Starts a command that installs other packages from the same places into the same environment."""
        raise NotImplementedError

    def shared_options(self, leaving_out: Iterable[str]) -> list[str]:
        return self.words.without({*_OF_THE_WHOLE, *leaving_out})

    def words_for(self, entries: "Sequence[Entry]", scratch: str, lines: Sequence[str] = ()) -> list[str]:
        from nvccfix._tools._torch_first import words_for

        return words_for(self.listing, entries, lines, scratch)

    def may_stand_in(self, build: Build) -> bool:
        """Tells whether a build requirement on PyTorch is met with the installed one, also with no cure in force."""
        is_isolated = not self.words.has("no-build-isolation")
        return is_isolated and self.fills_its_python and "build-isolation" not in build.settings.disabled

    def prepare(self, build: Build, conditions: Conditions, scratch: str, run: Runner) -> bool:
        """Installs what a build must see before the rest of the list."""
        from nvccfix._tools._pyproject import Pyproject, torch_to_build_with

        wanted = set(conditions.visible)
        if self.may_stand_in(build) and any(torch_to_build_with(Pyproject(each).content) for each in self.sources):
            wanted.add("torch")
        wanted = {name.lower().replace("_", "-") for name in wanted} & build.traits.listed
        if not wanted or self._state(wanted) in self._prepared:
            return False
        if self.listing.follows and self.is_set_to_skip_dependencies():
            self.listing = self._read_listing(follows=False)
        has_installed = self._install_first(wanted, scratch, run)
        forget_import_folders()
        self._prepared.add(self._state(wanted))
        return has_installed

    def _state(self, wanted: set[str]) -> tuple[object, ...]:
        return *sorted(wanted), bool(installed_torch(self.python))

    def _install_first(self, wanted: set[str], scratch: str, run: Runner) -> bool:
        from nvccfix._tools._torch_first import install_first

        return install_first(self, wanted, scratch, run)

    def listen(self, site: Site) -> dict[str, str]:
        """Gives the variables that start our code in the installer's Python, and have it leave notes."""
        from nvccfix._cures.startup.nvccfix_installing import channel

        self._notes = os.path.join(site.scratch, "installer-notes")
        others = [each for each in site.environment.get("PYTHONPATH", "").split(os.pathsep) if each != channel.STARTUP]
        path = os.pathsep.join([channel.STARTUP, *(others if any(others) else ())])
        return {"PYTHONPATH": path, channel.NOTES: self._notes}

    def again(self, name: str, scratch: str) -> list[str]:
        """Asks for an installed package once more. The list's own line is taken where it says more than a version."""
        entries = (each for each in self.listing.entries if each.name == name)
        own = [each for each in entries if each.is_source or "--hash" in each.line]
        installed = self.installed().get(name)
        return self.words_for(own, scratch) + ([] if own or not installed else installed.requirement_words())

    def is_listed_folder(self, name: str) -> bool:
        installed = self.installed().get(name)
        return installed is not None and self._is_among_sources(installed.folder)

    def _is_among_sources(self, folder: str) -> bool:
        return bool(folder) and any(os.path.exists(each) and os.path.samefile(folder, each) for each in self.sources)

    def outdated_results(self, conditions: Conditions, has_stale_objects: bool) -> Iterable[str]:
        installed = self.installed() if conditions.fresh else {}
        for folder in filter(None, (installed[name].folder for name in conditions.fresh if name in installed)):
            yield from self.extensions_in(folder)
            yield from (
                str(path) for ending in ("o", "obj") for path in Path(folder).glob(f"build/temp*/**/*.{ending}")
            )
        yield from super().outdated_results(conditions, has_stale_objects)

    def finish(self, site: Site) -> None:
        forget_import_folders()
        notes = self.notes()
        for package in sorted(notes.stood_in):
            say(f"build-isolation: a build that requires it got the installed {package}, and no second one")
        if notes.shares_cache:
            say("warning: this pip's cache of built wheels could not be kept apart; `pip cache remove NAME` clears one")

    # --- What came of it

    def notes(self) -> "Notes":
        from nvccfix._tools._installed import read_notes

        return read_notes(self._notes)

    def wheel_folder(self) -> str:
        """Names where it leaves wheels, if that is what it makes."""
        return ""

    def results(self, observation: Observation) -> list[str]:
        """Lists the binaries that it has installed, or else the wheels or extensions that it has made."""
        if self.only_asks:
            return []
        if self.installs and (
            found := [path for each in self._answered(observation) for path in each.package.binaries]
        ):
            return found
        return self.new_wheels(self.wheel_folder(), observation) or super().results(observation)

    def _answered(self, observation: Observation) -> "list[DistInfo]":
        """Picks what the command names, has built, or lists and has from source. The rest is left to `doctor`."""
        notes, entries = self.notes(), self.listing.entries
        named = {entry.name for entry in entries if entry.words}
        listed = {*self.listed, *(entry.name for entry in entries)}

        def is_answered(each: "DistInfo") -> bool:
            if each.name in named or each.name in notes.built:
                return True
            if each.is_newer(observation.started):
                return each.is_from_source or bool(each.package.origin) or each.name in notes.cached
            return self._is_among_sources(each.folder) or (each.name in listed and each.is_from_source)

        return list(filter(is_answered, self.installed().values()))

    def problems(self, observation: Observation, build: Build) -> Iterable[Problem]:
        if observation.status:
            forget_import_folders()
        has_built_nothing = self.only_asks or (self._notes and not self.notes().built and not self.folder)
        return () if has_built_nothing and not observation.status else super().problems(observation, build)

    def result_problems(self, found: Sequence[Problem], observation: Observation, build: Build) -> Iterable[Problem]:
        from nvccfix._tools._misfits import built_for_no_gpu, misfits

        return [*misfits(self, found, observation.started), *built_for_no_gpu(self, build)]
