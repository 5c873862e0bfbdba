"""Looks at what a build has made, after an attempt that exits 0. A build with no CUDA in it costs next to nothing."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nvccfix._base.programs import numbers_in
from nvccfix._binaries.marks import OBJECTS, compiled_in
from nvccfix._checks.destination import Destination
from nvccfix._checks.files import files_below
from nvccfix._checks.inspection import inspect_files
from nvccfix._checks.library_names import cuda_component
from nvccfix._checks.problem import Circumstances, Problem
from nvccfix._checks.records import BuiltFile, FileFinding
from nvccfix._checks.wheel_needs import needs_elsewhere
from nvccfix._command.architectures import PTX
from nvccfix._faults.facts import Facts

_MOST_NAMES = 3


@dataclass
class Result:
    """What the look at a build's result has found.

    `line` says what a sound result runs on and what it loads from elsewhere. `files` are those that use CUDA.
    """

    problems: list[Problem] = field(default_factory=list)
    files: list[BuiltFile] = field(default_factory=list)
    line: str = ""


def check_result(
    paths: Sequence[str], destination: Destination, object_folders: Sequence[str], lenders: Sequence[str]
) -> Result:
    """Inspects the files that a build has made, and turns their faults into problems.

    `lenders` are folders outside the toolkit that a cure has had the result load libraries from.
    """
    inspection = inspect_files(paths, destination, only_cuda=True)
    files = [file for file in inspection.files if file.uses_cuda]
    # Whether it should have had any CUDA code depends on the goal, which only the build tool knows.
    faults = [
        finding for finding in inspection.faults if files or finding.rule != "built-without-cuda" or finding.symbols
    ]
    problems = [_problem(finding, files, destination, object_folders) for finding in faults]
    parts = [*_gpus(files), *_loans(files, lenders), *needs_elsewhere(files)]
    return Result(problems, files, "" if problems else "; ".join(parts))


def _problem(
    finding: FileFinding, files: Sequence[BuiltFile], destination: Destination, folders: Sequence[str]
) -> Problem:
    is_unmet = bool(finding.gpu) and destination.gpus_are_asked and finding.rule == "no-kernel-image"
    is_missing = bool(finding.library) and not finding.loaded
    is_pruned = is_missing and _rests_on_a_view(finding.file)
    is_off_the_path = is_missing and cuda_component(finding.library) and (finding.right_copy or _is_cured(finding.file))
    outdated: list[str] = []
    if finding.gpu:
        outdated = [finding.file, *_objects_without(finding.gpu, folders, destination)]
    elif (
        is_pruned
        or is_off_the_path
        or finding.rule == "torch-abi"
        or (finding.rule == "driver" and not finding.library)
    ):
        outdated = [finding.file]
    release = (*finding.cuda, 0)[:2] if finding.cuda else None
    facts = Facts(library=finding.library, architecture=finding.gpu, cuda=(release[0], release[1]) if release else None)
    built_for = [numbers_in(name) for file in files if file.path == finding.file for _, name in file.kernels]
    has_older_gpus = any(numbers < numbers_in(finding.gpu) for numbers in built_for)
    return Problem(
        finding.rule,
        "files",
        facts,
        Circumstances(has_older_gpus=has_older_gpus, lost_a_download=is_pruned),
        severity="unmet" if is_unmet else "unsound",
        message=f"{finding.rule}: {finding.message}. {finding.advice}".strip(),
        outdated=tuple(outdated),
        finding=finding,
    )


def lacking_a_gpu(paths: Sequence[str], destination: Destination) -> list[str]:
    """Picks the files whose kernels have no code for one of the destination's GPUs."""
    files = inspect_files(paths, destination, only_cuda=True).files
    return [file.path for file in files if file.has_kernels and {*destination.gpus} - {*file.runs_on}]


def _objects_without(gpu: str, folders: Sequence[str], destination: Destination) -> Iterator[str]:
    objects = [entry.path for entry in files_below(folders) if entry.name.endswith(OBJECTS)]
    found = inspect_files(objects, destination, only_cuda=True).files
    return (file.path for file in found if file.has_kernels and gpu not in file.runs_on)


def _is_cured(path: str) -> bool:
    return any(each.marks for each in compiled_in(path, only_marks=True))


def _rests_on_a_view(path: str) -> bool:
    """Tells whether a file was linked with a run path into an assembled toolkit. That is near its start."""
    try:
        with open(path, "rb") as file:
            return b"/views/cuda-" in file.read(1 << 24)
    except OSError:
        return False


def _gpus(files: Sequence[BuiltFile]) -> Iterator[str]:
    """Words the GPUs that every file with kernels has code for, since one that lacks it spoils the whole."""
    built = [file for file in files if file.has_kernels]
    if not built:
        return
    sass = sorted(
        set.intersection(*({name for kind, name in file.kernels if kind == "sm"} for file in built)), key=numbers_in
    )
    ptx = [
        min((name for kind, name in file.kernels if kind == PTX and name.isdigit()), key=int, default="")
        for file in built
    ]
    kinds = [f"machine code for {', '.join(f'sm_{name}' for name in sass)}"] if sass else []
    kinds += [f"PTX for sm_{max(ptx, key=int)} and later GPUs"] if all(ptx) else []
    if kinds:
        yield f"the result has {', and '.join(kinds)}"
    else:
        every = sorted({name for file in built for _, name in file.kernels}, key=numbers_in)
        yield f"the result's files differ in their GPUs: {', '.join(f'sm_{name}' for name in every)}"


def _loans(files: Sequence[BuiltFile], lenders: Sequence[str]) -> Iterator[str]:
    loans: dict[tuple[str, bool], dict[str, None]] = {}
    for needed in (each for file in files for each in file.needed if each.source in ("RPATH", "RUNPATH")):
        path = Path(needed.path or os.devnull)
        view = next((str(folder) for folder in path.parents if (folder / "view.json").is_file()), "")
        # What a library such as PyTorch's loads from its own neighbours is no loan of a cure's.
        lender = next((folder for folder in lenders if needed.is_direct and path.is_relative_to(folder)), "")
        if home := view or lender:
            loans.setdefault((home, bool(view)), {})[needed.name] = None
    for (home, is_ours), names in loans.items():
        yield f"the result needs {_listed(names)}, and loads {'it' if len(names) == 1 else 'them'} " + (
            f"through {home}, so keep that folder" if is_ours else f"from {home}, which must stay"
        )


def _listed(names: Mapping[str, None]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join([*names][:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
