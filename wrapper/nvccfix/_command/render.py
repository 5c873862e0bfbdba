"""Turns a Command back into words, options files and environment changes."""

from __future__ import annotations

from nvccfix._base.files import digest
from nvccfix._command import options_file
from nvccfix._command.model import Argument, ArgumentSource, Command, FileReference

# Relative, so that the command is the same in every build folder and a shared compiler cache hits.
FILES_FOLDER = ".nvccfix"

# CreateProcess takes 32,767 characters. The rest is room for quotes, nvcc's path and a compiler cache.
_WINDOWS_LINE_LIMIT = 30_000


class Rendering:
    def __init__(self, command: Command) -> None:
        self.words: list[str] = []
        self.files: dict[str, str] = {}
        self.environment = dict(command.environment)
        self._windows = command.windows

    def add(self, arguments: list[Argument]) -> None:
        self.words += [word for argument in arguments if not _is_expanded(argument) for word in argument.words]

    def add_as_file(self, arguments: list[Argument]) -> None:
        """Adds arguments by way of a new options file.

        An argument that no options file can spell goes on the command line between two files, which keeps order.
        """
        lines: list[str] = []
        for argument in arguments:
            if _is_expanded(argument):
                continue
            if line := self._spell(argument):
                lines.append(line)
            else:
                self._write(lines)
                self.words += argument.words
                lines = []
        self._write(lines)

    def _spell(self, argument: Argument) -> str | None:
        if argument.is_verbatim:
            return " ".join(argument.tokens)
        tokens = [options_file.spell_word(word, self._windows) for word in argument.words]
        return None if None in tokens else " ".join(filter(None, tokens))

    def _write(self, lines: list[str]) -> None:
        if lines:
            text = "\n".join(lines) + "\n"
            path = f"{FILES_FOLDER}/{digest(text)}.rsp"
            self.files[path] = text
            self.words += ["--options-file", path]  # as one word, ccache would not hash the content


def _is_expanded(argument: Argument) -> bool:
    return isinstance(argument, FileReference) and not argument.is_unread


def render(original: Command, command: Command, use_files: bool = True) -> Rendering:
    """Turns a repaired command into words, options files and changed variables.

    An options file or variable that no repair touched stays as it is. An edited variable moves to the command line,
    where a compiler cache can see it.
    """
    rendering = Rendering(command)
    edited_variables = {origin.name for origin, _ in _by_origin(original.arguments) if origin and origin.is_variable}
    for origin, arguments in _by_origin(command.arguments):
        if origin is None:
            rendering.add(arguments)
        elif origin.is_variable and arguments == origin.arguments:
            edited_variables.remove(origin.name)
        elif (
            isinstance(arguments[0], FileReference) and arguments[1:] == origin.arguments[1:] and not origin.is_variable
        ):
            rendering.words += arguments[0].words
        elif use_files and not origin.is_variable:
            rendering.add_as_file(arguments)
        else:
            rendering.add(arguments)
    rendering.environment.update(dict.fromkeys(sorted(edited_variables), ""))
    if use_files and command.windows and sum(len(word) + 3 for word in rendering.words) > _WINDOWS_LINE_LIMIT:
        from nvccfix._command.parse import parse_words

        words, rendering.words = rendering.words, []
        rendering.add_as_file(parse_words(words))
    return rendering


def _by_origin(arguments: list[Argument]) -> list[tuple[ArgumentSource | None, list[Argument]]]:
    runs: list[tuple[ArgumentSource | None, list[Argument]]] = []
    for argument in arguments:
        if not runs or runs[-1][0] is not argument.origin:
            runs.append((argument.origin, []))
        runs[-1][1].append(argument)
    return runs
