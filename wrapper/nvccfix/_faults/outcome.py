"""Whether a log shows a failure, and which of its lines are real errors."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import takewhile

from nvccfix._faults.wording import Page

_ERRORS = (
    r"(?<![\w=/.-])error ?(?:[a-z]+\d+|#\d+(?:-d)?)?: ",
    r"^error(?: |\[)",
    r"^[\w.]+error(?:$|: )",
    r"^[\w.]*exception: ",
    r"(?<![\w-])fatal: ",
    r"\bfatal error\b",
    r"^cmake error",
    r"\bc1\d{3}: ",  # MSVC, in any language
    r"\bc2\d{3}: ",
    r"\blnk[12]\d{3}: ",
    r"\b(?:cuda|cublas|cudnn) (?:runtime )?error\b",
    r"undefined (?:reference to|symbol)",
    r"multiple definition of",
    r"\bld(?:\.\w+)?: (?:cannot|.*: relocation)",
    r"make(?:\[\d+])?: \*\*\* (?!\[|waiting|deleting)",
    r"^g?make: (?:unrecognized|invalid) option",
    r"panicked at",
    r"segmentation fault",
    r"terminate called",
    r"^f\d{4} [\d:.]+ ",  # glog
    r"^aborted\b",
    r"assertion .*failed",
    r"^failed: ",
    # A tool's last words, above make's report that it failed.
    r"(?:not found|no such file|denied|no space left|cannot|could not|unable to)[^\n]{0,200}\ng?make\S*: \*\*\* \[",
    r"\*\*\* \[",
    r"^.*(?=\n\[end of output])",  # the last words of a setup.py
)
# They look like errors, but builds that work print them too.
_HARMLESS = re.compile(
    r"not a git repository|fatal: (no names found|no tags? |ambiguous argument|bad revision|detected dubious|不是)"
    r"|pip's dependency resolver|\(ignored\)$|^(nvccfix|note|hint|warning)\b|^-- |^\d+ \||^(raise|except|print)\b"
    r"|\b(warning( [a-z#]+[\d-]+d?)?|note) ?:|\wwarning: "
)
_FINISHED = (
    r"^successfully installed",
    r"build files have been written",
    r"^build succeeded",
    r"^0 error\(s\)",
    r"^finished '(?:release|dev)",
    r"^installed \d+ packages? in",
    r"^build targets in project",
    r"^config\.status: creating",
)
_BUILD_ON_IMPORT = (r", in (_jit_compile|_run_ninja_build)$", r"error building extension")
_PROGRESS = re.compile(
    r"\[ ?\d+(%|/\d+)] |built target|-- configuring done|successfully built|ninja: "
    r"no work"
    r"|(\S*[/\\-])?(g?cc|[gc]\+\+|clang(\+\+)?|nvcc|cl)(\.exe)? [-/\w]"
)
# What a tool that nvccfix does not know may say as it fails.
_COMPLAINT = re.compile(
    r"(?<![\w/.=-])(errors?|invalid|illegal|unexpected|unknown|unrecogni[sz]ed|unsupported|undefined|missing|denied"
    r"|refused|corrupt\w*|malformed|cannot|can't|couldn't|could not|unable to|must|no such|too (old|new|many|few)"
    r"|not (found|supported|allowed|set|installed|defined|exist)|failed to|is required|bad)(?![\w/=-]|\.\w)"
)
# What build tools add around a failure, and a traceback's lines.
_NO_COMPLAINT = re.compile(
    r"g?make(\[\d+])?: |file '|traceback|during handling|the above exception|see above|test |\[ |if |echo |from |"
    r"import "
    r"|.*(error originates|for (more )?(details|information)|see also|exit (code|status)|error_|\d error\(s\))"
)
_COMPLAINT_LINES = 3  # above the first after-effect
_MOST_CONTEXT = 6


@dataclass
class FirstError:
    """The error that no fault explains. `is_guess` if it has no error's form, and only stands where one would."""

    number: int
    text: str
    context: list[str]
    is_guess: bool = False


