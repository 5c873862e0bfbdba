r"""Makes nvcc read an options file the way its author meant.

**Symptom.** `Don't know what to do with '@flags.rsp'`, an error about a file name that starts with odd bytes, or a
string define that arrives without its quotes.

**Cause.** nvcc does not know `@file`. It reads bytes, so a byte order mark or PowerShell's UTF-16 looks like a file
name. Its quoting is not the shell's, so the `-DNAME="\"text\""` that CMake writes under
`CMAKE_NINJA_FORCE_RESPONSE_FILE` loses both pairs of quotes.

    nvcc @flags.rsp -c k.cu
    nvcc --options-file flags.rsp -c k.cu

A file that nvcc would misread is copied to `.nvccfix/` in a form that it reads. String defines move to the command
line.

**Holds back** for `-Xcompiler @file`, which the host compiler reads, and for a source file really named `@...`.
"""

from __future__ import annotations

from nvccfix._command.model import Argument, Command, FileReference
from nvccfix._command.quoting import escape, spell_path, split_shell
from nvccfix._rules.finding import Context, Finding
from nvccfix._rules.registry import at_inputs, odd_files, quotes_in_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def repair(command: Command, context: Context) -> Iterator[Finding]:
    for reference in odd_files(command):
        if reference.is_unread:
            yield Finding(f"could not read {reference.value}, so what it holds is unchecked")
        elif reference.is_encoded:
            yield Finding(
                f"nvcc cannot read {reference.value}, which is UTF-16 or has a byte order mark", {reference: []}
            )
        else:
            yield Finding(f"nvcc does not read {reference.value}", {reference: _respelled(reference)})
    for argument in quotes_in_files(command):
        if meant := _with_quotes(argument, command.windows):
            yield Finding(f"an options file would lose the quotes in {argument}", {argument: [meant]})
    for argument in at_inputs(command):
        if context.toolchain.exists(argument.value):
            continue
        if context.toolchain.is_local:
            yield Finding(f"{argument.value} names a file that does not exist", is_fatal=True)
        else:
            reference = _reference_to(argument.value[1:])
            reference.is_unread = True
            yield Finding(f"nvcc does not read {argument.value}", {argument: [reference]})


def _respelled(reference: FileReference) -> list[Argument]:
    """Replaces an `@file` with nvcc's own option, if nvcc reads the file as gcc or cl would.

    Otherwise it gives nothing, so that the file is written anew.
    """
    first, *contents = reference.origin.arguments if reference.origin else [reference]
    if first is reference and not reference.swallows_text and all(argument.is_verbatim for argument in contents):
        return [_reference_to(reference.value[1:])]
    return []


def _reference_to(path: str) -> FileReference:
    return FileReference(spell_path(path), ("--options-file", spell_path(path)))


def _with_quotes(argument: Argument, windows: bool) -> Argument | None:
    """Gives the argument as it would be on a command line, if the file spoils it."""
    token = argument.tokens[-1]
    if windows:
        from nvccfix._command.options_file import nvcc_exe_accepts
        from nvccfix._command.windows_line import split_line

        if argument.option == "-D" and nvcc_exe_accepts(token):
            return None
        word = "".join(split_line(token))
    elif argument.option == "-D" and '"' not in argument.value:
        word = "".join(split_shell(token.replace("'", "\0"))).replace("\0", "'")  # a file has no single quoting
    else:
        return None
    value = word[len(argument.before_value) :]
    return argument.with_value(escape(value) if value.count('"') % 2 else value)
