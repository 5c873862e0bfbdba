"""Cuts a CMake source into commands and arguments that know where they lie in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cmake_parser.lexer import tokenize

# A quoted Windows folder whose trailing backslash escapes the closing quote. Read as written, it derails the file.
_ESCAPED_END = re.compile(
    r"""((?<![^\s(=IL])"
    (?: (?:[-/]I)?[A-Za-z]:(?:[\\/][^\\/"\n]+)*  # a drive and its folders
      | (?=(?:[^\\"\n]|\\[^"\n])*?\\(?![trn])[A-Za-z0-9]) [^"\n]*[^\\"\s]  # or text that CMake would reject anyway
    ))\\(?="(?:[\s)](?:[^"\n]*"[^"\n]*")*[^"\n]*)$)""",
    re.VERBOSE,
)
_LONGEST_LINE = 2000  # the search takes time that grows with the square of a line's length


class CMakeSyntaxError(Exception):
    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position


@dataclass
class Word:
    """An argument as written, quotes included."""

    start: int
    text: str


@dataclass
class Invocation:
    name: str
    arguments: list[Word]


def _masked(text: str) -> str:
    """Gives a copy of the same length without what cmake-parser trips over, such as a comment that starts `#[note]`."""
    text = re.sub(r"#\[(?!=*\[)", "# ", text)
    lines = text.split("\n")
    return "\n".join(_ESCAPED_END.sub(r"\1/", line) if len(line) < _LONGEST_LINE else line for line in lines)


def invocations(text: str) -> Iterator[Invocation]:
    """Yields the commands of a CMake source. Bracket arguments are left out, since they have no escapes."""
    name, depth, opened = "", 0, 0
    spans: list[tuple[int, int]] = []
    for token in tokenize(_masked(text)):
        start, end = token.span.start, token.span.stop
        if token.kind in ("UNPARSEABLE", "UNMATCHED_BRACKET"):
            raise CMakeSyntaxError("a quote or bracket is never closed", start)
        if token.kind == "LPAREN":
            opened, depth = opened if depth else start, depth + 1
        elif token.kind == "RPAREN":
            depth -= 1
            if depth < 0:
                raise CMakeSyntaxError("this parenthesis closes nothing", start)
            if not depth:
                yield Invocation(name, [Word(first, text[first:last]) for first, last in spans])
                spans = []
        elif token.kind in ("RAW", "QUOTED"):
            if not depth:
                name = text[start:end].lower()
            elif spans and spans[-1][1] == start:  # such as -I"C:/a b"
                spans[-1] = (spans[-1][0], end)
            else:
                spans.append((start, end))
    if depth:
        raise CMakeSyntaxError("this parenthesis is never closed", opened)
