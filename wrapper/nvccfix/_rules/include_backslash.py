r"""Turns backslashes in include paths into slashes.

**Symptom.** `v.h: No such file or directory` for a header that is there, `Unterminated quoted string`,
`Stray '"' character`, or CMake's `Invalid character escape '\i'`.

**Cause.** On Linux a backslash is no separator, and an options file swallows it. A trailing one escapes the quote after
it: on Windows, `-I"C:\dir\" -DX` makes the rest of the line part of the path. CMake reads `\i` as an escape.

    nvcc -IC:/CUDA/v9.0\include -isystem sdk\inc\ -c k.cu
    nvcc -IC:/CUDA/v9.0/include -isystem sdk/inc/ -c k.cu

It covers `-I`, `-isystem`, `-include`, and on Linux the host compiler's own include options. `\\server\share` becomes
`//server/share`. For paths in CMake files, see `nvccfix check`.

**Holds back** for defines, escapes such as `\,`, `\\?\` paths, and a folder whose real name holds a backslash.
"""

from __future__ import annotations

from nvccfix._command.model import UNKNOWN, Argument, Command
from nvccfix._command.options import HOST_INCLUDES, INCLUDES
from nvccfix._command.parse import parse_words
from nvccfix._command.quoting import read_path, scan, split_paths
from nvccfix._rules.finding import Context, Finding
from nvccfix._rules.registry import includes_with_backslashes, swallowing_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence


# After a backslash, these are being escaped, not starting a name.
ESCAPED_ON_LINUX = " \t,\"'$`#&;|<>*?!()[]{}"
_LONGEST_PATH = 4096
_HOST_OPTIONS = (*INCLUDES, *HOST_INCLUDES)


def repair(command: Command, context: Context) -> Iterator[Finding]:
    for reference in swallowing_files(command):
        yield Finding(f"a trailing backslash in {reference.value} swallows what follows it", {reference: []})
    for argument in includes_with_backslashes(command):
        # An options file has eaten its backslashes by the time nvcc has words, so look at what was written.
        written = (argument.tokens or argument.words)[-1]
        if replacement := _mended(argument, written, command, context):
            yield Finding(f"backslashes in {argument}", {argument: [replacement]})


def swallowed_line(garbled: Sequence[str], intended: Sequence[str]) -> Finding:
    """Makes the finding for a Windows command line that was cut into words again before it was parsed."""
    first = next((meant for word, meant in zip(garbled, intended, strict=False) if word != meant), intended[-1])
    finding = Finding(f"the backslash that ended {first} escaped its closing quote")
    finding.rule, finding.fixed = "include-backslash", True
    return finding


def _mended(argument: Argument, written: str, command: Command, context: Context) -> Argument | None:
    folders = ["", *(f"{folder}/" for folder in command.paths("-I"))] if argument.option == "-include" else [""]

    def is_real(name: str) -> bool:
        return not command.windows and any(context.toolchain.exists(folder + name) for folder in folders)

    def mend(path: str) -> str:
        return with_slashes(path, '"' if command.windows else ESCAPED_ON_LINUX, is_real)

    if argument.option in INCLUDES and is_real(read_path(argument.value, command.windows)):
        return None
    start = _value_start(argument, written)
    if argument.option in INCLUDES:
        text = ",".join(map(mend, split_paths(written[start:], command.windows)))
    else:
        text = _in_host_flags(written[start:], mend, argument.words[0] if len(argument.words) > 1 else "")
    if text == written[start:]:
        return None
    word = written[:start] + text
    if argument.tokens:
        from nvccfix._command.options_file import read_token

        word = read_token(word, command.windows)
    return parse_words([*argument.words[:-1], word])[0]


def _value_start(argument: Argument, written: str) -> int:
    name = "" if argument.option == UNKNOWN else argument.before_value
    return written.find(name) + len(name)


def _in_host_flags(text: str, mend: Callable[[str], str], previous: str) -> str:
    """Mends the include paths among the host compiler's flags, and keeps all that lies between them."""
    pieces, position = [], 0
    for unquoted in scan(text.replace('"', "_"), " ,", " ,"):
        flag = text[position : position + len(unquoted)]
        bare = flag.lstrip("\"'")
        option = next((option for option in _HOST_OPTIONS if bare.startswith(option)), "")
        start = len(flag) - len(bare) + len(option)
        position += len(flag) + 1
        is_path = option or previous in _HOST_OPTIONS
        pieces += [flag[:start] + mend(flag[start:]) if is_path else flag, text[position - 1 : position]]
        previous = bare.rstrip("\"'") or previous
    return "".join(pieces)


def with_slashes(path: str, escaped: str, is_real: Callable[[str], bool]) -> str:
    bare = path.lstrip('"')
    if bare.lstrip("\\").startswith(("?\\", ".\\")) and bare.startswith("\\\\"):
        return path
    # Keep the longest start that names something real; a backslash in it belongs to a name.
    ends = [
        end for end in range(path.find("\\") + 1, min(len(path), _LONGEST_PATH) + 1) if path[end : end + 1] in ("", "/")
    ]
    kept = next((end for end in reversed(ends) if is_real(read_path(path[:end], windows=False))), 0)
    mended = path[:kept]
    run = 0
    for character in [*path[kept:], ""]:
        if character == "\\":
            run += 1
            continue
        if run and character and character in escaped and (run % 2 or character != '"'):
            mended += "\\" * run
        elif run:
            # However often a separator was doubled, it is one. Only a UNC path starts with two.
            mended += "//" if run > 1 and mended in ("", '"') else "/"
        mended += character
        run = 0
    return mended
