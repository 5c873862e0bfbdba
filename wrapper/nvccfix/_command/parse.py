"""Reads words into a Command the way nvcc does, but reads through the faults that a rule can repair."""

from __future__ import annotations

from nvccfix._base import limits
from nvccfix._command.model import (
    APPEND_VARIABLE,
    INPUT,
    PREPEND_VARIABLE,
    UNKNOWN,
    Argument,
    ArgumentSource,
    Command,
    FileReference,
)
from nvccfix._command.options import GLUED, HOST_VALUE_OPTIONS, OPTIONAL_VALUES, SHORT_NAMES, TAKES_VALUE
from nvccfix._command.quoting import BLANKS, read_paths, split_blanks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Protocol

    class Disk(Protocol):
        """Where options files are read from."""

        def exists(self, path: str) -> bool: ...
        def read_options_file(self, path: str, limit: int) -> bytes | None: ...


class ParseError(Exception):
    """A command that nvccfix cannot read, or will not because it is past a limit."""


def parse_words(words: Sequence[str]) -> list[Argument]:
    """Groups words into arguments. Options files stay closed."""
    arguments = []
    index = 0
    while index < len(words):
        argument = _parse_argument(words[index], words[index + 1] if index + 1 < len(words) else None)
        arguments.append(argument)
        index += len(argument.words)
    return arguments


def _parse_argument(word: str, following: str | None) -> Argument:
    if word[:2] in ("-D", "-I") and word[2:3] not in "=":  # most of any command
        return Argument(SHORT_NAMES[word[:2]], word[2:], (word,))
    if word[:1] != "-" or word == "-":
        return Argument(INPUT, word, (word,))
    if name := SHORT_NAMES.get(word):
        if name not in TAKES_VALUE or _stands_alone(word, following):
            return Argument(name, "", (word,))
        if following is None:
            raise ParseError(f"{word} is not followed by a value")
        return Argument(name, following, (word, following))
    head, _, value = word.partition("=")
    if (name := SHORT_NAMES.get(head, "")) in TAKES_VALUE:
        return Argument(name, value, (word,))
    if word in HOST_VALUE_OPTIONS:
        if following and following not in SHORT_NAMES:
            return Argument(UNKNOWN, following, (word, following))
    elif word[:2] in GLUED:
        return Argument(word[:2], word[2:], (word,))
    return Argument(UNKNOWN, "", (word,))


def _stands_alone(word: str, following: str | None) -> bool:
    """Tells whether an option has no value here, so that the next word is an argument of its own.

    gcc's -O and -Werror have no value. nvcc's would swallow the next word and fail on it.
    """
    if SHORT_NAMES[word] in OPTIONAL_VALUES:
        return following is None or following.startswith("-")
    if word == "-O":
        return not (following or "").isdigit()
    return word == "-Werror" and (following is None or following.startswith(("-", "/", "@")) or "." in following)


def parse_command(
    nvcc: str, words: Sequence[str], windows: bool, environment: Mapping[str, str], disk: Disk
) -> Command:
    reader = _Reader(windows, disk)
    arguments = reader.variable(PREPEND_VARIABLE, environment)
    for argument in reader.count(words):
        if reader.names_files(argument):
            arguments += _adopt(reader.expand(argument, depth=1), argument.value)
        else:
            arguments.append(argument)
    arguments += reader.variable(APPEND_VARIABLE, environment)
    return Command(nvcc, arguments, windows, environment, {})


def _adopt(arguments: list[Argument], name: str) -> list[Argument]:
    origin = ArgumentSource(name)
    origin.arguments = list(arguments)
    for argument in arguments:
        argument.origin = origin
    return arguments


