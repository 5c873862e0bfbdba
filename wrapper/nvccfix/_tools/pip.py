"""`pip install` and `pip wheel`. What happens inside pip is in `_cures/startup/nvccfix_installing`."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from nvccfix._base.programs import list_folder, program_name, script_words, which, without_version
from nvccfix._toolchain.probe import probe
from nvccfix._toolchain.python import installed_torch
from nvccfix._tools._installer import Installer
from nvccfix._tools._installer_words import PIP, InstallerWords
from nvccfix._tools._python_builder import python_in
from nvccfix._tools.tool import BuildCommand, BuildTool, CommandLine, Site

# As `pip config list` prints it.
_NO_DEPS = re.compile(r"(?im)^(?::env:|global|install)\.no-dep(?:s|endencies)='(?:1|y|yes|t|true|on)'")
_STARTS_PIP = (
    "import runpy, sys; sys.path.append(sys.argv.pop(1)); __import__('nvccfix_installing').start(); "
    "runpy.run_module('pip', run_name='__main__', alter_sys=True)"
)


class Pip(Installer):
    name = "pip"
    programs = ("pip",)

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        if line.name != "pip" or (words := InstallerWords(line.arguments, PIP)).operands[:1] not in (
            ["install"],
            ["wheel"],
        ):
            return None
        tool = cls(line, words, words.operands[1:])
        named = words.value("python") or os.environ.get("PIP_PYTHON", "")
        tool.python = python_in(named) if named else line.python or _python_of_script(line.words[0])
        return tool

    @property
    def installs(self) -> bool:
        return super().installs and self.words.operands[0] == "install"

    @property
    def upgrades_dependencies(self) -> bool:
        return self.words.value("upgrade-strategy") == "eager"

    def is_set_to_skip_dependencies(self) -> bool:
        program, *start = self.line.words[: self.line.start]
        reply = probe([os.path.abspath(which(program) or program), *start, "config", "list"])
        return bool(reply and _NO_DEPS.search(reply.output))

    def wheel_folder(self) -> str:
        return "" if self.installs else self.words.value("wheel-dir") or os.curdir

    def install_words(self, leaving_out: Iterable[str] = ()) -> list[str]:
        start = [*self.line.words[: self.line.start], *self.words.only(["python"])]  # pip wants that one in front
        return [*start, "install", *self.shared_options(["python", *leaving_out])]

    def commands(self, site: Site) -> list[BuildCommand]:
        from nvccfix._cures.startup.nvccfix_installing import channel
        from nvccfix._providers.python import wheel_key

        build, conditions = site.build, site.conditions
        key = wheel_key(build, conditions)
        if not (key or conditions.fresh or installed_torch(self.python)):
            return [BuildCommand(self.line.words)]
        variables = self.listen(site) | ({channel.WHEEL_KEY: key} if key else {})
        if self.may_stand_in(build):
            variables[channel.STANDS_IN] = "1"
        afresh = {**variables, channel.WHEEL_KEY: wheel_key(build, conditions, is_afresh=True)}
        if conditions.fresh and self.words.has("force-reinstall", "ignore-installed"):
            return [BuildCommand(self._heeding(self.line.words), afresh)]
        start = [*self.install_words(["upgrade"]), "--force-reinstall", "--no-deps"]
        again = [name for name in conditions.fresh if not self.is_listed_folder(name)]  # pip always builds a folder
        return [
            *(BuildCommand(self._heeding([*start, *self.again(name, site.scratch)]), afresh) for name in again),
            BuildCommand(self._heeding(self.line.words), variables),
        ]

    def _heeding(self, words: Sequence[str]) -> Sequence[str]:
        """Starts our code by hand in a Python that ignores PYTHONPATH, such as Windows' embedded one."""
        from nvccfix._cures.startup.nvccfix_installing.channel import STARTUP

        if self.line.python:
            python, *flags = [word for word in words[: self.line.start - 1] if word != "-m"]
        else:
            python, flags = _python_of_script(words[0]), script_words(which(words[0]) or "")[1:2]
        is_embedded = any(name.endswith("._pth") for name in list_folder(os.path.dirname(which(python) or os.devnull)))
        if not is_embedded and not any(re.fullmatch(r"-[a-zA-Z]*[EI][a-zA-Z]*", flag) for flag in flags):
            return words
        flags = flags if self.line.python else [flag for flag in flags if flag.startswith("-")]
        return [
            python,
            *(flag.removesuffix("m") for flag in flags),
            "-c",
            _STARTS_PIP,
            STARTUP,
            *words[self.line.start :],
        ]


def _python_of_script(name: str) -> str:
    script = which(name) or ""
    for word in script_words(script)[:4]:
        if without_version(program_name(word)) in ("python", "pypy") and (python := which(word.removeprefix("#!"))):
            return python
    return which(os.path.join(os.path.dirname(script), "python")) or python_in(str(Path(script).parent.parent))
