"""`uv sync` and `uv add`."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from nvccfix._base.programs import WINDOWS, which
from nvccfix._toolchain.python import forget_import_folders
from nvccfix._tools._installer_words import UV_PROJECT, InstallerWords
from nvccfix._tools._python_builder import python_in
from nvccfix._tools._uv import UPGRADING, Uv, variable, working_folder
from nvccfix._tools.tool import BuildCommand, BuildTool, CommandLine, Runner, Site, with_words

if TYPE_CHECKING:
    from nvccfix._tools._pyproject import Lock, Pyproject
    from nvccfix._tools._requirements import Listing

# Every command of uv's takes these.
_GLOBAL = (
    *(
        "directory",
        "project",
        "config-file",
        "no-config",
        "cache-dir",
        "no-cache-dir",
        "offline",
        "q",
        "quiet",
        "color",
    ),
    *("no-progress", "allow-insecure-host", "native-tls", "system-certs", "managed-python", "no-managed-python"),
    *("python-preference", "no-python-downloads"),
)
# Where packages come from, and which release is taken.
_CHOOSING = (
    *("index", "default-index", "index-url", "extra-index-url", "find-links", "no-index", "index-strategy"),
    *("keyring-provider", "resolution", "prerelease", "pre", "exclude-newer", "exclude-newer-package", "no-sources"),
)
_TRUE = ("1", "y", "yes", "t", "true", "on")


class UvProject(Uv):
    """`uv sync` and `uv add`, whose environment need not be there yet."""

    _steering: BuildCommand | None = None

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        if line.name != "uv" or (words := InstallerWords(line.arguments, UV_PROJECT)).operands[:1] not in (
            ["sync"],
            ["add"],
        ):
            return None
        if words.has("script"):  # only uv knows where that one's environment is
            return None
        tool = cls(line, words, words.operands[1:], working_folder(words))
        python = os.path.join(tool.environment, *(("Scripts", "python.exe") if WINDOWS else ("bin", "python")))
        tool.python = python_in(tool.environment) or python
        return tool

    @cached_property
    def pyproject(self) -> "Pyproject":
        from nvccfix._tools._pyproject import Pyproject

        start = Path(os.path.abspath(os.path.join(self.base, self.words.value("project") or variable("UV_PROJECT"))))
        return Pyproject(
            str(next((each for each in (start, *start.parents) if (each / "pyproject.toml").is_file()), start))
        )

    @cached_property
    def environment(self) -> str:
        active = variable("VIRTUAL_ENV") if self.words.has("active") else ""
        return os.path.join(self.pyproject.root.folder, active or variable("UV_PROJECT_ENVIRONMENT") or ".venv")

    @cached_property
    def lock(self) -> "Lock":
        from nvccfix._tools._pyproject import Lock

        return Lock(self.pyproject.root.folder)

    @property
    def _adds(self) -> bool:
        return self.words.operands[0] == "add"

    @property
    def installs(self) -> bool:
        return super().installs and not (self._adds and self.words.has("no-sync", "frozen"))

    def _is_set(self, switch: str) -> bool:
        return self.words.has(switch) or variable(f"UV_{switch.upper()}").lower() in _TRUE

    def _subject(self) -> tuple[str, str]:
        return self.pyproject.folder, ""

    def _list(self, listing: "Listing") -> None:
        from nvccfix._tools._pyproject import Pyproject

        words, root = self.words, self.pyproject.root
        for operand in self.operands:
            listing.add_operand(operand)
        for name in words.values("requirement"):
            listing.add_file(name)
        added = list(listing.entries)
        members = [Pyproject(folder) for folder in (root.folder, *root.members())]
        named = [each for each in members if words.has("all-packages") or each.name in words.values("package")]
        only = {*words.values("only-group"), *(["dev"] if words.has("only-dev") else [])}
        for project in named or [self.pyproject]:
            groups = {*words.values("group"), *(() if words.has("no-default-groups") else project.default_groups())}
            groups = {"*"} if words.has("all-groups") else groups
            groups -= {*words.values("no-group"), *(["dev"] if words.has("no-dev") else [])}
            extras = frozenset(() if self._adds else self._extras())
            listing.add_project(Pyproject(project.folder, extras, frozenset(only or groups), has_base=not only))
        if not words.has("group", "optional", "dev", "marker"):  # `uv add` then replaces the project's own line
            replaced = {each.name for each in added if each.requirement and each.requirement.specifier}
            listing.entries = [each for each in listing.entries if each in added or each.name not in replaced]

    @property
    def listed(self) -> set[str]:
        return {*super().listed, *self.lock.names} - {*self.words.values("no-install-package")}

    def install_words(self, leaving_out: Iterable[str] = ()) -> list[str]:
        options = self.words.only({*_GLOBAL, *_CHOOSING, *UPGRADING, "link-mode", "constraint"} - {*leaving_out})
        return [*self.program, "pip", "install", f"--python={self.python}", *options]

    def _install_first(self, wanted: set[str], scratch: str, run: Runner) -> bool:
        from nvccfix._tools._pyproject import accepts
        from nvccfix._tools._torch_first import announcement, upgrades, with_companions

        lock, names = self.lock, with_companions(wanted)
        asked = [entry.requirement for entry in self.listing.entries if entry.requirement and entry.name in names]
        still_holds = all(any(accepts([each], version) for version in lock.versions(each.name)) for each in asked)
        if not (wanted <= lock.names and (still_holds or self._is_set("frozen")) and not upgrades(self.words, names)):
            if self._is_set("locked") or self._is_set("frozen"):  # uv installs nothing that is not in the lock
                return False
            create = [*self.program, "venv", *self.words.only([*_GLOBAL, "python"]), self.environment]
            is_there = os.path.exists(self.environment) or run(BuildCommand(create))
            forget_import_folders()
            return is_there and super()._install_first(wanted, scratch, run)
        installed = self.installed()
        if all(name in installed and installed[name].version in lock.versions(name) for name in wanted):
            return False
        whole = ["locked", "frozen", "exact", "inexact", "output-format", "reinstall", "reinstall-package", *UPGRADING]
        shared = [*_GLOBAL, *_CHOOSING, "python", "active", "package", "link-mode"]
        options = self.words.only(shared) if self._adds else self.words.without(whole)
        others = [f"--no-install-package={name}" for name in sorted(lock.names - lock.needed_by(names))]
        words = [*self.program, "sync", *options, "--frozen", "--inexact", *others]
        return run(BuildCommand(words, message=announcement(wanted, installed)))

    def commands(self, site: Site) -> list[BuildCommand]:
        from nvccfix._tools._uv_builds import steer

        names = {*self.lock.names, *(entry.name for entry in self.listing.entries), self.pyproject.name}
        self._steering = steer(self, site, names, takes_constraints=False)
        if not self._steering:
            return [BuildCommand(self.line.words)]
        again = [f"--reinstall-package={name}" for name in site.conditions.fresh]
        return [replace(self._steering, words=with_words(self.line.words, [*self._steering.words, *again]))]

    def finish(self, site: Site) -> None:
        """Leaves the metadata of local projects where a plain `uv run` looks for it. It could not make that itself."""
        from nvccfix._tools._uv_builds import lending

        super().finish(site)
        self.__dict__.pop("lock", None)
        if self._steering and site.conditions.visible and not self.words.has("frozen", "no-cache-dir"):
            options = self.words.only({*_GLOBAL, *_CHOOSING, "python"} - {"offline"})
            words = [which(self.program[0]) or "", *self.program[1:], "lock", "--check", "--offline", *options]
            environment = {**site.environment, **lending(self.python)}
            subprocess.run(words, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
