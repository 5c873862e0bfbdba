"""Makes stale objects old, so that the build's own rules make them again. Nothing is deleted and nothing is forced."""

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress

from nvccfix._binaries.kinds import has_binary_name, kind_of
from nvccfix._binaries.marks import OBJECTS, compiled_in, is_library_name
from nvccfix._checks.files import files_below
from nvccfix._checks.stale import forbids_mixing, worth_rebuilding
from nvccfix._providers.conditions import Conditions
from nvccfix._tools.tool import BuildTool

# In 1980: Ninja takes a time of 0 for a missing file, and neither FAT nor a zip file can hold an earlier one.
_LONG_AGO = 320_000_000 * 10**9


class Ageing:
    """Ages files for one attempt at a time. `rebuilt` are those that the build then made again."""

    def __init__(self, tool: BuildTool) -> None:
        self._tool = tool
        self._named: list[str] = []
        self._aged: set[str] = set()
        self._started = 0
        # The latest change in what the project finds of CUDA, and its time.
        self._finds, self._finds_since = "", 0
        self.rebuilt: set[str] = set()

    def add(self, paths: Iterable[str]) -> bool:
        """Takes on files that a check has found outdated. False if ageing them has been tried, or cannot help."""
        new = [path for path in map(os.path.realpath, paths) if path not in self._aged and "-packages" not in path]
        self._named += new
        # What this very attempt has made would come out the same.
        is_older = any(os.path.exists(path) and os.stat(path).st_mtime_ns < self._started for path in new)
        return is_older and self._tool.follows_times

    @contextmanager
    def during(self, conditions: Conditions, started: int) -> Iterator[None]:
        """Gives a file its time back if the attempt has left it alone, as a dry run or another goal does."""
        self._started = started
        folders = [*self._tool.object_folders(), *map(os.path.dirname, self._named)]
        stale = stale_below(folders, conditions.marks)
        results = map(os.path.realpath, self._tool.outdated_results(conditions, bool(stale)))
        self._aged = {*self._named, *stale, *results, *self._built_by_old_answers(conditions)}
        times = {path: was for path in self._aged if (was := _make_old(path))}
        try:
            yield
        finally:
            for path, was in times.items():
                with suppress(OSError):
                    if os.stat(path).st_mtime_ns == _LONG_AGO:
                        os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
                    elif path.endswith(OBJECTS):
                        self.rebuilt.add(path)
            self._named = [path for path in self._named if _is_unchanged(path, times.get(path))]

    def _built_by_old_answers(self, conditions: Conditions) -> list[str]:
        """Lists what was built before the project found CUDA, or lost it. Its flags may since have changed."""
        if conditions.looks_again and conditions.looks_again != self._finds:
            self._finds, self._finds_since = conditions.looks_again, self._started
        entries = files_below(self._tool.object_folders()) if self._finds and not self._tool.notices_new_flags else ()
        older = (entry for entry in entries if entry.stat().st_mtime_ns < self._finds_since)
        return [entry.path for entry in older if has_binary_name(entry.name) and kind_of(entry.path)]


def age_cured(folders: Sequence[str], wanted: Set[str] = frozenset()) -> None:
    """Makes every object old for good that has the mark of a cure which is no longer in force."""
    for entry in files_below(folders):
        if entry.name.endswith(OBJECTS) and any(each.marks - wanted for each in compiled_in(entry.path, True)):
            _make_old(entry.path)


def stale_below(folders: Sequence[str], wanted: Set[str]) -> list[str]:
    paths = [
        entry.path for entry in files_below(folders) if entry.name.endswith(OBJECTS) or is_library_name(entry.name)
    ]
    objects = [path for path in paths if path.endswith(OBJECTS)]
    if not forbids_mixing(wanted):
        marked = [each for path in objects for each in compiled_in(path, only_marks=True) if each.marks - wanted]
        if not any(forbids_mixing(each.marks) for each in marked):
            return [each.path for each in marked if wanted]
    files = [each for path in paths for each in compiled_in(path)]
    ours = {compiler for each in files if not each.is_library for compiler in each.compilers}
    built_here = [each for each in files if not each.is_library or ours & each.compilers]
    return list(dict.fromkeys(each.path for each in worth_rebuilding(built_here, wanted)))


def _make_old(path: str) -> os.stat_result | None:
    """Gives the file's status from before."""
    try:
        was = os.stat(path)
        os.utime(path, ns=(was.st_atime_ns, _LONG_AGO))
    except OSError:
        return None
    return was


def _is_unchanged(path: str, was: os.stat_result | None) -> bool:
    return was is not None and os.path.exists(path) and os.stat(path).st_mtime_ns == was.st_mtime_ns
