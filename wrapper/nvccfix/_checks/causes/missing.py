"""Libraries that the loader does not find, or cannot read."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from nvccfix._base.programs import WINDOWS
from nvccfix._checks.causes.case import DRIVER_ADVICE, Case
from nvccfix._checks.library_names import cuda_component, is_compilers_library, is_driver_library, is_torch_library
from nvccfix._checks.loader.library import Library
from nvccfix._checks.records import FileFinding
from nvccfix._checks.remedies import reinstall


def missing_libraries(case: Case) -> Iterator[FileFinding]:
    for name, needer in case.load.missing.items():
        needs = case.needs(needer, name)
        if is_driver_library(name):
            message = f"{needs}, a part of NVIDIA's driver that is not here"
            finding = case.subject.finding("driver", message, DRIVER_ADVICE, is_note=True)
        elif is_torch_library(name) and (case.opening.in_python or case.opening.is_guess):
            finding = _of_torch(case, name, needs)
        else:
            finding = _off_the_path(case, name, needer) or _nowhere(case, name, needs)
        major = case.remedies.major_for(case.subject, name) if cuda_component(name) and not finding.cuda else 0
        yield replace(finding, library=name, cuda=(major,) if major else finding.cuda)


def damaged_libraries(case: Case) -> Iterator[FileFinding]:
    for name, (needer, found, reason) in case.load.damaged.items():
        path = os.path.normpath(found)
        message, advice = (
            f"{case.needs(needer, name)}, and {path} {reason}",
            reinstall(case.copies.owner(path), case.hosts.python_path or None),
        )
        yield case.subject.finding("runtime-library", message, advice, library=name, loaded=path)


def _of_torch(case: Case, name: str, needs: str) -> FileFinding:
    subject, torch, python = case.subject, case.hosts.torch, case.hosts.python_path
    if not torch:
        message = f"{needs} from PyTorch, " + (f"which {python} does not have" if python else "and no Python is known")
        is_note = bool(_brought_by_install(case, name))
        return subject.finding("runtime-library", message, case.remedies.install_torch(subject), is_note=is_note)
    if not torch.cuda and "cuda" in name:
        message = f"{needs}, and PyTorch {torch.version} was built without CUDA"
        return subject.finding("built-without-cuda", message, case.remedies.cuda_torch())
    cause = f"it was built for {case.torch_wanted() or 'another PyTorch'}"
    message = f"{needs}, which PyTorch {torch.version} does not have: {cause}"
    return subject.finding("torch-abi", message, case.remedies.fit_torch(subject))


def _off_the_path(case: Case, name: str, needer: Library) -> FileFinding | None:
    subject = case.subject
    sibling = next(case.copies.among(name, needer.linked, subject, case.others), "")
    if not (copy := sibling or next(case.copies.anywhere(name, needer.linked, subject, case.others), "")):
        return None
    message = f"{case.needs(needer, name)}, and the loader does not look in {os.path.dirname(copy)}, where it is"
    advice = case.remedies.reach(subject, copy, in_python=case.opening.in_python)
    if sibling and subject.package and subject.package.wheel:
        mend = "Have it call `os.add_dll_directory`" if WINDOWS else "Link it with a run path from `$ORIGIN`"
        advice = f"{mend}, and build the wheel again."
    # A program's own libraries often reach the loader's path only when both are installed.
    is_note = (bool(sibling) and subject.kind == "program") or bool(not sibling and _brought_by_install(case, name))
    return subject.finding("runtime-library", message, advice, right_copy=copy, is_note=is_note)


def _nowhere(case: Case, name: str, needs: str) -> FileFinding:
    subject = case.subject
    if brought := _brought_by_install(case, name):
        advice = f"Installing the wheel brings {brought}, which may have it. Inspect the package then."
        return subject.finding("runtime-library", f"{needs}, which is not installed yet", advice, is_note=True)
    if component := cuda_component(name):
        advice = case.remedies.install_component(subject, component, name, case.opening.in_python)
    elif WINDOWS and is_compilers_library(name):
        advice = case.remedies.update_runtime(subject, name)
    else:
        advice = "Install the software that has it, or put its folder on the loader's path."
    return subject.finding("runtime-library", f"{needs}, which the loader does not find", advice)


def _brought_by_install(case: Case, library: str) -> str:
    """Names a requirement of the wheel that is not installed, and may hold this library."""
    package = case.subject.package
    if not package or not package.wheel:
        return ""
    installed = {each.key for each in case.copies.packages}
    absent = [name for name in package.requirements if name not in installed]
    if is_torch_library(library):
        return "torch" if "torch" in absent else ""
    if cuda_component(library):
        return next((name for name in absent if name.startswith(("nvidia-", "cuda-toolkit")) or name == "torch"), "")
    stem = library.lower().removeprefix("lib").partition(".")[0].partition("_")[0]
    return next((name for name in absent if stem in name or re.search(r"-cu\d\d$", name)), "")
