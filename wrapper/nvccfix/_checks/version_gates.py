"""Reads which releases of CUDA a project accepts, where its own test of the version has stopped the build.

The test in the source counts for more than its message, which may name no release at all.
"""

import ast
import operator
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nvccfix._base.files import read_regular_file
from nvccfix._base.limits import MIB
from nvccfix._base.releases import RELEASES, Version
from nvccfix._base.text import decode_text
from nvccfix._recipe.needs import ANY_LATER_RELEASE, NO_RELEASE

Refuses = Callable[[Version], bool]

_STOPS = re.compile(
    r"(?P<file>(?:[A-Za-z]:)?[^\s:()]+)[:(](?P<line>\d+)\S* .*(?:#\s?error|static.assert)"
    r"|CMake Error at (?P<script>.+):(?P<row>\d+) \(message\)"
)
_BRANCH = re.compile(r"(?i)\s*#?\s*(if|ifdef|ifndef|elif|elseif|else|endif)\b(.*)")
_ASSERTION = re.compile(r"\s*static_assert\s*\(([^,\"]*)[,)]")
_MOST_PLACES, _LONGEST_TEST = 5, 500

# Each stands for the version as a number such as 12060, or for a part of it. CMake's are a little more, for the patch.
_VARIABLES = {
    r"(?:CUDA|CUDART)_VERSION(?:_STRING)?": "V",
    r"(?:CMAKE_CUDA_COMPILER|CUDAToolkit)_VERSION": "(V + 1)",
    r"__CUDACC_VER_MAJOR__|CUDA(?:Toolkit)?_VERSION_MAJOR": "(V / 1000)",
    r"__CUDACC_VER_MINOR__|CUDA(?:Toolkit)?_VERSION_MINOR": "(V % 1000 / 10)",
}
_WORDS = {"&&": "and", "||": "or", "!": "not", "/": "//", "AND": "and", "OR": "or", "NOT": "not"}
_COMPARISONS = {"LESS": "<", "LESS_EQUAL": "<=", "GREATER": ">", "GREATER_EQUAL": ">=", "EQUAL": "=="}
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}

_CUDA = r"(?i)\b(?:cuda|cudatoolkit|nvcc)\b(?: toolkit)?(?: versions?)?:? v?"
_RELEASE = r"(\d{1,2}(?:\.\d{1,2})?)(?:\.\d+|\.x)?"
_FOUND = r"(?i)could not find cuda(?:toolkit)?: found unsuitable version \S+ (?:but )?required "
_AT_MOST = rf"{_CUDA}(?:<=\s?{_RELEASE}|{_RELEASE} (?:or|and) (?:earlier|older|lower|below))"
_BELOW = rf"{_CUDA}(?:must be )?(?:<|below|less than|older than)\s?{_RELEASE}"
_REFUSED = rf"{_CUDA}(?:>=\s?)?{_RELEASE}(?:\+| (?:or|and) \w+)? (?:is|are) (?:not (?:yet )?|un)supported"
_DEMANDS = re.compile(r"(?i)requires?|needs?|must|only|please use|is required")


@dataclass(frozen=True)
class Gate:
    """The releases that pass. `place` is the test's file, line and text, where it was read from the source."""

    oldest: Version
    newest: Version
    place: tuple[str, int, str] | None = None


def version_gate(lines: Sequence[str], error: str, cuda: Version, folders: Sequence[str]) -> Gate | None:
    """Finds the project's own test that has refused this release of CUDA, and the releases that pass it.

    `lines` are the log's, and `error` is the message that the build stopped with. Files may lie below `folders`.
    """
    for refuses, place in (*_in_sources(lines, folders), *((each, None) for each in _in_words(error))):
        with suppress(SyntaxError, ValueError, KeyError, ZeroDivisionError, RecursionError):  # it tests something else
            if refuses(cuda) and (passing := _nearest_passing(refuses, cuda)):
                return Gate(*passing, place)
    return None


def _nearest_passing(refuses: Refuses, cuda: Version) -> tuple[Version, Version] | None:
    stretches: list[list[Version]] = [[]]
    for release in RELEASES:
        if refuses(release):
            stretches.append([])
        else:
            stretches[-1].append(release)
    if not (found := [each for each in stretches if each]):
        return None
    first, *_, last = min(found, key=lambda each: min(abs(_number(end) - _number(cuda)) for end in each)) * 2
    return NO_RELEASE if first == min(RELEASES) else first, ANY_LATER_RELEASE if last == max(RELEASES) else last


def _number(release: Sequence[int]) -> int:
    return release[0] * 1000 + release[1] * 10


def _in_sources(lines: Sequence[str], folders: Sequence[str]) -> Iterator[tuple[Refuses, tuple[str, int, str]]]:
    stops = (stop for line in lines if "rror" in line and (stop := _STOPS.search(line[:_LONGEST_TEST])))
    places = dict.fromkeys((stop["file"] or stop["script"], int(stop["line"] or stop["row"])) for stop in stops)
    for name, number in [*places][:_MOST_PLACES]:
        path = next(filter(os.path.isfile, (os.path.join(folder, name) for folder in folders)), "")
        try:
            source = decode_text(read_regular_file(path, 4 * MIB) or b"").splitlines()[:number]
        except (OSError, ValueError):
            continue
        tests = _tests_before(source) if len(source) == number else []
        if tests and (place := next((each for each in tests if "CUDA" in each[0]), None)):
            yield _refusal(tests), (path, number, place[0].strip())


