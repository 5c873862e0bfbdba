"""What `check` looks for in one CMake command."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nvccfix._cmake.backslashes import Use, faulty_paths
from nvccfix._cmake.source import Invocation, Word
from nvccfix._command.msvc_options import is_compiler_option

_PATH_COMMANDS = re.compile(
    r"(\w+_)?(include|link)_directories|add_subdirectory|include|find_(path|file|library|program)"
    r"|(cuda_)?add_(library|executable)|target_(sources|link_libraries)|configure_file|aux_source_directory"
    r"|file (GLOB|GLOB_RECURSE|COPY|COPY_FILE|INSTALL|MAKE_DIRECTORY|REMOVE|REMOVE_RECURSE|RENAME|TO_CMAKE_PATH|READ)"
)
_TEXT_COMMANDS = re.compile(r"message|string|option|cmake_language|file .*")
_TEXT_KEYWORDS = ("DOC", "COMMENT", "CODE", "echo")
_REGEX_KEYWORDS = ("MATCHES", "REGEX", "MATCH", "MATCHALL", "REPLACE", "INCLUDE", "EXCLUDE")
_FLAG_COMMANDS = ("add_compile_options", "add_definitions", "target_compile_options")
_CUDA_FLAG_VARIABLE = re.compile(r"(CMAKE_CUDA_FLAGS|CUDA_NVCC_FLAGS)(_\w+)?")

_IF_IT_IS_A_PATH = "In a path, write a slash. A real backslash is written twice. --fix leaves this alone."


@dataclass
class CMakeFault:
    """One fault in a CMake file. `backslashes` are the positions that `--fix` turns into slashes."""

    rule: str
    position: int
    message: str
    advice: str
    severity: str = "error"
    backslashes: list[int] = field(default_factory=list)


def find_faults(invocation: Invocation) -> Iterator[CMakeFault]:
    previous = ""
    for word in invocation.arguments:
        if "\\" in word.text:
            for path in faulty_paths(word, _use(invocation, previous)):
                advice = "Write the path with slashes." if path.separators else _IF_IT_IS_A_PATH
                yield CMakeFault(
                    "include-backslash", path.position, path.message, advice, path.severity, path.separators
                )
        previous = word.text
    yield from _leaking_flags(invocation)


def _use(invocation: Invocation, previous: str) -> Use:
    """Tells what the command does with the argument that follows `previous`."""
    command = f"file {invocation.arguments[0].text}" if invocation.name == "file" else invocation.name
    if previous in _REGEX_KEYWORDS or previous.upper().endswith(("_REGEX", "REGULAR_EXPRESSION")):
        return Use.PATTERN
    if previous in _TEXT_KEYWORDS:
        return Use.TEXT
    if _PATH_COMMANDS.fullmatch(command) or (invocation.name == "file" and previous in ("WRITE", "APPEND", "STRINGS")):
        return Use.PATH
    return Use.TEXT if _TEXT_COMMANDS.fullmatch(command) else Use.UNKNOWN


def _leaking_flags(invocation: Invocation) -> Iterator[CMakeFault]:
    words = invocation.arguments
    sets_cuda_flags = invocation.name in ("set", "list", "string") and any(
        _CUDA_FLAG_VARIABLE.fullmatch(word.text) for word in words[:2]
    )
    if not sets_cuda_flags and invocation.name not in _FLAG_COMMANDS:
        return
    for previous, word in zip([Word(0, ""), *words], words, strict=False):
        if re.search(r"COMPILE_LANG|Xcompiler|compiler-options", word.text) or "Xcompiler" in previous.text:
            continue
        for flag in re.finditer(r'(?<![^\s";:])/[^\s";>]+', word.text):
            if is_compiler_option(flag[0]):
                advice = (
                    f"Write -Xcompiler={flag[0]}"
                    if sets_cuda_flags
                    else f"Write $<$<COMPILE_LANGUAGE:C,CXX>:{flag[0]}>"
                )
                message = f"{flag[0]} also reaches nvcc, which takes it for a file"
                yield CMakeFault(
                    "msvc-flag", word.start + flag.start(), message, f"{advice}, or build with nvccfix.", "note"
                )
