"""The Python that will import an extension, as it describes itself."""

import os
import re
from dataclasses import dataclass
from functools import cache

from nvccfix._toolchain.probe import probe

_MARK = "fact "
_QUESTION = f"""
import sys, _imp
facts = getattr(sys, "_base_executable", sys.executable), sys.prefix, sys.base_prefix, "%d%d" % sys.version_info[:2]
for fact in facts + tuple(_imp.extension_suffixes()): print({_MARK!r} + fact)
"""


@dataclass(frozen=True)
class Interpreter:
    """A Python, as it describes itself.

    `program` is the binary behind any shim or virtual environment, and `version` is written as in `311`.
    """

    program: str
    prefix: str
    base_prefix: str
    version: str
    suffixes: tuple[str, ...]

    def __str__(self) -> str:
        return f"Python {self.version[0]}.{self.version[1:]}"

    def imports(self, path: str) -> bool:
        """Tells whether it may import an extension: not if the file's name says that it is for another Python."""
        tagged = re.search(r"\.(cpython-|cp\d|pypy)[\w-]+\.(so|pyd)$", path)
        return not tagged or tagged[0] in self.suffixes

    def takes(self, tag: str) -> bool:
        """Tells whether a wheel with this tag is for its version. The binaries themselves tell the system."""
        python, abi, _ = tag.split("-", 2)
        if not (number := re.fullmatch(r"cp(\d+)", python)):
            return True
        return int(number[1][1:] or 0) <= int(self.version[1:]) if abi == "abi3" else number[1] == self.version


@cache
def describe_python(python: str) -> Interpreter | None:
    """Asks a Python for its folders, its version and its extensions' suffixes. None if it does not answer."""
    reply = probe([python, "-X", "utf8", "-c", _QUESTION], encoding="utf-8")
    lines = reply.output.splitlines() if reply and not reply.status else []
    facts = [line.removeprefix(_MARK) for line in lines if line.startswith(_MARK)]
    if len(facts) < 4:
        return None
    return Interpreter(os.path.realpath(facts[0]), facts[1], facts[2], facts[3], tuple(facts[4:]))
