"""What `inspect` prints for people."""

import os
import sys
from collections.abc import Iterator, Sequence

import click

from nvccfix._base.releases import dotted
from nvccfix._checks.destination import Destination
from nvccfix._checks.library_names import cuda_component, is_torch_library
from nvccfix._checks.records import BuiltFile, FileFinding, Inspection, NeededLibrary

_KINDS = {"library": "shared library", "archive": "static library"}
_SOURCES = {"opened": "loaded by Python", "sibling": "if loaded first", "package": "if a package opens it"}
_FEW_FILES = 3


def describe_inspection(inspection: Inspection, destination: Destination) -> str:
    files = inspection.files
    blamed = {finding.file for finding in inspection.faults}
    listed = [each for each in files if len(files) <= _FEW_FILES or each.sass or each.ptx or each.path in blamed]
    lines = [line for file in listed for line in _file(file, destination)]
    if more := len(files) - len(listed):
        lines.append(f"{more} {'more ' if listed else ''}{'file' if more == 1 else 'files'} with no GPU code")
    lines += _needs(files, inspection)
    lines += [""] if lines else []
    lines += _findings(inspection.notes)
    lines += _findings(inspection.faults)
    if not inspection.faults:
        lines.append(_conclusion(inspection, destination))
    return "\n".join(lines)


def _findings(findings: Sequence[FileFinding]) -> Iterator[str]:
    """Words the findings. Those that one command mends stand together."""
    by_advice: dict[str, list[FileFinding]] = {}
    for finding in findings:
        by_advice.setdefault(finding.advice, []).append(finding)
    for advice, alike in by_advice.items():
        for each in alike:
            yield f"{'note' if each.is_note else click.style(each.rule, bold=True)}: {each.message}."
        yield f"  {advice}" if alike[0].is_note else f"  Next: {advice}"


def _mark(is_good: bool | None) -> str:
    yes, no = ("✓", "✗") if sys.stdout.encoding.lower().startswith("utf") else ("+", "x")
    return {True: click.style(yes, fg="green"), False: click.style(no, fg="red"), None: " "}[is_good]


def _file(file: BuiltFile, destination: Destination) -> Iterator[str]:
    kind = _KINDS.get(file.kind, file.kind)
    has_code = file.sass or file.ptx or file.has_kernels
    remark = f", built with CUDA {dotted(file.release)}" if file.release else "" if has_code else ", with no GPU code"
    yield f"{click.style(file.path, bold=True)}: {kind}{remark}"
    if has_code:
        yield f"  machine code   {' '.join(file.sass) or 'none'}{'' if file.has_kernels else ' (no kernels)'}"
        release = f", for a driver of CUDA {dotted(file.ptx_release)} or later" if file.ptx_release else ""
        yield f"  PTX            {' '.join(file.ptx) or 'none'}{release}"
    is_for_here = destination.gpus_are_asked or not file.is_for_elsewhere
    if file.has_kernels and destination.gpus and is_for_here:
        yield "  runs on        " + "  ".join(f"{_mark(gpu in file.runs_on)} sm_{gpu}" for gpu in destination.gpus)


def _needs(files: Sequence[BuiltFile], inspection: Inspection) -> Iterator[str]:
    """Words the libraries from outside that the files need.

    Those of the system share one line, and indirect ones are shown only if at fault.
    """
    own = {os.path.abspath(file.path) for file in files}
    faulty = {finding.library for finding in inspection.faults}
    needed: dict[tuple[str, str | None], NeededLibrary] = {}
    blamed = {finding.file for finding in inspection.faults}
    for each in (each for file in files if file.loads is not False or file.path in blamed for each in file.needed):
        if (
            not each.name.lower().startswith("api-ms-")
            and (each.is_direct or each.name in faulty)
            and os.path.abspath(each.path or os.sep) not in own
        ):
            needed.setdefault((each.name, each.path), each)
    notable = [each for each in needed.values() if each.source != "system" or _is_notable(each) or each.name in faulty]
    if needed:
        yield "Libraries needed:"
    width = max((len(each.name) for each in notable), default=0)
    for each in notable:
        if each.path:
            where = f"{each.path} ({_SOURCES.get(each.source or '', each.source)})"
        else:
            where = "" if each.source else "not found"
        is_good = False if each.name in faulty else True if each.path else None
        yield f"  {_mark(is_good)} {each.name:{width}}  {where}".rstrip()
    if rest := [each.name for each in needed.values() if each not in notable]:
        yield f"  {_mark(True)} from the system: {' '.join(dict.fromkeys(rest))}"


def _is_notable(needed: NeededLibrary) -> bool:
    return bool(cuda_component(needed.name)) or is_torch_library(needed.name)


def _conclusion(inspection: Inspection, destination: Destination) -> str:
    """Words the last line, which claims no more than was checked."""
    files = inspection.files
    if not files:
        return "There is no program, library, object or archive in it."
    is_partial = inspection.unreadable or all(file.loads is None and file.needed for file in files)
    said = "No fault was found in what could be checked." if is_partial else "No fault was found."
    if any(file.has_kernels for file in files) and not destination.gpus:
        return f"{said} This machine has no GPU; name one with --arch, such as 86, to learn whether it would run."
    if served := [f"sm_{gpu}" for gpu in destination.gpus if any(gpu in file.runs_on for file in files)]:
        driver = f", with this driver for CUDA {dotted(destination.driver_cuda)}" if destination.driver_cuda else ""
        is_native = not any(file.is_for_elsewhere for file in files)
        return f"{said} It has code for {' and '.join(served)}{driver if is_native else ''}."
    return said