class SortedLines:
    """Sorts a log's lines, by their place in the page. `after_effects` only say that something failed."""

    def __init__(self, page: Page, after_effects: Container[int]) -> None:
        self._page = page
        # What stands before a step's report of success did not stop that step.
        self.finished_at = max((match.first for match in page.find(*_FINISHED)), default=-1)
        places = sorted({match.first for match in page.find(*_ERRORS) if match.first > self.finished_at})
        self._builds_at = max((match.first for match in page.find(*_BUILD_ON_IMPORT)), default=-1)
        places = [place for place in places if not self.is_handled(place)]
        self._failures = [place for place in places if not _HARMLESS.search(page.plain[place][:1000])]
        self.errors = [place for place in self._failures if not self._only_announces(place, after_effects)]
        self.has_failed = bool(self._failures)
        self.complaint = None if self.errors else self._complaint(after_effects)
        backwards = reversed(range(len(page.plain)))
        self._progress_at = next((place for place in backwards if _PROGRESS.match(page.plain[place][:300])), -1)

    def _only_announces(self, place: int, after_effects: Container[int]) -> bool:
        is_heading = re.fullmatch(r"cmake error at .*:", self._page.plain[place])
        return place in after_effects or bool(is_heading and place + 1 in after_effects)

    def _complaint(self, after_effects: Container[int]) -> int | None:
        """Finds a tool's own words for its failure, right above the line that says that it failed."""
        end = self._failures[0] if self._failures else 0
        complaint = None
        for place in reversed(range(max(end - _COMPLAINT_LINES, self.finished_at + 1), end)):
            line = self._page.plain[place][:1000]
            if _PROGRESS.match(line) or _HARMLESS.search(line) or self.is_handled(place):
                break
            if place not in after_effects and _COMPLAINT.search(line) and not _NO_COMPLAINT.match(line):
                complaint = place
        return complaint

    def is_handled(self, place: int) -> bool:
        """Tells whether this is the failed import of a prebuilt extension, after which the package builds its own."""
        lines = self._page.around(place, 0, 1)
        return place < self._builds_at and bool(re.match(r"(import|modulenotfound)error: .*\nduring handling", lines))

    def goes_on_after(self, place: int) -> bool:
        """Tells whether the build got past this line, with no failure anywhere."""
        return not self.has_failed and place < max(self.finished_at, self._progress_at)

    def heading_of(self, place: int) -> str:
        """Gives `cmake error` or `cmake warning` for a line in the indented text below one."""
        indent = _indent(self._page.lines[place].text)
        if "cmake " not in self._page.around(place, 14, 0):
            return ""
        for above in range(place, max(place - 15, -1), -1):
            heading = re.match(r"cmake (?:deprecation )?(error|warning)", self._page.plain[above])
            is_outer = _indent(self._page.lines[above].text) < indent
            if heading and (is_outer or place - above <= 1):
                return f"cmake {heading[1]}"
            if is_outer and _indent(self._page.lines[above].text) == 0:
                break
        return ""

    def first_error(self) -> FirstError | None:
        if not self._failures:
            return None
        if self.complaint is not None:
            first, *rest = self._page.lines[self.complaint : self._failures[0]]
            return FirstError(first.number, first.text.strip(), [line.text for line in rest], is_guess=True)
        place = (self.errors or self._failures)[0]
        plain, line, below = self._page.plain[place], self._page.lines[place], self._page.lines[place + 1 : place + 60]
        indented = [each.text for each in takewhile(lambda each: _indent(each.text) > _indent(line.text), below)]
        if "set to notfound" in plain:
            names = re.findall(r"(?m)^\s*(\w+)(?: \(ADVANCED\))?$", "\n".join(each.text for each in below))
            return FirstError(line.number, f"{line.text.strip()} {', '.join(dict.fromkeys(names))}", [])
        if re.fullmatch(r"cmake error.*:", plain):
            # That line only says where. The message is below it.
            text = " ".join(text.strip() for text in [line.text, *indented[:2]])
            return FirstError(line.number, text, indented[2:_MOST_CONTEXT])
        if plain.endswith(":"):
            indented = indented or [each.text for each in below[:1]]
        return FirstError(line.number, line.text.strip(), indented[:_MOST_CONTEXT])


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
