"""A command of gcc or clang, read just far enough to tell what it compiles."""

from __future__ import annotations

import os

from nvccfix._base.files import read_regular_file
from nvccfix._base.programs import program_name
from nvccfix._command.options import HOST_VALUE_OPTIONS
from nvccfix._command.quoting import split_shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

_RESPONSE_FILE_BYTES = 16 << 20
_DEEPEST_RESPONSE_FILE = 4

_MAY_BE_GLUED = ("-I", "-D", "-U", "-x", "-l", "-isystem", "-iquote", "-idirafter")
_WITH_VALUE = HOST_VALUE_OPTIONS.union(
    _MAY_BE_GLUED, ("-o", "-include", "-include-pch", "-MF", "-MT", "-MQ", "-MJ", "-L", "-Xlinker", "--std")
)
_QUESTIONS = ("--version", "--help", "-print-", "--print-", "-dumpversion", "-dumpfullversion", "-dumpmachine")

_ENDINGS = {
    **dict.fromkeys(("cc", "cp", "cpp", "cxx", "c++", "C", "CPP", "cu"), "c++"),
    **dict.fromkeys(("hh", "hpp", "hxx", "h++", "H"), "c++-header"),
    **dict.fromkeys(("S", "sx"), "assembler-with-cpp"),
    "c": "c",
    "h": "c-header",
}
_LANGUAGES = ("c", "c-header", "c++", "c++-header", "cuda")


class HostCommand:
    """A command of gcc or clang, sorted into options and files.

    `options` are pairs of a name and a value, which is empty for a switch.

    `inputs` map a file to its language, and `linked` are the other files.
    """

    def __init__(self, compiler: str, words: Sequence[str]) -> None:
        self.options: list[tuple[str, str]] = []
        self.inputs: dict[str, str] = {}
        self.linked: list[str] = []
        named = "none"
        remaining = _expanded(words, _DEEPEST_RESPONSE_FILE)
        for word in remaining:
            if word.startswith("-"):
                self.options.append(_option(word, remaining))
                named = self.options[-1][1] if self.options[-1][0] == "-x" else named
            elif named != "none":
                self.inputs[word] = named
            elif language := _language_of(word):
                is_cxx = "++" in program_name(compiler) and language in ("c", "c-header")
                self.inputs[word] = language.replace("c", "c++", 1) if is_cxx else language
            else:
                self.linked.append(word)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]

    def sources(self) -> list[str]:
        """Lists the C, C++ and CUDA that the command compiles or preprocesses.

        A question about the compiler has none.
        """
        if any(name.startswith(_QUESTIONS) or name == "-fpreprocessed" for name, _ in self.options):
            return []
        found = [path for path, language in self.inputs.items() if language in _LANGUAGES and path != os.devnull]
        # Linker scripts and other text go through the preprocessor as well.
        return list(filter(_language_of, found)) if self.values("-E") else found

    @property
    def is_cxx(self) -> bool:
        return any(self.inputs[source].startswith(("c++", "cuda")) for source in self.sources())

    @property
    def is_from_nvcc(self) -> bool:
        return "__NVCC__" in self.values("-D") or any(".cudafe1." in path for path in self.inputs)

    @property
    def uses_precompiled_header(self) -> bool:
        """Tells whether -include names a precompiled header. One is ignored unless it is included first."""
        if any(language.endswith("-header") for language in self.inputs.values()):
            return False
        folders = ["", *self.values("-iquote", "-I")]
        headers = (os.path.join(folder, name) for name in self.values("-include") for folder in folders)
        return any(os.path.exists(header + ending) for header in headers for ending in (".gch", ".pch"))


def _language_of(path: str) -> str:
    return _ENDINGS.get(os.path.splitext(path)[1][1:], "")


def _option(word: str, remaining: Iterator[str]) -> tuple[str, str]:
    if word in _WITH_VALUE:
        return word.replace("--std", "-std"), next(remaining, "")
    if word.startswith(("-std=", "--std=")):
        return "-std", word.partition("=")[2]
    name = next((name for name in _MAY_BE_GLUED if word.startswith(name)), word)
    return name, word[len(name) :]


def _expanded(words: Sequence[str], depth: int) -> Iterator[str]:
    for word in words:
        if word.startswith("@") and depth and os.path.isfile(word[1:]):
            text = os.fsdecode(read_regular_file(word[1:], _RESPONSE_FILE_BYTES) or b"")
            yield from _expanded(split_shell(text), depth - 1)
        else:
            yield word
