"""Weighs the findings of files that belong together, since few packages need each of their files to work."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from nvccfix._base.programs import numbers_in
from nvccfix._checks.causes.diagnosis import mismatch_first
from nvccfix._checks.gpu_fit import is_for_one_gpu
from nvccfix._checks.library_names import cuda_component, is_compilers_library, is_torch_library
from nvccfix._checks.records import FileFinding
from nvccfix._checks.verdict import ExaminedFile


def weigh_build(verdicts: Sequence[ExaminedFile]) -> list[FileFinding]:
    """Weighs the findings for the files of a folder or a build.

    A file that was plainly made for other GPUs is no fault if another serves.
    """
    findings: list[FileFinding] = []
    for verdict in verdicts:
        subject = verdict.subject
        is_for_others = _is_named_for_gpu(verdict) or all(map(is_for_one_gpu, subject.code.modules))
        findings += verdict.loading
        for finding in verdict.fit:
            serving = [each.subject for each in verdicts if finding.gpu in each.file.runs_on]
            is_linked_with_more = not subject.linked and any(each.linked for each in serving)
            is_excused = serving and (is_for_others or is_linked_with_more)
            findings.append(_as_note(finding, "Another of these files has code for it.") if is_excused else finding)
    return findings


def weigh_package(verdicts: Sequence[ExaminedFile]) -> list[FileFinding]:
    """Weighs the findings for a package's files, so that only those that matter count as faults.

    A package may have a library for each CUDA release or GPU, and plugins for software that few have installed.
    """
    ranked = sorted(verdicts, key=_rank, reverse=True)
    findings: list[FileFinding] = []
    spare: list[tuple[ExaminedFile, FileFinding]] = []
    for verdict in ranked:
        for finding in verdict.loading:
            if not finding.is_note and finding.file == verdict.file.path and _is_spare(verdict, ranked):
                spare.append((verdict, finding))
            else:
                findings.append(finding)
    own = [each for each in ranked if not cuda_component(each.subject.name)] or ranked  # not NVIDIA's bundled ones
    unused = {verdict for verdict, _ in spare}
    usable = [each for each in own if each not in unused and not each.file.is_for_elsewhere] or own
    for verdict in usable:
        unmet = [each for each in verdict.fit if not _is_made_good(each, usable)]
        is_extra = _is_named_for_gpu(verdict) and all(map(is_for_one_gpu, verdict.subject.code.modules))
        findings += [
            _as_note(each, "Its name says that it is an extra for that GPU.") if is_extra and each.gpu else each
            for each in unmet
        ]
    return [*_merged(mismatch_first(findings)), *_spare_note(spare)]


def _rank(verdict: ExaminedFile) -> tuple[int, ...]:
    """Ranks a package's file by how central it is.

    The highest is the file that the package is about. Where nothing else tells, one that loads is taken for it.
    """
    subject = verdict.subject
    is_bundled = bool(cuda_component(subject.name)) or os.path.dirname(subject.path).endswith(".libs")
    is_own_library = subject.kind == "library" and not is_bundled
    signs = is_own_library, subject.code.size, subject.uses_cuda, subject.uses_torch, verdict.file.loads is not False
    return *signs, os.path.getsize(subject.path)


def _is_spare(verdict: ExaminedFile, ranked: Sequence[ExaminedFile]) -> bool:
    """Tells whether the package can be expected to work though this file does not load."""
    variants = [each for each in ranked if _pattern(each) == _pattern(verdict)]
    if any(each.file.loads is not False for each in variants):
        return True
    if verdict is not min(variants, key=lambda each: (len(each.loading), [-n for n in numbers_in(each.subject.name)])):
        return True  # the latest of those that lack least stands for all
    if ranked[0] in variants:
        return False
    if verdict.subject.kind == "program":
        return ranked[0].subject.kind == "library"
    return any(not each.is_note and _is_add_on(each) for each in verdict.loading)


def _is_add_on(finding: FileFinding) -> bool:
    """Tells whether a finding is about a missing library that is no part of the toolkit, PyTorch or the compiler."""
    if not finding.library or finding.loaded or finding.right_copy or finding.symbols:
        return False
    component = cuda_component(finding.library)
    is_core = is_torch_library(finding.library) or is_compilers_library(finding.library)
    return not is_core and not (component and component.in_toolkit)


def _pattern(verdict: ExaminedFile) -> str:
    """Gives a file's path with its numbers masked.

    That is the same for builds of one library that differ in a version, such as libbitsandbytes_cuda118.so.
    """
    package, path = verdict.subject.package, verdict.subject.path
    return re.sub(r"\d+", "0", os.path.relpath(path, package.folder) if package else path)


def _is_made_good(finding: FileFinding, verdicts: Sequence[ExaminedFile]) -> bool:
    if finding.gpu:
        return any(finding.gpu in each.file.runs_on for each in verdicts)
    fitting = (each for each in verdicts if each.subject.cuda and all(other.gpu for other in each.fit))
    return any(each.file.has_kernels for each in fitting)


def _merged(findings: Iterable[FileFinding]) -> list[FileFinding]:
    """Merges findings into one for each cause, however many files share it."""
    alike: dict[tuple[object, ...], list[FileFinding]] = {}
    for each in findings:
        library = "torch" if each.rule == "torch-abi" or is_torch_library(each.library) else each.library
        alike.setdefault((each.rule, library, each.gpu, each.is_note), []).append(each)
    merged = []
    for first, *rest in alike.values():
        count = len({each.file for each in rest} - {first.file})
        also = f" (and likewise {count} more {'file' if count == 1 else 'files'})" if count else ""
        merged.append(replace(first, message=first.message + also))
    return merged


def _spare_note(spare: Sequence[tuple[ExaminedFile, FileFinding]]) -> list[FileFinding]:
    if not spare:
        return []
    names = list(dict.fromkeys(verdict.subject.name for verdict, _ in spare))
    listed = ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
    first = spare[0][1]
    message = f"{first.package} can do without some files that would not load here: {listed}"
    advice = "`nvccfix inspect` with the path of one tells why."
    return [FileFinding(first.rule, message, advice, first.file, is_note=True, package=first.package)]


def _is_named_for_gpu(verdict: ExaminedFile) -> bool:
    return bool(re.search(r"(?i)sm_?\d\d|_\d{2,3}a\b", verdict.subject.name))


def _as_note(finding: FileFinding, reason: str) -> FileFinding:
    return replace(finding, is_note=True, advice=reason)
