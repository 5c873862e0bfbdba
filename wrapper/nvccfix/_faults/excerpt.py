"""Cuts a log of any size down to the lines that may matter, so that the catalogue's size costs nothing per megabyte."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_END = 256 << 10  # characters at the end that are always read; a shorter log is read whole
_START = 32 << 10
_FOR_EACH_SIGN = 50 << 10  # so that a flood of one kind of line hides no other kind
_BEFORE, _AFTER = 2, 6
_LONG_LINE = 1000

# In the middle of a long log, only lines with one of these are read, and their neighbours. Digits are written as 0.
_SIGNS = (
    *("error:", "error :", "error c0", "error lnk", "error 0", "cmake error", "fatal", "failed", "exception", "*** "),
    *("no such", "not found", "notfound", "not find", "undefined", "unsupported", "not supported", "cannot ", "killed"),
    *("requires", "mismatch", "too long", "too old", "not recognized", "invalid ", "died ", "out of memory", " no "),
    *("nvccfix: ", "is nvidia", "tools, release", "successfully", "have been written", "fehler", "erreur", "错误"),
    "шибка",
    "#error",
    "error stl",
    "error d0",
    "no cuda",
    "no cmake",
    "cmake 0",
    "has been removed",
    "driver version",
    "truncated to",
)

_ATTEMPT, _REPORT = "nvccfix: attempt ", "nvccfix: the build failed with status"
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
# Such a line continues no other. Joined to one, it would no longer be seen as an error.
_EXCEPTION = re.compile(r"(\w+\.)*[A-Z]\w+(Error|Exception):|During handling|Traceback \(")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_PREFIXES = (
    r"\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*Z?\]?",  # CI
    r"\d+>",  # MSBuild
    r"#\d+ [\d.]+ |\d+\.\d{1,3} ",  # Docker
    r"(?:> ?)+",  # a quoted reply
    r"cargo:warning=|warning: [\w-]+@[\d.]+: ",
    r"\[(?:stdout|stderr|build|cmake|rank\d+)\]:?|DEBUG ",
    r"[│┃]",
    r"\(\w+ pid=\d+\)|ERROR \d\d-\d\d \d\d:\d\d:\d\d \[?[\w./]+:\d+]",  # vLLM and Ray
    r"E(?= {3})",  # pytest
)
_PREFIX = re.compile(f"(?: {{0,40}}(?:{'|'.join(_PREFIXES)})){{1,5}}")
# One stray byte makes a whole UTF-8 log read as a code page. Consoles garble gcc's quotes in the same way.
_GARBLED = {
    quote.encode().decode(page, "replace"): quote
    for quote in "‘’“”"
    for page in ("cp1252", "cp1251", "cp850", "cp866", "cp437", "latin_1")
}
_GARBLED_QUOTE = re.compile("|".join(map(re.escape, _GARBLED)))


@dataclass
class Line:
    """One line of a log.

    `text` has no colours or prefixes, and may lack its middle. `count` includes like lines that were left out.
    """

    number: int
    text: str
    whole: str = ""
    count: int = 1


@dataclass
class Excerpt:
    """The lines of a log's last attempt, in order."""

    lines: list[Line]
    is_from_run: bool


def excerpt(pieces: Iterable[str]) -> Excerpt:
    """Reads a log a piece at a time, and holds little more than one."""
    attempt, is_from_run, report = _Attempt(1), False, None
    for piece in pieces:
        piece = piece.replace("\r\n", "\n").replace("\r", "\n")
        if _ATTEMPT in piece:
            start = piece.find("\n", piece.rfind(_ATTEMPT)) + 1 or len(piece)
            attempt, piece = _Attempt(attempt.number_after(piece[:start])), piece[start:]
            is_from_run, report = True, None
        if _REPORT in piece:
            is_from_run, report = True, attempt.number_after(piece[: piece.rfind(_REPORT)])
        attempt.add(piece)
    # What `run` itself says about a failure quotes it, and would count twice.
    return Excerpt([line for line in attempt.lines() if not report or line.number < report], is_from_run)


def cleaned(text: str) -> str:
    text = _COLOUR.sub("", text).replace("\xa0", " ")
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    return text if text.isascii() else _GARBLED_QUOTE.sub(lambda quote: _GARBLED[quote[0]], text)


