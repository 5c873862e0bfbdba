"""Tells a path's backslashes from a pattern's and from real escapes.

A path is first shown to be faulty by one backslash that can only be a separator. Then each of its other backslashes is
judged, and it is mended whole or not at all.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from nvccfix._cmake.source import Word


class Use(Enum):
    """What a command does with an argument."""

    PATH = auto()
    TEXT = auto()
    PATTERN = auto()
    UNKNOWN = auto()


class _Role(Enum):
    SEPARATOR = auto()
    ESCAPE = auto()
    DOUBTFUL = auto()


@dataclass
class FaultyPath:
    """A backslash fault in one argument. `separators` is empty unless the path can surely be mended."""

    position: int
    message: str
    severity: str = "error"
    separators: list[int] = field(default_factory=list)


# A list item or a flag. A path may hold blanks, but none of them is followed by a flag.
_PIECE = re.compile(r'(?:\\"(?=[\s)]|$)|\\[^"]|[^\\";\s]|[ \t]+(?=[^-/\s"]|-[ \d]))+')
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_REJECTED = re.compile(r"(?![trn])[A-Za-z0-9]")

_FLAG = r"(?:[-/][IL]|-isystem[= ]?|-D\w+=|--?[\w-]+=|/LIBPATH:|\$<\w+:)"
_DRIVE = r"[A-Za-z]:[\\/]"
_FOLDER_VARIABLE = r"\$(?:ENV\{[^}]*|\{\w*(?i:DIR|DIRECTORY|FOLDER|ROOT|PATH|HOME|PREFIX|SDK))\}"
_STARTS_AT_DRIVE = re.compile(rf"{_FLAG}?{_DRIVE}")
_STARTS_AT_SERVER = re.compile(rf"({_FLAG}?)\\\\(?:[\w.$-]+|\?|\$\{{\w+\}})\\(?!\\)")
_STARTS_AS_PATH = re.compile(rf"{_FLAG}?(?:{_DRIVE}|{_FOLDER_VARIABLE}|\.\.?[\\/])|[-/]I|-isystem")
_LATER_PATH = re.compile(rf"(?<!\w){_DRIVE}|\s{_FOLDER_VARIABLE}")
_PATTERN_SYNTAX = re.compile(r"[?^|]|\.[*+]|\$$|\\[dDsSwW](?![\w.-])|[])][*+]|\[[^]]*\w-\w")
_BETWEEN_NAMES = re.compile(r"[\w.}:)\]+]\\\w[\w.-]")

# Names that start with t, r or n, and make no word without that letter. Nobody means a lone carriage return either.
_WELL_KNOWN_NAME = re.compile(
    r"(?:tools?|toolkit|toolchains?|tests?|testing|third[_-]?party|thrust|tmp|temp|templates?|targets?|tbb|torch"
    r"|tensorrt|trunk|tutorials?|new|native|nccl|ninja|node_modules|nsight|numpy|nvcc|nvidia|nvml|nvtx|nvvm|r[a-z]{2,})"
    r"(?![a-z ])"
)
_OTHER_NAME = re.compile(r"\*\.\w|\.\.(?:[\\/]|$)|_\w|[^\x00-\x7f](?<=\w)")
_LOWER_CASE_NAME = re.compile(r"[trn][a-z0-9_]")
_DOUBTFUL_NAME = re.compile(r"[trn][a-z0-9_]|\$\w*\{|\.\w|\*")

# Longer text is no path on any system, and judging it would take time that grows with its square.
_LONGEST_PATH = 4096


def faulty_paths(word: Word, use: Use) -> Iterator[FaultyPath]:
    for match in _PIECE.finditer(word.text):
        if "\\" in match[0] and len(match[0]) <= _LONGEST_PATH and (found := _Piece(word, match, use).fault()):
            yield found


class _Piece:
    def __init__(self, word: Word, match: re.Match[str], use: Use) -> None:
        self.text = match[0].lstrip()
        self.start = word.start + match.end() - len(self.text)
        self.use = use
        self.is_quoted = 0 <= word.text.find('"') < match.start()
        self.server = _STARTS_AT_SERVER.match(self.text)
        self.starts_as_path = bool(use is Use.PATH or self.server or _STARTS_AS_PATH.match(self.text))
        # Only the argument's closing quote can have been escaped by mistake.
        ends_argument = match.end() == len(word.text) and word.text.count('"') - word.text.count('\\"') == 1
        never_separators = "\\\r\n )" + ("" if ends_argument else '"') + ("" if self.is_quoted else "(#")
        self.escapes = [
            escape
            for escape in _ESCAPE.finditer(self.text)
            if escape[1] not in never_separators and not (escape[1] == "(" and "\\)" in self.text)
        ]

    def fault(self) -> FaultyPath | None:
        if rejected := next((escape for escape in self.escapes if _REJECTED.match(escape[1])), None):
            return self._rejected(rejected)
        if self.use is Use.PATTERN or _PATTERN_SYNTAX.search(self.text):
            return None
        if sure := next(filter(self._is_surely_separator, self.escapes), None):
            return self._mended(sure, f"CMake silently reads {sure[0]} as an escape in the path {self.text}")
        if self.starts_as_path and self.use is not Use.TEXT:
            for escape in self.escapes:
                rest, before = self._after(escape), self.text[: escape.start()]
                # People who write slashes also escape a dot or a `$` that needs to last.
                could_separate = escape[1] in "trn" or ("/" not in before and not re.fullmatch(_FLAG, before))
                if could_separate and _DOUBTFUL_NAME.match(rest):
                    message = f"CMake reads {escape[0]} as an escape in {self.text}, which may be a path"
                    return FaultyPath(self.start + escape.start(), message, "note" if " " in rest else "warning")
        return None

    def _rejected(self, escape: re.Match[str]) -> FaultyPath | None:
        """Words the fault for an escape that CMake rejects, and mends it if the text is a path.

        CMake refuses the file anyway, so little evidence of a path is needed.
        """
        is_pattern = self.use is Use.PATTERN or _PATTERN_SYNTAX.search(self.text)
        if self.use is Use.PATH or self.server or _STARTS_AT_DRIVE.match(self.text):
            is_path = self.use is not Use.PATTERN or not _PATTERN_SYNTAX.search(self.text)
        else:
            is_path = not is_pattern and bool(self.starts_as_path or _BETWEEN_NAMES.search(self.text))
        if is_path:
            return self._mended(escape, f"CMake rejects the escape {escape[0]} in the path {self.text}")
        if self.use is Use.PATTERN:
            return None
        return FaultyPath(self.start + escape.start(), f"CMake rejects the escape {escape[0]} in {self.text}")

    def _mended(self, first: re.Match[str], message: str) -> FaultyPath:
        roles = {escape: self._role(escape) for escape in self.escapes}
        if doubt := next((escape for escape, role in roles.items() if role is _Role.DOUBTFUL), None):
            return FaultyPath(self.start + first.start(), f"{message}, where {doubt[0]} may be meant as an escape")
        offsets = [escape.start() for escape, role in roles.items() if role is _Role.SEPARATOR]
        if self.server:
            offsets = [self.server.end(1), self.server.end(1) + 1, *offsets]
        return FaultyPath(self.start + offsets[0], message, separators=[self.start + offset for offset in offsets])

    def _after(self, escape: re.Match[str]) -> str:
        return self.text[escape.start() + 1 :]

    def _follows_drive(self, escape: re.Match[str]) -> bool:
        drive = _STARTS_AT_DRIVE.match(self.text)
        return bool(drive and drive.end() == escape.start() + 1)

    def _is_surely_separator(self, escape: re.Match[str]) -> bool:
        """Tells whether this escape, which CMake accepts, shows on its own that the text is a faulty path."""
        rest = self._after(escape)
        is_name = bool(_WELL_KNOWN_NAME.match(rest))
        if self.use is Use.TEXT:
            return is_name and bool(_STARTS_AT_DRIVE.match(self.text))
        if self.text[: escape.start()].endswith("/") and escape[1] not in "trn":
            return False
        if self.use is Use.PATH and escape[1] in "trn*":
            return True
        if self._follows_drive(escape):  # `X:\tvalue` may be a label
            return is_name or escape[1] not in "trn;"
        if escape[1] == '"':
            return bool(_STARTS_AT_DRIVE.match(self.text))
        if self.starts_as_path:
            return is_name or bool(_OTHER_NAME.match(rest))
        return is_name and escape[1] != "r" and escape.start() > 0 and " " not in self.text

    def _role(self, escape: re.Match[str]) -> _Role:
        """Tells whether a backslash is a separator or an escape, in a path that is known to be faulty."""
        rest = self._after(escape)
        if escape[1] == ";":
            return _Role.SEPARATOR if _STARTS_AS_PATH.match(rest[1:]) or rest == ";" else _Role.DOUBTFUL
        if escape[1] == "$":  # text may be code that is to be expanded later
            is_doubtful = self.use is Use.TEXT or self.text[: escape.start()][-1:] in ("", " ", "=", "/", "(")
            return _Role.DOUBTFUL if is_doubtful else _Role.SEPARATOR
        if escape[1] not in "trn" or self._is_surely_separator(escape) or _WELL_KNOWN_NAME.match(rest):
            return _Role.SEPARATOR
        name = re.split(r"[\\/]", rest, maxsplit=1)[0]
        goes_on = bool(re.match(r"/|\\(?![trn])", rest[len(name) :]))
        is_prose = self.use is Use.TEXT or not self.starts_as_path
        if not self.starts_as_path and _LATER_PATH.search(rest[1:]):
            return _Role.ESCAPE
        if not _LOWER_CASE_NAME.match(name) and not (goes_on and " " not in name):
            return _Role.ESCAPE if self.use is Use.TEXT else _Role.DOUBTFUL
        if " " in name:
            return _Role.SEPARATOR if goes_on and not is_prose else _Role.DOUBTFUL
        return _Role.SEPARATOR if goes_on or self.use is not Use.TEXT else _Role.DOUBTFUL
