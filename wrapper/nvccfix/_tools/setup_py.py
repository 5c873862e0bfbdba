"""`python setup.py`, or a namesake such as `setup_cuda.py`, when it builds or installs."""

import os
import re
from dataclasses import replace

from nvccfix._checks.observation import Observation
from nvccfix._cures.cure import Traits
from nvccfix._toolchain.python import import_folders
from nvccfix._tools._python_builder import PythonBuilder
from nvccfix._tools._words import option_value
from nvccfix._tools.tool import BuildTool, CommandLine

_SCRIPT = re.compile(r"[\w-]*setup[\w-]*\.py")
_COMMANDS = re.compile(r"build(_ext|_clib)?|install|develop|bdist(_\w+)?")


class SetupPy(PythonBuilder):
    name = "setup.py"
    programs = ("setup.py",)

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        words = line.arguments
        if (
            not _SCRIPT.fullmatch(line.name)
            or not any(map(_COMMANDS.fullmatch, words))
            or {"test", "upload"} & {*words}
        ):
            return None
        folder, script = os.path.split(os.path.abspath(line.words[line.start - 1]))
        tool = cls(line, folder)
        tool.script_name = script
        return tool

    @property
    def traits(self) -> Traits:
        return replace(super().traits, isolates="develop" in self.line.arguments)

    def results(self, observation: Observation) -> list[str]:
        """Lists the binaries that it has installed, or else the wheels or extensions that it has made."""
        words = self.line.arguments
        if {"install", "develop"} & {*words}:
            from nvccfix._tools._installed import installed_in

            packages = installed_in(import_folders(self.python)).values()
            new = [each for each in packages if each.is_newer(observation.started) and each.is_from_source]
            if installed := [path for each in new for path in each.package.binaries]:
                return installed
        wheels = (option_value(words, "-d", "--dist-dir") or "dist") if "bdist_wheel" in words else ""
        return self.new_wheels(wheels, observation) or super().results(observation)
