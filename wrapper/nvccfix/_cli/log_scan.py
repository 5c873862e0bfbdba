"""One pass over a build log, to find the lines that matter. A log is only ever read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from nvccfix._rules import RULES, Signature, load
from nvccfix._toolchain.releases import Versions

_CHUNK = 1 << 20
_WINDOW = 400  # characters on each side of a cue; a pattern never sees more of a long line
_MOST_COMMANDS = 5
_NEARBY_LINES = 200

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_QUOTES = str.maketrans({**dict.fromkeys('"`‘’“”«»', "'"), "：": ":", "\xa0": " "})
# A timestamp from CI, MSBuild's `1>` and Docker's `#7 1.23`.
_PREFIX = re.compile(r"(?:\s*(?:\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*Z?\]?|\d+>|#\d+ [\d.]+ ))*\s*")
_ERROR = re.compile(
    r"\b(?:fatal|error)\s*(?:[a-z]+\d+\s*)?:|cmake error|\*\*\* |\b(?:c[12]|lnk[12]|d8|msb3)\d{3}\s*:|^failed:",
    re.MULTILINE,
)
_ERROR_CUES = ("error", "fatal", "failed:", "*** ")
_CUDA_VERSIONS = (
    r"cuda compiler identification is nvidia (\d+)\.(\d)",
    r"cuda compilation tools, release (\d+)\.(\d)",
    r"cuda[-/\\]{1,2}v?(\d{1,2})\.(\d)\b",
)
_MSVC_VERSIONS = (r"msvc[/\\]{1,2}14\.(\d\d)\.", r"msvc 19\.(\d\d)\.")


@dataclass
class Line:
    number: int
    text: str


@dataclass
class Sighting:
    """Every line that the same signatures match. The first of them that the evidence bears out names the fault."""

    candidates: tuple[tuple[str, Signature], ...]
    first: Line
    count: int = 0


@dataclass
class Scan:
    sightings: list[Sighting] = field(default_factory=list)
    first_error: Line | None = None
    failed_commands: list[str] = field(default_factory=list)
    command_near_error: str = ""
    versions: Versions = field(default_factory=lambda: Versions(None, None))


def clean(line: str) -> str:
    prefix = _PREFIX.match(line)
    return line[prefix.end() if prefix else 0 :].rstrip()


def _chunks(text: str) -> Iterator[str]:
    """Whole lines, without colours and carriage returns."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        chunk = text[start:end].replace("\r\n", "\n").replace("\r", "\n")
        yield _COLOUR.sub("", chunk) if "\x1b" in chunk else chunk
        start = end


class _Chunk:
    def __init__(self, text: str, first_line: int) -> None:
        self.text = text
        self.lower = text.lower().replace('"', "'")
        self.first_line = first_line

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def windows(self, cue: str) -> Iterator[tuple[int, str]]:
        """The start of each line that holds `cue`, and the text around it."""
        lower = self.lower
        position = lower.find(cue)
        while position >= 0:
            start, end = lower.rfind("\n", 0, position) + 1, lower.find("\n", position)
            end = len(lower) if end < 0 else end
            yield start, lower[max(start, position - _WINDOW) : min(end, position + _WINDOW)]
            position = lower.find(cue, end)

    def line(self, start: int) -> Line:
        index = self.lower.count("\n", 0, start)  # lower case may differ in length, but not in lines
        return Line(self.first_line + index, clean(self.lines[index]))


def scan_log(text: str) -> Scan:
    signatures = [(name, signature) for name in RULES for signature in load(name).SIGNATURES]
    by_cue: dict[str, list[tuple[int, re.Pattern[str]]]] = {}
    for index, (_, signature) in enumerate(signatures):
        for cue in signature.cues:
            by_cue.setdefault(cue.replace('"', "'"), []).append((index, re.compile(signature.pattern)))
    scan = Scan()
    sightings: dict[tuple[int, ...], Sighting] = {}
    first_line, previous = 1, ""
    for piece in _chunks(text):
        chunk = _Chunk(piece, first_line)
        for start, indices in sorted(_matches(chunk, by_cue).items()):
            key = tuple(sorted(set(indices)))
            if key not in sightings:
                sightings[key] = Sighting(tuple(signatures[index] for index in key), chunk.line(start))
            sightings[key].count += 1
        _note_versions(chunk, scan)
        if not scan.first_error:
            _note_first_error(chunk, previous, scan)
        if len(scan.failed_commands) < _MOST_COMMANDS:
            _note_failed_commands(chunk, scan)
        first_line += chunk.lower.count("\n")
        previous = chunk.text
    scan.sightings = list(sightings.values())
    return scan


def _matches(chunk: _Chunk, by_cue: dict[str, list[tuple[int, re.Pattern[str]]]]) -> dict[int, list[int]]:
    """Searching for plain cues first is what makes a 100 MB log quick."""
    found: dict[int, list[int]] = {}
    for cue, patterns in by_cue.items():
        for start, window in chunk.windows(cue):
            window = window if window.isascii() and "`" not in window else window.translate(_QUOTES)
            for index, pattern in patterns:
                if pattern.search(window):
                    found.setdefault(start, []).append(index)
    return found


def _note_versions(chunk: _Chunk, scan: Scan) -> None:
    def first(patterns: tuple[str, ...], cue: str) -> re.Match[str] | None:
        matches = (re.search(pattern, chunk.lower) for pattern in patterns) if cue in chunk.lower else ()
        return next(filter(None, matches), None)

    if not scan.versions.cuda and (match := first(_CUDA_VERSIONS, "cuda")):
        scan.versions = scan.versions._replace(cuda=(int(match[1]), int(match[2])))
    if not scan.versions.msc_ver and (match := first(_MSVC_VERSIONS, "msvc")):
        scan.versions = scan.versions._replace(msc_ver=1900 + int(match[1]))


def _note_first_error(chunk: _Chunk, previous: str, scan: Scan) -> None:
    """Make and FindCUDA print the failed command shortly before or after its error."""
    errors = (next((start for start, window in chunk.windows(cue) if _is_error(window)), None) for cue in _ERROR_CUES)
    if starts := [start for start in errors if start is not None]:
        scan.first_error = chunk.line(min(starts))
        index = scan.first_error.number - chunk.first_line
        before = [*previous.split("\n"), *chunk.lines[:index]][-_NEARBY_LINES:]
        nearby = [*reversed(before), *chunk.lines[index : index + _NEARBY_LINES]]
        scan.command_near_error = next((clean(line) for line in nearby if _is_command(line)), "")


def _note_failed_commands(chunk: _Chunk, scan: Scan) -> None:
    """Ninja prints one on the line after `FAILED:`, and MSBuild quotes it in an error."""
    for cue, offset in (("failed: ", 1), ("error msb3721", 0)):
        for start, _ in islice(chunk.windows(cue), _MOST_COMMANDS):
            index = chunk.line(start).number - chunk.first_line + offset
            for line in filter(_is_command, chunk.lines[index : index + 1]):
                scan.failed_commands.append(clean(line).rpartition('" exited with code')[0] or clean(line))


def _is_error(window: str) -> bool:
    return bool(_ERROR.search(window.translate(_QUOTES))) and "nvccfix:" not in window


def _is_command(line: str) -> bool:
    return (
        "nvcc" in line.lower()
        and "nvccfix:" not in line
        and (" -" in line or ";-" in line)
        and "nvcc fatal" not in line
    )
