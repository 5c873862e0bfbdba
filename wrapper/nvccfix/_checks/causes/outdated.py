"""Libraries that are found, and are not the ones that the file was built with."""

import os
from collections.abc import Iterator, Sequence

from nvccfix._base.programs import numbers_in
from nvccfix._base.releases import dotted
from nvccfix._checks.causes.case import DRIVER_ADVICE, Case
from nvccfix._checks.copies import is_stub
from nvccfix._checks.library_names import cuda_component, is_compilers_library, is_driver_library
from nvccfix._checks.loader.library import Library
from nvccfix._checks.records import FileFinding


def lacking_versions(case: Case) -> Iterator[FileFinding]:
    by_library: dict[Library, list[tuple[Library, str]]] = {}
    for needer, library, version in case.load.outdated:
        by_library.setdefault(library, []).append((needer, version))
    for library, wants in by_library.items():
        needer, newest = max(wants, key=lambda want: numbers_in(want[1]))
        versions = {version for _, version in wants}
        fitting = (path for path in case.other_copies(library) if versions <= case.shelf.linked(path).versions_defined)
        yield too_old(case, needer, library, f"version {newest}", next(fitting, ""))


def too_old(
    case: Case, needer: Library, library: Library, what: str, copy: str, symbols: Sequence[str] = ()
) -> FileFinding:
    """Makes the finding for a library that is loaded, and lacks something that is asked of it.

    `library` lacks `what`, and `copy`, unless it is empty, has it.
    """
    subject, remedies, in_python = case.subject, case.remedies, case.opening.in_python
    component, path = cuda_component(library.name), os.path.normpath(library.path)
    rule = "libstdcxx-mismatch" if is_compilers_library(library.name) else "runtime-library"
    is_note = library.source in ("sibling", "package")  # it is only assumed to be the one
    if is_driver_library(library.name):
        rule, cause = "driver", "the driver is too old"
        advice = f"Update the driver{f' to one for CUDA {dotted(subject.cuda)} or later' if subject.cuda else ''}."
    elif copy:
        cause, advice = (
            f"that copy{_by(library)} shadows {copy}",
            remedies.reach(subject, copy, library.source, in_python),
        )
        is_note |= bool(component and _may_be_passed_over(case, library))
    elif rule == "libstdcxx-mismatch":
        cause = "it was built on a newer system" if "GLIBC_" in what else "it was built with a newer compiler"
        advice = remedies.update_runtime(subject, path)
    elif component and not (subject.uses_torch and in_python):
        cause = f"it was built with a later release of {component.title}"
        advice = remedies.install_component(subject, component, library.name, in_python, upgrade=True)
    else:
        cause = "it was built with another release of that library"
        advice = remedies.fit_torch(subject) if subject.uses_torch else remedies.rebuild(subject)
    message = f"{case.needs(needer, what)}, which {path} does not have: {cause}"
    facts = {"library": library.name, "loaded": path, "right_copy": copy, "symbols": tuple(symbols)}
    return subject.finding(rule, message, advice, is_note=is_note, **facts)


def doubtful_copies(case: Case) -> Iterator[FileFinding]:
    """CUDA's libraries that load, but are stubs or come from LD_LIBRARY_PATH ahead of a later copy."""
    for library in case.load.scope[1:]:
        if cuda_component(library.name) and is_stub(library.path):
            yield _stub(case, library)
        elif cuda_component(library.name) and library.source == "LD_LIBRARY_PATH":
            yield from _harmless_shadow(case, library)


def _stub(case: Case, library: Library) -> FileFinding:
    path, real = os.path.normpath(library.path), next(case.other_copies(library), "")
    is_driver = is_driver_library(library.name)
    if real:
        advice = case.remedies.reach(case.subject, real, library.source)
    elif is_driver:
        advice = DRIVER_ADVICE
    else:
        advice = f"Take {os.path.dirname(path)} off the loader's path, and install the library itself."
    message = f"{case.subject.name} would load {path}{_by(library)}, a stub that is only for linking"
    facts = {"library": library.name, "loaded": path, "right_copy": real, "is_note": is_driver and not real}
    return case.subject.finding("driver" if is_driver else "runtime-library", message, advice, **facts)


def _harmless_shadow(case: Case, library: Library) -> Iterator[FileFinding]:
    """Notes a library that works, but hides a later copy on the run path.

    A copy is taken to be older if the other has all its symbols, and more.
    """
    path, own = os.path.normpath(library.path), case.shelf.exports(library.path)
    meant = (copy for copy, source in case.load.process.copies(library, case.load.root) if source == "RUNPATH")
    if copy := next((os.path.normpath(copy) for copy in meant if own < case.shelf.exports(copy)), ""):
        message = f"{path}{_by(library)} shadows the later {copy}, but has every symbol that is asked of it"
        facts = {"library": library.name, "loaded": path, "right_copy": copy, "is_note": True}
        yield case.subject.finding("runtime-library", message, case.remedies.reach(case.subject, copy), **facts)


def _may_be_passed_over(case: Case, library: Library) -> bool:
    """Tells whether the package may open the right copy first, so that this one is never loaded.

    What PyTorch opens is known, so it does not count.
    """
    package = case.subject.package
    is_searched = library.source in ("system", "LD_LIBRARY_PATH")
    return bool(
        is_searched and package and package.name != "torch" and not case.subject.uses_torch and package.opens_cuda
    )


def _by(library: Library) -> str:
    is_named = library.source in ("LD_LIBRARY_PATH", "LD_PRELOAD", "RPATH", "RUNPATH", "PATH")
    return f" (from {library.source})" if is_named else ""
