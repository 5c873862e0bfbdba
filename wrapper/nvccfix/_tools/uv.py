"""`uv pip install`, `uv pip sync` and `uv build`."""

import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from nvccfix._base.programs import which
from nvccfix._tools._installer_words import UV, InstallerWords
from nvccfix._tools._python_builder import python_in
from nvccfix._tools._uv import UPGRADING, Uv, variable, working_folder
from nvccfix._tools.tool import BuildCommand, BuildTool, CommandLine, Site, with_words

if TYPE_CHECKING:
    from nvccfix._tools._requirements import Listing


class UvPip(Uv):
    """`uv pip install` and `uv pip sync`."""

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        if line.name != "uv" or (words := InstallerWords(line.arguments, UV)).operands[:1] != ["pip"]:
            return None
        if words.operands[1:2] not in (["install"], ["sync"]):
            return None
        tool = cls(line, words, words.operands[2:], working_folder(words))
        tool.python = _active_python(words, tool.base) or line.python
        return tool

    @property
    def _syncs(self) -> bool:
        return self.words.operands[1] == "sync"

    def _list(self, listing: "Listing") -> None:
        if self._syncs:
            listing.follows = False
            for name in self.operands:
                listing.add_file(name, self._extras())
        else:
            super()._list(listing)

    def is_set_to_skip_dependencies(self) -> bool:
        words = [which(self.program[0]) or "", *self.program[1:], "--show-settings", *self.line.arguments]
        shown = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        return b"dependency_mode: Direct" in shown.stdout

    def install_words(self, leaving_out: Iterable[str] = ()) -> list[str]:
        options = self.shared_options(["no-deps", *leaving_out])
        return [*self.program, "pip", "install", *options, *([] if self.listing.follows else ["--no-deps"])]

    def commands(self, site: Site) -> list[BuildCommand]:
        from nvccfix._tools._uv_builds import steer

        if not (steering := steer(self, site, (), takes_constraints=True)):
            return [BuildCommand(self.line.words)]
        # Asked for by its name alone, it might come from an index in place of where it came from.
        again = [name for name in site.conditions.fresh if not self.is_listed_folder(name)]
        start = [*self.install_words(UPGRADING), *(["--no-deps"] if self.listing.follows else []), *steering.words]
        in_place = [f"--reinstall-package={name}" for name in site.conditions.fresh if name not in again]
        return [
            *(
                BuildCommand(
                    [*start, f"--reinstall-package={name}", *self.again(name, site.scratch)], steering.variables
                )
                for name in again
            ),
            replace(steering, words=with_words(self.line.words, [*steering.words, *in_place])),
        ]


class UvBuild(Uv):
    """`uv build`."""

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        if line.name != "uv" or (words := InstallerWords(line.arguments, UV)).operands[:1] != ["build"]:
            return None
        tool = cls(line, words, words.operands[1:], working_folder(words))
        tool.python = _active_python(words, tool.base) or line.python
        return tool

    def _subject(self) -> tuple[str, str]:
        source = os.path.join(self.base, *self.operands[:1])
        return source if os.path.isdir(source) else self.base, ""

    def _list(self, listing: "Listing") -> None:
        pass

    @property
    def installs(self) -> bool:
        return False

    def wheel_folder(self) -> str:
        return os.path.join(self.base, self.words.value("out-dir") or os.path.join(self.folder, "dist"))

    def commands(self, site: Site) -> list[BuildCommand]:
        from nvccfix._tools._uv_builds import steer

        steering = steer(self, site, (), takes_constraints=True) if site.conditions.visible else None
        return [
            replace(steering, words=with_words(self.line.words, steering.words))
            if steering
            else BuildCommand(self.line.words)
        ]


def _active_python(words: InstallerWords, base: str) -> str:
    """Finds the environment as `uv pip` does."""
    is_system = words.has("system") or variable("UV_SYSTEM_PYTHON").lower() in ("1", "true")
    local = [str(folder / ".venv") for folder in (Path(base), *Path(base).parents)]
    named = words.value("python") or variable("UV_PYTHON")
    named = os.path.join(base, named) if named and os.path.exists(os.path.join(base, named)) else named
    places: Sequence[str] = [
        named,
        *(() if is_system else (variable("VIRTUAL_ENV"), variable("CONDA_PREFIX"), *local)),
    ]
    return next(filter(None, map(python_in, filter(None, places))), "")
