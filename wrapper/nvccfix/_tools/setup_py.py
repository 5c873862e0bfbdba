"""`python setup.py`, or a namesake such as `setup_cuda.py`, when it builds or installs."""

import os
import re
from dataclasses import replace

from nvccfix._cures.cure import Traits
from nvccfix._tools._python_builder import PythonBuilder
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
