"""`python -m build`."""

import os

from nvccfix._checks.observation import Observation
from nvccfix._tools._installer_words import BUILD, InstallerWords
from nvccfix._tools._python_builder import PythonBuilder
from nvccfix._tools.tool import BuildTool, CommandLine


class PypaBuild(PythonBuilder):
    name = "build"
    programs = ("pyproject-build",)

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        is_module = line.name == "build" and line.start > 2 and line.words[line.start - 2] == "-m"
        if not is_module and line.name != "pyproject-build":
            return None
        return cls(line, next(iter(InstallerWords(line.arguments, BUILD).operands), os.curdir))

    def results(self, observation: Observation) -> list[str]:
        named = InstallerWords(self.line.arguments, BUILD).value("outdir")
        return self.new_wheels(named or os.path.join(self.folder, "dist"), observation)

    @property
    def builds_everything(self) -> bool:
        return super().builds_everything and not InstallerWords(self.line.arguments, BUILD).has(
            "s", "sdist", "metadata"
        )
