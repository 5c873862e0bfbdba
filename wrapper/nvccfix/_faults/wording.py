"""Finds a wording in a log.

A wording is a regular expression in lower case, with no `|` outside brackets, and with these changes:

- A blank also matches a line break, and `: ` matches however the colon is spaced.
- `'` matches any kind of quote, or none.
- `.*` is a gap of up to 250 characters in a line, and `~` one of up to 300 that may cross lines.
- `<header>`, `<symbol>` and the like capture the fact of that name.
"""

import re
from bisect import bisect
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from nvccfix._faults.excerpt import Line
from nvccfix._faults.translations import in_english

_REACH = 600  # how far a match may lie from its longest word
_LONGEST_STRETCH = 4000
_MOST_PLACES = 150  # from each end of the log

_FILE = r"[\w+./\\-]"
_NAME = r"(?<![\w.+-])(?P<{}>\w(?:[\w.+-]*[\w+])?)(?![\w+])"
# A fact holds no character that a shell would act on, since advice puts facts into commands.
_FACTS = {
    "header": rf"(?<!{_FILE})(?P<header>{_FILE}*\w)(?![\w+/\\-]|\.\w)",
    "symbol": r"(?<!\w)(?<!\w::)(?P<symbol>(?:::)?[a-z_]\w*(?:::\w+)*)(?!\w|::\w)",
    "library": r"(?P<library>\w(?:(?:[\w.+-]|::)*[\w+])?)(?![\w+]|::|[.-]\w)",
    "module": _NAME.format("module"),
    "program": _NAME.format("program"),
    "architecture": r"(?P<architecture>\d+(?:\.\d)?[af]?)",
    "cuda": r"(?P<cuda>\d{1,2}\.\d)",
    "needed_cuda": r"(?P<needed_cuda>\d{1,2}(?:\.\d)?)(?!\d)",
    "standard": r"(?P<standard>\d\d)",
}
_SHORTHANDS = {
    **{f"<{name}>": pattern for name, pattern in _FACTS.items()},
    ": ": r"\s?:\s?",
    " ": r"\s",
    "'": r"(?:\s?\\?'\s?)?",
    ".*": ".{0,250}",
    "~": r"[\s\S]{0,300}?",
}
_LITERAL = r"\\.|\[(?:\\.|[^]\\])*]|\(\?<[!=](?:\\.|[^)\\])*\)|\(\?:|\(\?P<\w+>"
_TOKEN = re.compile("|".join([_LITERAL, *map(re.escape, _SHORTHANDS)]))
_NOT_A_WORD = re.compile(r"\\.|\[(?:\\.|[^]\\])*]|(?<!\?P)<\w+>|\w?[?*]|\w?\{[\d,]+}")
_GROUP = re.compile(r"\([^()]*\)")
_QUOTES = re.compile('["`‘’“”„«»「」]')


@cache
def compiled(wording: str) -> re.Pattern[str]:
    return re.compile(_TOKEN.sub(lambda token: _SHORTHANDS.get(token[0], token[0]), wording), re.MULTILINE)


@cache
def words_of(wording: str) -> list[str]:
    """Lists the words that every match holds, longest first. Looking for those spares compiling most wordings."""
    rest, groups = _NOT_A_WORD.sub(" ", wording), 1
    while groups:
        rest, groups = _GROUP.subn(" ", rest)
    if "|" in rest:
        raise ValueError(f"a wording has a | outside brackets: {wording}")
    return sorted(re.findall(r"\w+", rest), key=len, reverse=True)


@dataclass(eq=False)
class Match:
    """One place where a wording stands.

    `first` and `last` are places in `Page.lines`. `before` and `onward` are the text around its start.
    """

    first: int
    last: int
    before: str
    onward: str
    captured: dict[str, str]


class Page:
    """The lines as one text, in English, with single blanks and one kind of quote. `plain` has it in lower case."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = [line for line in lines if line.text.strip()]
        text = _QUOTES.sub("'", in_english("\n".join(line.text for line in self.lines)))
        # İ is the one letter whose lower case is longer.
        self._text = "\n".join(" ".join(line.split()) for line in text.replace("İ", "I").split("\n"))
        self.text = self._text.lower()
        self.plain = self.text.split("\n") if self.lines else []
        self._starts = list(accumulate((len(line) + 1 for line in self.plain), initial=0))
        self._found: dict[str, list[Match]] = {}

    def find(self, *wordings: str) -> list[Match]:
        for wording in wordings:
            if wording not in self._found:
                self._found[wording] = self._search(wording)
        return [match for wording in wordings for match in self._found[wording]]

    def around(self, place: int, before: int, after: int) -> str:
        return "\n".join(line[:1000] for line in self.plain[max(place - before, 0) : place + after + 1])

    def _search(self, wording: str) -> list[Match]:
        found: dict[int, re.Match[str]] = {}
        for start, end in self._stretches(words_of(wording)):
            for match in compiled(wording).finditer(self.text, start, end):
                if match.end() < end:  # or it may have been cut short
                    found.setdefault(match.end(), match)
        return [self._described(match) for match in found.values()]

    def _stretches(self, words: list[str]) -> list[list[int]]:
        """Picks the parts of the text to search. Each is short, which bounds a pattern's time on a long line."""
        if not all(word in self.text for word in words):
            return []
        stretches: list[list[int]] = []
        for position in self._positions(words[0]) if words else range(0, len(self.text), _REACH):
            if stretches and position - _REACH <= stretches[-1][1] < stretches[-1][0] + _LONGEST_STRETCH:
                stretches[-1][1] = position + _REACH + 1
            else:
                stretches.append([max(position - _REACH, 0), position + _REACH + 1])
        return stretches

    def _positions(self, word: str) -> list[int]:
        """Finds a word's places. Of those that lie close together, the first stands for all."""
        first, last = [self.text.find(word)], [len(self.text)]
        while len(first) < _MOST_PLACES and (found := self.text.find(word, first[-1] + _REACH // 3)) >= 0:
            first.append(found)
        while len(last) < _MOST_PLACES and (found := self.text.rfind(word, first[-1] + 1, last[-1])) >= 0:
            last.append(max(found - _REACH // 3, first[-1]))
        return [*first, *reversed(last[1:])]

    def _described(self, match: re.Match[str]) -> Match:
        start = match.end() - len(match[0].lstrip())
        first, last = (
            bisect(self._starts, position) - 1 for position in (start, match.start() + len(match[0].rstrip()))
        )
        captured = {name: self._text[slice(*match.span(name))] for name, text in match.groupdict().items() if text}
        before = self.text[max(self._starts[first], start - _REACH) : start]
        return Match(first, last, before, self.text[start : start + _REACH], captured)
