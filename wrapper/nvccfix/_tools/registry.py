"""Tells which build tool a command runs."""

import re
from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import pairwise
from pkgutil import iter_modules

from nvccfix import _tools
from nvccfix._base.programs import program_name, which, without_version
from nvccfix._tools.tool import BuildTool, CommandLine

PYTHONS = ("python", "py", "pypy")
_PIPE = re.compile(r"(-[rf]|--(requirements?|file)=)?-|(-\S+?)?/(dev/stdin|(dev|proc/self)/fd/\d+)")
_PYTHONS_VALUE_OPTIONS = ("-X", "-W")


def recognise(words: Sequence[str]) -> BuildTool:
    line = _read(words)
    reads_a_pipe = any(map(_PIPE.fullmatch, words))  # a second attempt would find its input gone
    known = () if reads_a_pipe else filter(None, (kind.recognise(line) for kind in _kinds()))
    tool = next(iter(known), None) or BuildTool(line)
    tool.python = tool.python or which("python") or which("python3") or ""
    return tool


def step_programs() -> list[str]:
    """Lists the programs that get a loop of their own when a script starts them."""
    return sorted({name for kind in _kinds() for name in kind.programs})


def _read(words: Sequence[str]) -> CommandLine:
    name = without_version(program_name(words[0]))
    if name not in PYTHONS:
        return CommandLine(words, name)
    pairs = enumerate(pairwise(words), 2)
    starts = (end for end, (before, word) in pairs if word[:1] != "-" and before not in _PYTHONS_VALUE_OPTIONS)
    start = next(starts, len(words))
    return CommandLine(words, program_name(words[start - 1]), start, which(words[0]) or "")


def _kinds() -> Iterator[type[BuildTool]]:
    for module in iter_modules(_tools.__path__):
        if not module.name.startswith("_"):
            found = import_module(f"{_tools.__name__}.{module.name}")
            classes = (each for each in vars(found).values() if isinstance(each, type))
            yield from (each for each in classes if issubclass(each, BuildTool) and each.__module__ == found.__name__)