class _Reader:
    """Expands options files, and keeps the count that the limits need."""

    def __init__(self, windows: bool, disk: Disk) -> None:
        self._windows = windows
        self._disk = disk
        self._words = self._bytes = self._files = 0

    def count(self, words: Sequence[str]) -> list[Argument]:
        self._words += len(words)
        if self._words > limits.COMMAND_WORDS:
            raise ParseError(f"the command has more than {limits.COMMAND_WORDS:,} words, which is the limit")
        return parse_words(words)

    def variable(self, name: str, environment: Mapping[str, str]) -> list[Argument]:
        if not (text := environment.get(name)):
            return []
        try:
            arguments = self.count(split_blanks(text))
        except (ValueError, ParseError) as error:
            raise ParseError(f"cannot read {name}: {error}") from error
        return _adopt([each for argument in arguments for each in self.expand(argument, depth=1)], name)

    def expand(self, argument: Argument, depth: int) -> list[Argument]:
        if not self.names_files(argument):
            return [argument]
        paths = read_paths(argument.value, self._windows) if argument.option == "-optf" else [argument.value[1:]]
        if depth > limits.OPTIONS_FILE_DEPTH:
            raise ParseError(f"options files nest more than {limits.OPTIONS_FILE_DEPTH} deep at {argument.value}")
        reference = FileReference(argument.value, argument.words)
        reference.tokens = argument.tokens
        expanded: list[Argument] = [reference]
        for path in paths:
            try:
                contents = self._read(path, reference)
            except OSError as error:
                raise ParseError(f"cannot read options file {path}: {error.strerror}") from error
            except (ValueError, ParseError) as error:
                raise ParseError(f"cannot read options file {path}: {error}") from error
            for inner in contents:
                if inner.option in (INPUT, "-optf"):
                    expanded += self.expand(inner, depth + 1)
                else:
                    expanded.append(inner)
        return [reference] if reference.is_unread else expanded  # nvcc will open every file of the list itself

    def names_files(self, argument: Argument) -> bool:
        if argument.option == INPUT and argument.value.startswith("@"):
            return self._disk.exists(argument.value[1:]) and not self._disk.exists(argument.value)
        return argument.option == "-optf"

    def _read(self, path: str, reference: FileReference) -> list[Argument]:
        from nvccfix._command import options_file

        content = self._disk.read_options_file(path, limits.OPTIONS_FILE_BYTES)
        if content is None:
            reference.is_unread = True
            return []
        self._charge(len(content))
        reference.is_encoded |= options_file.needs_decoding(content)
        text = options_file.decode(content)
        if text.endswith("\\") or any("\\" + character in text for character in '"' + BLANKS):
            from nvccfix._command.trailing_backslash import mend_trailing_backslashes

            written, text = text, mend_trailing_backslashes(text, self._windows)
            reference.swallows_text |= text != written
        if reference.is_at_file:
            pairs = options_file.split_at_file(text, self._windows)
            tokens, words = [token for token, _ in pairs], [word for _, word in pairs]
        else:
            tokens = options_file.split_tokens(text, self._windows)
            words = [options_file.read_token(token, self._windows) for token in tokens[: limits.COMMAND_WORDS + 1]]
        arguments = self.count(words)
        position, is_plain = 0, not (reference.is_at_file or self._windows)
        for argument in arguments:
            argument.tokens = tuple(tokens[position : position + len(argument.words)])
            argument.is_verbatim = is_plain or all(
                options_file.is_verbatim(token, word, self._windows)
                for token, word in zip(argument.tokens, argument.words, strict=True)
            )
            position += len(argument.words)
        return arguments

    def _charge(self, size: int) -> None:
        self._files += 1
        self._bytes += size
        if size > limits.OPTIONS_FILE_BYTES:
            raise ParseError(f"it is larger than {limits.describe_size(limits.OPTIONS_FILE_BYTES)}, which is the limit")
        if self._bytes > limits.EXPANSION_BYTES or self._files > limits.EXPANSION_FILES:
            most = f"{limits.describe_size(limits.EXPANSION_BYTES)} or {limits.EXPANSION_FILES:,} files"
            raise ParseError(f"the options files add up to more than {most}, which is the limit")
