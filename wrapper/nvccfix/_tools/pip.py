"""`pip install` and `pip wheel`."""

import os
from pathlib import Path

from nvccfix._base.programs import program_name, script_words, which, without_version
from nvccfix._tools._python_builder import PythonBuilder, python_in
from nvccfix._tools._requirements import read_request
from nvccfix._tools._words import option_value
from nvccfix._tools.tool import BuildTool, CommandLine


class Pip(PythonBuilder):
    name = "pip"
    programs = ("pip",)

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        words = line.arguments
        command = next((word for word in words if word in ("install", "wheel")), None)
        if line.name != "pip" or not command:
            return None
        folder, packages = read_request(words[words.index(command) + 1 :])
        tool = cls(line, folder)
        tool.project = packages or tool.project
        named = option_value(words, "--python")
        tool.python = python_in(named) if named else line.python or _python_of_script(line.words[0])
        return tool


def _python_of_script(name: str) -> str:
    script = which(name) or ""
    for word in script_words(script)[:4]:
        if without_version(program_name(word)) in ("python", "pypy") and (python := which(word.removeprefix("#!"))):
            return python
    return which(os.path.join(os.path.dirname(script), "python")) or python_in(str(Path(script).parent.parent))
