"""A bare call of nvcc or of the host compiler, as in a README or a script."""

import os
import re
from collections.abc import Iterable, Mapping

from nvccfix._base.programs import CACHES, is_nvcc, program_name, which
from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Traits
from nvccfix._recipe.needs import Toolkit
from nvccfix._tools.tool import BuildCommand, BuildTool, CommandLine, Site

_HOST_COMPILER = re.compile(r"(.*-)?(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-?[\d.]+)?")
_PRINT_THEIR_RESULT = frozenset(("-E", "-M", "-MM", "--preprocess", "--generate-dependencies"))
_RUN_THE_RESULT = frozenset(("-run", "--run"))


class Compiler(BuildTool):
    name = "nvcc"
    may_repeat = True
    follows_times = False

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        return cls(line) if not line.python and is_compiler(_compiler(line)) and _is_repeatable(line) else None

    @property
    def traits(self) -> Traits:
        return Traits()

    def jobs(self, environment: Mapping[str, str]) -> int:
        return 1

    def own_nvcc(self) -> str:
        compiler = _compiler(self.line)
        return (which(compiler) or "") if is_nvcc(compiler) and os.path.dirname(compiler) else ""

    def known_problems(self, build: Build) -> Iterable[Problem]:
        if is_nvcc(compiler := _compiler(self.line)) and not which(compiler) and not build.recipe.find(Toolkit):
            message = f"the build asks for {'an nvcc' if os.path.dirname(compiler) else 'nvcc'} that is not there"
            yield Problem("wrong-toolkit", "project", message=message, needs=(build.toolkit(message),))

    def commands(self, site: Site) -> list[BuildCommand]:
        compiler = _compiler(self.line)
        words = [site.nvcc if word == compiler and site.nvcc and is_nvcc(word) else word for word in self.line.words]
        return [through_launcher(words, site)]


def is_compiler(word: str) -> bool:
    return is_nvcc(word) or bool(_HOST_COMPILER.fullmatch(program_name(word)))


def through_launcher(words: list[str], site: Site) -> BuildCommand:
    """Hands a compiler's command to nvccfix. The preloaded library sees only what the command starts."""
    program = which(words[0], site.environment.get("PATH"))
    return BuildCommand([*(site.launcher or site.nvccfix), program, *words[1:]] if program else words)


def _compiler(line: CommandLine) -> str:
    return line.words[1] if line.name in CACHES and line.arguments else line.words[0]


def _is_repeatable(line: CommandLine) -> bool:
    words = set(line.arguments)
    return words.isdisjoint(_RUN_THE_RESULT) and (words.isdisjoint(_PRINT_THEIR_RESULT) or "-o" in words)


class SingleCompile(Compiler):
    """A compiler call that runs its result or prints it, so that a second attempt would not be the same."""

    may_repeat = False

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        return cls(line) if not line.python and is_compiler(_compiler(line)) else None