def _tests_before(source: list[str]) -> list[tuple[str, bool]]:
    """Lists what must be true, or false, for the last line to stop the build. An outer test is taken as passed."""
    if assertion := _ASSERTION.match(source[-1]):
        return [(assertion[1], False)]
    tests: list[tuple[str, bool]] = []
    depth, is_own_branch = 0, True
    for word, rest in (found.groups() for line in reversed(source) if (found := _BRANCH.match(line))):
        word = word.lower()
        if word == "endif" or depth:
            depth += (word == "endif") - word.startswith("if")
            continue
        if word != "else":
            tests.append((re.split(r"//|/\*|#", rest)[0], is_own_branch))
        if word.startswith("if"):
            return tests
        is_own_branch = False
    return []


def _refusal(tests: list[tuple[str, bool]]) -> Refuses:
    def refuses(release: Version) -> bool:
        trees = ((ast.parse(_as_python(test), mode="eval").body, wanted) for test, wanted in tests)
        return all(bool(_value(tree, _number(release))) == wanted for tree, wanted in trees)

    return refuses


def _as_python(test: str) -> str:
    """Respells a test of the preprocessor or of CMake. A name that is no version of CUDA's stays, and is refused."""
    test = re.sub(r"[\"${}]", "", test[:_LONGEST_TEST])
    test = re.sub(r"(?i)\bdefined\s*(?:\(\s*\w*(?:CUDA|NVCC)\w*\s*\)|\w*(?:CUDA|NVCC)\w*)", "1", test)
    test = re.sub(
        r"(\w+)\s+(VERSION_)?(LESS_EQUAL|GREATER_EQUAL|LESS|GREATER|EQUAL)\s+([\d.]+)", _cmake_comparison, test
    )
    for names, meaning in _VARIABLES.items():
        test = re.sub(rf"\b(?:{names})\b", meaning, test)
    return re.sub(r"&&|\|\||!(?!=)|/|\b(?:AND|OR|NOT)\b", lambda word: f" {_WORDS[word[0]]} ", test).strip()


def _cmake_comparison(found: re.Match[str]) -> str:
    name, _, comparison, text = found.groups()
    numbers = [*map(int, text.strip(".").split(".")), 0]
    is_part = name.endswith(("MAJOR", "MINOR"))
    return f"({name} {_COMPARISONS[comparison]} {numbers[0] if is_part else _number(numbers)})"


def _value(node: Any, version: int) -> int:
    """Works out a sum or a comparison of numbers. Raises KeyError or ValueError for anything else."""
    match node:
        case ast.Constant(value=int(number)):
            return number
        case ast.Name(id="V"):
            return version
        case ast.UnaryOp(op=ast.Not()):
            return not _value(node.operand, version)
        case ast.BoolOp():
            return (all if isinstance(node.op, ast.And) else any)([_value(each, version) for each in node.values])
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
            return _OPERATORS[type(sign)](_value(left, version), _value(right, version))
    raise ValueError("no test of CUDA's version")


def _in_words(error: str) -> Iterator[Refuses]:
    """Reads the upper ends that messages name. A lower end alone is the fault toolkit-too-old."""
    text = " ".join(error.split())
    if found := re.search(rf'{_FOUND}is exact version "{_RELEASE}', text):
        yield _outside(found[1], found[1])
    if found := re.search(rf'{_FOUND}range is "{_RELEASE}\.\.\.(<?){_RELEASE}', text):
        yield _outside(found[1], found[3], excludes_end=bool(found[2]))
    if re.search("(?i)driver|capability", text):
        return
    if _DEMANDS.search(text) and not re.search("(?i)(not |un)supported", text):
        if found := re.search(rf"{_CUDA}{_RELEASE}\s?(?:-|to|through)\s?{_RELEASE}", text):
            yield _outside(found[1], found[2])
        if found := re.search(_AT_MOST, text):
            yield _outside("0", found[1] or found[2])
        if found := re.search(_BELOW, text):
            yield _outside("0", found[1], excludes_end=True)
        if found := re.search(rf"{_CUDA}(\d{{1,2}})\.x\b(?! (?:or|and))", text):
            yield _outside(found[1], found[1])
    if (found := re.search(_REFUSED, text)) and int(found[1].partition(".")[0]) >= 12:
        yield _outside("0", found[1], excludes_end=True)


def _outside(first: str, last: str, excludes_end: bool = False) -> Refuses:
    """Makes a test that refuses the releases outside a range. `12` stands for every 12.x."""
    low, high = (tuple(map(int, text.split("."))) for text in (first, last))
    return lambda release: release < low or (release >= high if excludes_end else release[: len(high)] > high)
