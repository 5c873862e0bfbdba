"""Makes stale files old, so that the build's own rules make them again. Nothing is deleted and nothing is forced."""

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress

from nvccfix._binaries.kinds import has_binary_name, kind_of
from nvccfix._binaries.marks import OBJECTS, PRECOMPILED_HEADERS, compiled_in, is_library_name, is_outdated_header
from nvccfix._build.planner import BuildPlan, surviving
from nvccfix._checks.destination import Destination
from nvccfix._checks.files import files_below, files_for_gpus
from nvccfix._checks.stale import forbids_mixing, has_toolkit_mark, worth_rebuilding
from nvccfix._providers.conditions import Conditions
from nvccfix._tools.tool import BuildTool

# In 1980: Ninja takes a time of 0 for a missing file, and neither FAT nor a zip file can hold an earlier one.
_LONG_AGO = 320_000_000 * 10**9


class Ageing:
    """Ages files for one attempt at a time. `rebuilt` are the stale objects that the build then compiled again."""

    def __init__(self, tool: BuildTool, earlier_results: Sequence[str]) -> None:
        self._tool, self._earlier_results = tool, earlier_results
        self._named: list[str] = []
        self._unfinished: set[str] = set()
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

    def add_unfinished(self, paths: Iterable[str]) -> None:
        """Takes on the files that a failed attempt has left half made."""
        new = {*map(os.path.realpath, paths)}
        self._unfinished |= new
        self._named += new

    def unfinished(self) -> list[str]:
        """Lists those of them that no attempt has made since."""
        return sorted(self._unfinished.intersection(self._named))

    @contextmanager
    def during(self, plan: BuildPlan, started: int) -> Iterator[list[str]]:
        """Yields the names of the stale libraries. A file that the attempt leaves alone gets its time back."""
        is_first, self._started = not self._started, started
        self._aged, stale = {*self._named}, list[str]()
        with surviving("the look for stale files"):
            folders = [*self._tool.object_folders(), *map(os.path.dirname, self._aged - self._unfinished)]
            stale = stale_below(folders, plan.conditions.marks, plan.conditions.names_toolkit)
            results = map(os.path.realpath, self._tool.outdated_results(plan.conditions, bool(stale)))
            self._aged |= {*stale, *results, *self._built_by_old_answers(plan.conditions)}
            self._aged.update(self._lacking_a_gpu(plan) if is_first and plan.build.settings.arch else ())
        marks = {path: _marks_of(path) for path in stale if path.endswith(OBJECTS)}
        paths = {each for path in self._aged for each in _with_its_target(path)}
        safe = (path for path in paths if not self._tool.loses_work_in_making(path))
        times = {path: was for path in safe if (was := _make_old(path))}
        try:
            yield [os.path.basename(path) for path in stale if is_library_name(path)]
        finally:
            for path, was in times.items():
                with suppress(OSError):
                    if os.stat(path).st_mtime_ns == _LONG_AGO:
                        os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
                    elif path in marks and _marks_of(path) != marks[path]:
                        self.rebuilt.add(path)
            self._named = [path for path in self._named if _is_unchanged(path, times.get(path))]

    def _built_by_old_answers(self, conditions: Conditions) -> list[str]:
        """Lists what was built before the project found CUDA, or lost it. Its flags may since have changed."""
        if conditions.looks_again and conditions.looks_again != self._finds:
            self._finds, self._finds_since = conditions.looks_again, self._started
        entries = files_below(self._tool.object_folders()) if self._finds and not self._tool.notices_new_flags else ()
        older = (entry for entry in entries if entry.stat().st_mtime_ns < self._finds_since)
        return [entry.path for entry in older if has_binary_name(entry.name) and kind_of(entry.path)]

    def _lacking_a_gpu(self, plan: BuildPlan) -> list[str]:
        """Lists what `--arch` would find wanting afterwards, when the goal would have to run a second time."""
        folders = self._tool.object_folders()
        if not (paths := files_for_gpus(folders, self._earlier_results) if folders else []):
            return []
        from nvccfix._checks.result import lacking_a_gpu

        return lacking_a_gpu(paths, Destination.here(None, plan.build.settings.arch, plan.build.environment))


def age_cured(folders: Sequence[str], wanted: Set[str] = frozenset(), also_unmarked: bool = False) -> None:
    """Makes every object old for good that has the mark of a cure which is no longer in force.

    `also_unmarked` is for a project that was cured under a record of format 1, whose objects got no mark.
    """
    for entry in files_below(folders):
        if entry.name.endswith(OBJECTS) and (also_unmarked or _marks_of(entry.path) - wanted):
            for path in _with_its_target(entry.path):
                _make_old(path)


def stale_below(folders: Sequence[str], wanted: Set[str], names_toolkit: bool = False) -> list[str]:
    """Lists the objects, libraries and precompiled headers that do not fit the marks that new ones get.

    Where the user `names_toolkit`, those for another do not fit either, even if they all agree.
    """
    paths = [
        entry.path
        for entry in files_below(folders)
        if entry.name.endswith(OBJECTS + PRECOMPILED_HEADERS) or is_library_name(entry.name)
    ]
    headers = [path for path in paths if wanted and path.endswith(PRECOMPILED_HEADERS)]
    stale = [path for path in headers if is_outdated_header(path, wanted)]
    if not forbids_mixing(wanted):
        marked = {path: marks for path in paths if path.endswith(OBJECTS) and (marks := _marks_of(path)) - wanted}
        if not any(map(forbids_mixing, marked.values())):
            return [*stale, *(marked if wanted else ())]
        stale += [path for path, marks in marked.items() if names_toolkit and has_toolkit_mark(marks)]
    files = [each for path in paths for each in compiled_in(path)]
    return [*stale, *dict.fromkeys(each.path for each in worth_rebuilding(files, wanted))]


def _marks_of(path: str) -> set[str]:
    return {mark for each in compiled_in(path, only_marks=True) for mark in each.marks}


def _with_its_target(path: str) -> list[str]:
    """Adds the file by which libtool's rules know an object."""
    folder, name = os.path.split(os.path.splitext(path)[0])
    target = os.path.join(folder.removesuffix(".libs"), f"{name}.lo")
    return [path, target] if path.endswith(".o") and os.path.isfile(target) else [path]


def _make_old(path: str) -> os.stat_result | None:
    """Dates a file long ago, and gives its status from before."""
    try:
        was = os.stat(path)
        os.utime(path, ns=(was.st_atime_ns, _LONG_AGO))
    except OSError:
        return None
    return was


def _is_unchanged(path: str, was: os.stat_result | None) -> bool:
    return was is not None and os.path.exists(path) and os.stat(path).st_mtime_ns == was.st_mtime_ns
