"""Comes to the verdict on one file."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nvccfix._base.messages import BUILD_COMMAND
from nvccfix._binaries.gpu_code import read_gpu_code
from nvccfix._binaries.reader import DamagedBinary
from nvccfix._checks.causes.case import Case
from nvccfix._checks.causes.diagnosis import load_findings
from nvccfix._checks.copies import Copies
from nvccfix._checks.destination import Destination
from nvccfix._checks.gpu_fit import gpu_findings, gpus_served
from nvccfix._checks.library_names import cuda_component, is_torch_library
from nvccfix._checks.loader.hosts import Hosts
from nvccfix._checks.loader.library import Shelf
from nvccfix._checks.loader.process import Load
from nvccfix._checks.opening import Opening, foreign_system, open_file, other_python
from nvccfix._checks.records import BuiltFile, FileFinding, NeededLibrary
from nvccfix._checks.remedies import Remedies
from nvccfix._checks.subject import Subject
from nvccfix._checks.verdict import ExaminedFile


class Examiner:
    """Judges whether files would load and run at a destination. `only_cuda` is as for `inspect_files`."""

    def __init__(self, destination: Destination, shelf: Shelf, only_cuda: bool) -> None:
        self._destination = destination
        self._shelf = shelf
        self._only_cuda = only_cuda
        self._installed_in: dict[str, str] = {}
        self._hosts = Hosts(destination, shelf, self._installed_in)
        self._copies = Copies(self._hosts)
        self._remedies = Remedies(destination, self._hosts)

    def verdict(self, subject: Subject, others: Sequence[Subject]) -> ExaminedFile:
        """Examines one file's GPU code and its loading. `others` are inspected with it."""
        code, destination, system = subject.code, self._destination, foreign_system(subject)
        if system:  # this machine's GPUs and driver say nothing about it
            destination = replace(destination, gpus=destination.gpus if destination.gpus_are_asked else (), driver=None)
        file = BuiltFile(
            subject.shown,
            subject.kind,
            sass=code.sass,
            ptx=code.ptx,
            ptx_release=code.ptx_release,
            release=code.release,
            has_kernels=bool(code.modules),
            kernels=tuple(sorted({each for module in code.modules for each in module.codes})),
            uses_cuda=subject.uses_cuda,
            uses_torch=subject.uses_torch,
            runs_on=gpus_served(subject, destination),
            package=subject.package_name,
        )
        fit = list(gpu_findings(subject, destination, self._remedies))
        if not subject.linked:
            return ExaminedFile(subject, file, fit=fit)
        if system or (python := other_python(subject, self._hosts)):
            reason = f"it is for {system}" if system else f"it is not for this {python}"
            advice = f"Inspect it {'there' if system else 'with `--python`'} to learn that."
            note = subject.finding("runtime-library", f"whether {subject.name} loads was not checked: {reason}", advice)
            needed = tuple(NeededLibrary(name, None, "unchecked", True) for name in subject.needed)
            return ExaminedFile(subject, replace(file, needed=needed), [replace(note, is_note=True)], fit)
        if subject.package and subject.package.wheel and self._hosts.site:
            self._installed_in[subject.package.folder] = self._hosts.site
        opening = open_file(subject, others, self._hosts, self._copies)
        loading = self._loading(subject, opening, others)
        is_open = opening.load.fails or any(each.source in ("sibling", "package") for each in opening.load.scope)
        loads = False if any(not each.is_note for each in loading) else None if is_open else True
        if self._only_cuda:
            loading = [replace(each, is_note=True) if _is_for_others(each) else each for each in loading]
        fit += self._fit_of_libraries(subject, opening.load, others)
        return ExaminedFile(subject, replace(file, needed=tuple(_needed(opening.load)), loads=loads), loading, fit)

    def without_cuda(self, subjects: Sequence[Subject]) -> list[FileFinding]:
        """Reports that none of these files has CUDA code, unless it is in a library that one of them needs."""
        for subject in subjects:
            if subject.kind in ("program", "library") and self._reaches_cuda(subject, subjects):
                return []
        first = max(subjects, key=lambda each: (each.kind in ("program", "library"), os.path.getsize(each.path)))
        who = first.package or first.name
        is_one = len(subjects) == 1 or all(each.package and each.package is first.package for each in subjects)
        message = f"{who} has no CUDA code" if is_one else f"none of these {len(subjects)} files has CUDA code"
        arch = ",".join(self._destination.gpus) or "native"
        advice = f"Build it with its CUDA option on: `nvccfix run --arch {arch} -- {BUILD_COMMAND}`."
        if first.package and not first.package.wheel:
            advice = self._remedies.rebuild(first, "--arch", arch)
        return [first.finding("built-without-cuda", message, advice)]

    def _reaches_cuda(self, subject: Subject, others: Sequence[Subject]) -> bool:
        if not (linked := self._shelf.linked_or_none(subject.path)):
            return True
        subject = replace(subject, linked=linked)
        if subject.uses_torch or foreign_system(subject):  # a CUDA PyTorch brings CUDA to every extension
            return False
        load = open_file(subject, others, self._hosts, self._copies).load
        return bool(load.missing) or any(cuda_component(each.name) or each.linked.fatbins for each in load.scope)

    def _loading(self, subject: Subject, opening: Opening, others: Sequence[Subject]) -> list[FileFinding]:
        if failure := opening.torch_failure:
            path = failure.root.path
            owner = subject.package if subject.package_name == "torch" else self._copies.owner(path)
            torch = Subject(path, path, "library", failure.root.linked, package=owner)
            findings = self._findings(torch, Opening(failure, is_extension=True, in_python=True), [])
            if faults := [each for each in findings if not each.is_note]:
                return [replace(each, message=f"PyTorch itself does not load: {each.message}") for each in faults]
        return self._findings(subject, opening, others)

    def _findings(self, subject: Subject, opening: Opening, others: Sequence[Subject]) -> list[FileFinding]:
        return load_findings(Case(subject, opening, others, self._hosts, self._copies, self._remedies))

    def _fit_of_libraries(self, subject: Subject, load: Load, others: Sequence[Subject]) -> Iterator[FileFinding]:
        """Checks the GPU code of the libraries that a file links.

        A file with no kernels of its own often has them in a library of the same project.
        """
        if subject.code.modules or subject.package or not self._destination.gpus:
            return
        inspected = {os.path.realpath(each.path) for each in others}
        for library in filter(None, load.root.needs.values()):
            is_theirs = library.source == "system" or cuda_component(library.name) or is_torch_library(library.name)
            if is_theirs or not library.linked.fatbins or os.path.realpath(library.path) in inspected:
                continue
            path = os.path.normpath(library.path)
            try:
                holder = Subject(path, path, "library", library.linked, read_gpu_code(path, library.linked))
            except (DamagedBinary, OSError):
                continue
            for finding in gpu_findings(holder, self._destination, self._remedies):
                is_note = finding.is_note or not (self._destination.gpus_are_asked or subject.uses_cuda)
                yield replace(finding, is_note=is_note)


def _is_for_others(finding: FileFinding) -> bool:
    """Tells whether it is only about a missing library that is neither CUDA's nor PyTorch's."""
    is_missing = finding.library and not finding.loaded and not finding.symbols
    is_ours = cuda_component(finding.library) or is_torch_library(finding.library)
    return bool(is_missing and not is_ours and not (finding.package and finding.right_copy))


def _needed(load: Load) -> Iterator[NeededLibrary]:
    seen = set()
    for needer in load.scope:
        for name, library in needer.needs.items():
            if name not in seen:
                seen.add(name)
                path, source = (os.path.normpath(library.path), library.source) if library else (None, None)
                yield NeededLibrary(name, path, source, is_direct=needer is load.root)
