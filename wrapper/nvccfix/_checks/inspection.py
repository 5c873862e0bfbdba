"""Looks at built files: their GPU code, and whether they would load and run. It runs none of them."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from nvccfix._base.limits import MIB
from nvccfix._binaries.gpu_code import may_concern_cuda, opens_cuda, read_gpu_code
from nvccfix._binaries.kinds import kind_of
from nvccfix._binaries.reader import DamagedBinary
from nvccfix._checks.destination import Destination
from nvccfix._checks.loader.library import Shelf
from nvccfix._checks.records import BuiltFile, FileFinding, Inspection, Unreadable
from nvccfix._checks.subject import Subject
from nvccfix._checks.verdict import ExaminedFile

if TYPE_CHECKING:
    from nvccfix._checks.examiner import Examiner
    from nvccfix._checks.packages import PythonPackage

_SMALL_BYTES = 8 * MIB  # searching such a file is quicker than importing the reader of its format
_TINY_BYTES = MIB // 2  # and such a file, quicker than using that reader
# What build tools compile to learn about the compiler.
_PROBES = re.compile(r"[\\/](CMakeFiles[\\/](\d+\.\d+[^\\/]*|CMakeScratch|CMakeTmp)|meson-private)$")
_NOT_BINARY = "is not a program, library, object, archive or wheel"


def inspect_files(paths: Iterable[str], destination: Destination, *, only_cuda: bool = False) -> Inspection:
    """Inspects programs, libraries, objects, archives, wheels, and folders of them.

    `only_cuda` is for the results of a build. A file that uses neither CUDA nor PyTorch then gets an empty record, the
    files are weighed together, and a library that belongs to neither is not missed: a host or an install may bring it.
    """
    return Inspector(destination, only_cuda).inspect(list(paths))


class Inspector:
    """Remembers what it has read, so that many inspections share the cost of PyTorch's libraries."""

    def __init__(self, destination: Destination, only_cuda: bool = False) -> None:
        self._destination = destination
        self._only_cuda = only_cuda
        self._shelf = Shelf()
        self._unreadable: list[Unreadable] = []
        self._wheels: dict[str, str] = {}
        self._sites: dict[str, list[PythonPackage]] = {}

    def inspect(self, paths: Sequence[str] = (), packages: "Sequence[PythonPackage]" = ()) -> Inspection:
        self._unreadable = []
        with ExitStack() as cleanup:
            groups = [list(self._subjects(path, cleanup)) for path in dict.fromkeys(paths)]
            groups += [self._read_all(package.binaries, package) for package in packages]
            subjects = list({each.shown: each for group in groups for each in group}.values())
            verdicts = {each.shown: self._verdict(each, subjects) for each in subjects}
            findings = self._weighed([subjects] if self._only_cuda else groups, verdicts)
            findings += self._without_cuda(list(verdicts.values()), [*paths, *map(str, packages)])
        files = tuple(each.file for each in verdicts.values())
        return self._as_shown(Inspection(files, tuple(dict.fromkeys(findings)), tuple(self._unreadable)))

    def concerns_cuda(self, package: "PythonPackage") -> bool:
        """Tells whether one of its shared libraries has GPU code, links CUDA or PyTorch, or is too damaged to tell."""
        for path in filter(os.path.isfile, package.library_paths):
            try:
                if os.path.getsize(path) <= _TINY_BYTES and not may_concern_cuda(path):
                    continue
                subject = Subject(path, path, "library", self._shelf.linked(path))
                if subject.uses_cuda or subject.uses_torch or (subject.linked and subject.linked.fatbins):
                    return True
            except (DamagedBinary, OSError):
                if "torch" in package.requirements or package.key == "torch" or _mentions_cuda(path):
                    return True
        return False

    @cached_property
    def _examiner(self) -> "Examiner":
        from nvccfix._checks.examiner import Examiner

        return Examiner(self._destination, self._shelf, self._only_cuda)

    def _subjects(self, path: str, cleanup: ExitStack) -> Iterator[Subject]:
        if os.path.isdir(path):
            yield from (
                each for file in _binaries_in(path, self._cannot_read) for each in self._subjects(file, cleanup)
            )
        elif kind_of(path) == "wheel":
            yield from self._in_wheel(path, cleanup)
        else:
            yield from self._read_all([path], self._owner(path))

    def _in_wheel(self, path: str, cleanup: ExitStack) -> list[Subject]:
        from nvccfix._binaries.wheel import unpack_wheel
        from nvccfix._checks.packages import package_in_wheel

        try:
            folder = os.path.realpath(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="nvccfix-")))
            package = package_in_wheel(path, folder, unpack_wheel(path, folder))
        except DamagedBinary as error:
            self._unreadable.append(Unreadable(path, str(error)))
            return []
        except OSError as error:
            self._unreadable.append(Unreadable(path, f"cannot be unpacked: {error.strerror or error}"))
            return []
        self._wheels[folder] = path
        return self._read_all(package.binaries, package)

    def _owner(self, path: str) -> "PythonPackage | None":
        if not (site := site_of(path)):
            return None
        from nvccfix._checks.packages import installed_packages

        if site not in self._sites:
            self._sites[site] = installed_packages([site])
        return next((package for package in self._sites[site] if package.holds(os.path.abspath(path))), None)

    def _read_all(self, paths: Sequence[str], package: "PythonPackage | None") -> list[Subject]:
        subjects = []
        for path in paths:
            try:
                subjects.append(self._read(path, package))
            except DamagedBinary as error:
                self._unreadable.append(Unreadable(path, str(error)))
            except OSError as error:
                self._cannot_read(error, path)
        return subjects

    def _cannot_read(self, error: OSError, path: str = "") -> None:
        self._unreadable.append(Unreadable(path or error.filename, f"cannot be read: {error.strerror}"))

    def _read(self, shown: str, package: "PythonPackage | None") -> Subject:
        path, size = os.path.abspath(shown), os.path.getsize(shown)
        if not (kind := kind_of(path)):
            if os.path.isfile(path):
                open(path, "rb").close()  # to tell a file that may not be read
            raise DamagedBinary(_NOT_BINARY if size or not os.path.isfile(path) else "is empty")
        if self._only_cuda and size <= _SMALL_BYTES and not may_concern_cuda(path):
            return Subject(path, shown, kind, package=package)
        linked = self._shelf.linked(path) if kind in ("program", "library") else None
        return Subject(path, shown, kind, linked, read_gpu_code(path, linked), package)

    def _verdict(self, subject: Subject, others: Sequence[Subject]) -> ExaminedFile:
        if self._only_cuda and not subject.uses_cuda and not subject.uses_torch:
            return ExaminedFile(subject, BuiltFile(subject.shown, subject.kind, package=subject.package_name))
        return self._examiner.verdict(subject, others)

    def _weighed(self, groups: list[list[Subject]], verdicts: dict[str, ExaminedFile]) -> list[FileFinding]:
        if not any(each.loading or each.fit for each in verdicts.values()):
            return []
        from nvccfix._checks.weighing import weigh_build, weigh_package

        by_package: dict[PythonPackage | None, list[ExaminedFile]] = {}
        for verdict in verdicts.values():
            by_package.setdefault(verdict.subject.package, []).append(verdict)
        loose = ([verdicts[each.shown] for each in group if not each.package] for group in groups)
        findings = [finding for group in loose for finding in weigh_build(group)]
        return findings + [each for package, own in by_package.items() if package for each in weigh_package(own)]

    def _without_cuda(self, verdicts: list[ExaminedFile], things: Sequence[str]) -> list[FileFinding]:
        """Reports that nothing inspected has CUDA code.

        Only where the user named GPUs is it a fault to have nothing for them.
        """
        subjects = [each.subject for each in verdicts]
        if not self._destination.gpus_are_asked or self._unreadable:
            return []
        if not subjects:
            advice = "Name the file itself, or the folder that the build writes to."
            named = () if self._only_cuda else things
            return [FileFinding("built-without-cuda", f"{each} holds no binary", advice, each) for each in named]
        if any(each.uses_cuda for each in subjects) or any(opens_cuda(each.path) for each in subjects):
            return []
        return self._examiner.without_cuda(subjects)

    def _as_shown(self, inspection: Inspection) -> Inspection:
        """Names each wheel in place of the folder that it was unpacked in."""

        def shown(text: str) -> str:
            for folder, wheel in self._wheels.items():
                text = text.replace(folder, wheel)
            return text

        if not self._wheels:
            return inspection
        files = (
            replace(
                file,
                path=shown(file.path),
                needed=tuple(replace(n, path=n.path and shown(n.path)) for n in file.needed),
            )
            for file in inspection.files
        )
        texts = ("message", "advice", "file", "loaded", "right_copy")
        findings = (replace(f, **{name: shown(getattr(f, name)) for name in texts}) for f in inspection.findings)  # type: ignore[arg-type]
        unreadable = (replace(each, path=shown(each.path)) for each in inspection.unreadable)
        return Inspection(tuple(files), tuple(findings), tuple(unreadable))


def _mentions_cuda(path: str) -> bool:
    return os.access(path, os.R_OK) and kind_of(path) is not None and may_concern_cuda(path)


def site_of(path: str) -> str:
    """Finds the folder of installed packages that holds this file; empty if there is none."""
    found = re.match(r".*[\\/](site|dist)-packages(?=[\\/]|$)", os.path.abspath(path))
    return found[0] if found else ""


def _binaries_in(top: str, on_error: Callable[[OSError], None]) -> Iterator[str]:
    """Yields the binary files below a folder.

    Leaves out hidden folders, Python environments, and links, whose targets are either here too or not ours.
    """
    for folder, children, names in os.walk(top, onerror=on_error):
        inner = (name for name in children if not name.startswith(".") or name == ".libs")
        paths = {name: os.path.join(folder, name) for name in inner}
        children[:] = sorted(
            name
            for name, path in paths.items()
            if not _PROBES.search(path) and not os.path.exists(os.path.join(path, "pyvenv.cfg"))
        )
        files = (os.path.join(folder, name) for name in sorted(names))
        yield from (path for path in files if not os.path.islink(path) and kind_of(path))
