"""Lets an older CUDA compile against a new glibc.

**Symptom.** `exception specification is incompatible with that of previous function "cospi"`, or `"rsqrt"`, in every
CUDA file. Another gcc does not help.

**Cause.** glibc 2.41 added `sinpi` and `cospi`, and 2.42 added `rsqrt`. CUDA declares them differently, until 13.0 and
13.2. nvccfix puts one header in front of glibc's, which gives its declarations other names. The toolkit is not
patched, and the code that nvcc generates is the same.

    nvcc -c k.cu
    nvcc -c k.cu -I.../headers/glibc-math/first

**Holds back** unless an empty file fails in that way with the command's host compiler, sysroot and C library.
"""

from __future__ import annotations

import os

from nvccfix._base.paths import headers_folder
from nvccfix._command.model import UNKNOWN, Argument
from nvccfix._command.quoting import spell_path
from nvccfix._rules.finding import Finding
from nvccfix._toolchain import gnu
from nvccfix._toolchain.cache import HOUR, remember

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nvccfix._command.model import Command
    from nvccfix._rules.finding import Context

# A folder with one of these holds a C library, or the project's own way round the clash.
_DECIDING_HEADERS = ("bits/mathcalls.h", "features.h", "math.h", "crt/math_functions.h")
_HOST_FOLDER_OPTIONS = ("--sysroot", "-isysroot", "-isystem", "-idirafter", "-I")


def repair(command: Command, context: Context) -> Iterator[Finding]:
    overlay = os.path.join(headers_folder("glibc-math"), "first")
    if command.has("-E", "-M", "-MM") or "cu" not in map(command.language, command.sources()):
        return
    toolkit, compiler = context.toolchain.toolkit(command.nvcc), gnu.locate(command.host_compiler)
    if not toolkit.root or not compiler or overlay in command.include_folders():
        return
    options, folders = _library_options(command, context)

    def ask() -> bool | None:
        from nvccfix._toolchain.glibc import clashes

        return clashes(os.path.abspath(toolkit.nvcc), os.path.abspath(compiler), options)

    headers = [f"{folder}/{name}" for folder in folders for name in (*_DECIDING_HEADERS, "usr/include/features.h")]
    depends_on = (toolkit.nvcc, compiler, "/usr/include/features.h", *headers)
    question = ("glibc-math", toolkit.nvcc, compiler, options, command.variable("CPLUS_INCLUDE_PATH"))
    if remember(question, depends_on, ask, lambda _: 24 * HOUR):
        message, argument = (
            f"glibc declares math functions differently from {toolkit}",
            Argument.of("-I", spell_path(overlay)),
        )
        later = command.find("-I")[:1]
        yield Finding(message, {each: [argument, each] for each in later}, [] if later else [argument])


def _library_options(command: Command, context: Context) -> tuple[tuple[str, ...], list[str]]:
    """Gives the options that choose the C library and what it declares, and their folders.

    They are fit for another working folder.
    """

    def deciding(folders: list[str]) -> list[str]:
        found = {each for name in _DECIDING_HEADERS for each in context.toolchain.folders_with(name, folders)}
        return [os.path.abspath(folder) for folder in folders if folder in found]

    searched = [("-I", folder) for folder in deciding(command.paths("-I"))]
    searched += [("-I", folder) for folder in deciding((command.variable("CPATH") or "").split(":")) if folder]
    searched += [("-isystem", folder) for folder in deciding(command.paths("-isystem"))]
    arguments = [Argument.of(option, spell_path(folder)) for option, folder in searched]
    arguments += [each for each in command.find("-D", "-U") if each.value.startswith("_")]
    folders = [folder for _, folder in searched]
    # nvcc may forward an option that it does not know, such as --sysroot.
    words = iter([*command.host_words(), *(word for each in command.find(UNKNOWN) for word in each.words)])
    for word in words:
        if option := next((each for each in _HOST_FOLDER_OPTIONS if word.startswith(each)), ""):
            folder = os.path.abspath(word.removeprefix(option).removeprefix("=") or next(words, ""))
            if "sysroot" in option or deciding([folder]):
                folders.append(folder)
                arguments.append(Argument.for_host([option, folder], windows=False))
        elif word.startswith(("-D_", "-U_", "-nostdinc")):
            arguments.append(Argument.for_host([word], windows=False))
    return tuple(word for argument in arguments for word in argument.words), folders