class _Attempt:
    """Keeps the start of a text, its end, and the telling lines in between."""

    def __init__(self, number: int) -> None:
        self._start: list[Line] | None = None
        self._middle = _TellingLines()
        self._end = ""
        self._number = number  # of the first line of `_end`

    def number_after(self, text: str) -> int:
        return self._number + self._end.count("\n") + text.count("\n")

    def add(self, text: str) -> None:
        self._end += text
        if len(self._end) <= _START + _END:
            return
        if self._start is None:
            self._start = _all_lines(*self._take(_START, 2 * _START))
        self._middle.add(*self._take(len(self._end) - _END, len(self._end) - _END // 2))

    def lines(self) -> list[Line]:
        return [*(self._start or []), *self._middle.lines(), *_all_lines(self._end, self._number)]

    def _take(self, least: int, most: int) -> tuple[str, int]:
        """Cuts whole lines off the front, if it can, and gives them with the number of the first."""
        least = max(least, 0)
        size = self._end.find("\n", least, most) + 1 or least
        text, number, self._end = self._end[:size], self._number, self._end[size:]
        self._number += text.count("\n")
        return text, number


def _all_lines(text: str, first: int) -> list[Line]:
    return [Line(number, cleaned(line), line) for number, line in enumerate(text.split("\n"), first) if line]


class _TellingLines:
    """Keeps lines that look like a failure. Of those that differ only in their numbers, the first stands for all."""

    def __init__(self) -> None:
        self._budgets = {sign.encode(): _FOR_EACH_SIGN for sign in _SIGNS}
        self._by_shape: dict[bytes, Line] = {}
        self._kept: dict[int, Line] = {}

    def add(self, text: str, number: int) -> None:
        budgets, by_shape, kept = self._budgets, self._by_shape, self._kept
        shapes = text.encode(errors="replace").lower().translate(_DIGITS_TO_ZERO).split(b"\n")
        distinct = dict.fromkeys(shapes)
        new = b"\n".join(shape for shape in distinct if shape not in by_shape)
        present = [sign for sign, budget in budgets.items() if budget > 0 and sign in new]
        texts = text.split("\n") if present else []
        places = dict(zip(reversed(shapes), reversed(range(len(shapes))), strict=True)) if present else {}
        for sign in present:
            for shape in _lines_with(sign, new):
                if budgets[sign] <= 0:
                    break
                place = places[shape]
                for near in range(max(place - _BEFORE, 0), min(place + _AFTER + 1, len(texts))):
                    is_counted = near != place and shapes[near] == shape
                    if number + near not in kept and not is_counted and texts[near]:
                        kept[number + near] = Line(number + near, cleaned(_clipped(texts[near])), texts[near])
                        budgets[sign] -= len(kept[number + near].text) + len(texts[near]) // 16 + 20
                by_shape[shape] = kept[number + place]
                by_shape[shape].count = 0
        if known := by_shape.keys() & distinct.keys():
            counts = Counter(shapes)
            for shape in known:
                by_shape[shape].count += counts[shape]

    def lines(self) -> list[Line]:
        return [self._kept[number] for number in sorted(self._kept) if self._kept[number].text]


def _lines_with(sign: bytes, text: bytes) -> Iterator[bytes]:
    position = text.find(sign)
    while position >= 0:
        end = text.find(b"\n", position)
        end = len(text) if end < 0 else end
        yield text[text.rfind(b"\n", 0, position) + 1 : end]
        position = text.find(sign, end)


def _clipped(text: str) -> str:
    half = _LONG_LINE // 2
    return text if len(text) <= _LONG_LINE else f"{text[:half]} ... {text[-half:]}"


def uncut(lines: list[Line]) -> list[Line]:
    """Joins the lines that a console cut at its width, which is taken to be that of the longest."""
    width = max((len(line.whole) for line in lines), default=0)
    joined: list[Line] = []
    is_cut = False
    for line in lines:
        if is_cut and not line.whole.startswith("  ") and not _EXCEPTION.match(line.text):
            joined[-1] = Line(joined[-1].number, joined[-1].text + line.whole, joined[-1].whole + line.whole)
        else:
            joined.append(line)
        is_cut = len(line.whole) == width and len(joined[-1].whole) < 4 * _LONG_LINE
    return joined


def unwrapped(lines: list[Line]) -> list[Line]:
    """Joins lines that were wrapped at blanks: one goes on where the next word would not have fitted."""
    width = max((len(line.text) for line in lines), default=0)
    joined: list[Line] = []
    room = width + 1
    for line in lines:
        words = line.text.split()
        goes_on = words and len(words[0]) >= room and not _EXCEPTION.match(line.text.lstrip())
        if joined and goes_on and len(joined[-1].text) < 5 * width:
            joined[-1] = Line(joined[-1].number, " ".join([joined[-1].text, *words]), joined[-1].whole)
        else:
            joined.append(line)
        room = width - len(line.text)
    return joined
