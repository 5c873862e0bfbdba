"""Downloads ahead of a build, for a container image, a cluster's offline nodes or other users."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from nvccfix._base.components import COMPONENTS
from nvccfix._base.messages import UsageError, did_you_mean
from nvccfix._base.programs import WINDOWS, list_folder, numbers_in
from nvccfix._base.releases import Version
from nvccfix._toolchain.choice import found_toolkits
from nvccfix._toolchain.fetch.errors import FetchError
from nvccfix._toolchain.fetch.location import is_shared
from nvccfix._toolchain.fetch.pins import HOST_COMPILER, PLATFORM, STATIC, Pin
from nvccfix._toolchain.fetch.store import Fetched
from nvccfix._toolchain.fetch.toolkits import fitting_releases
from nvccfix._toolchain.fetch.wants import fetch_components, fetch_host_compiler, fetch_static_libraries, fetch_toolkit
from nvccfix._toolchain.supplies import survey
from nvccfix._toolchain.view import assemble


@dataclass(frozen=True)
class ToolkitWant:
    """A toolkit. `version` is `()` for any, `(12,)` or `(12, 6)`."""

    version: tuple[int, ...] = ()


@dataclass(frozen=True)
class LibraryWant:
    """A component with those that it needs, and their static libraries too if `is_static`."""

    component: str
    is_static: bool = False


@dataclass(frozen=True)
class HostCompilerWant:
    """A g++ that the toolkit accepts."""


Want = ToolkitWant | LibraryWant | HostCompilerWant


def want_named(word: str) -> Want:
    """Reads a name such as `cuda-12.9`, `cublas`, `cufft-static` or `g++`. Raises UsageError."""
    name = word.lower()
    libraries = [*COMPONENTS, *(each.name + STATIC for each in COMPONENTS.values() if each.static_conda)]
    if re.fullmatch(r"cuda(-[0-9]{1,2}(\.[0-9]{1,2}){0,2})?", name):
        return ToolkitWant(numbers_in(name)[:2])
    if name == HOST_COMPILER:
        return HostCompilerWant()
    if name in libraries:
        return LibraryWant(name.removesuffix(STATIC), name.endswith(STATIC))
    raise UsageError(f"there is no download named {word}{did_you_mean(name, ['cuda-12.9', HOST_COMPILER, *libraries])}")


def fetch_ahead(
    wants: Sequence[Want], cuda: tuple[int, ...] = (), pins: Collection[Pin] = (), python: str = ""
) -> list[Fetched]:
    """Fetches what the store lacks of `wants`, unasked, and gives all their entries. Raises FetchError.

    The rest is for each toolkit among them, or else for the release `cuda`, or else for the machine's toolkit.
    In a shared store it also assembles the view, which a build could not add once the store is read-only.
    """
    cuda = cuda[:2]
    versions = [want.version for want in wants if isinstance(want, ToolkitWant)]
    toolkits = [fetch_toolkit(cuda if each == cuda[: len(each)] else each, True, pins) for each in versions]
    rest = [want for want in wants if not isinstance(want, ToolkitWant)]
    entries = list(toolkits)
    for release, nvcc in [(each.cuda, each.program) for each in toolkits] or [_toolkit_at_hand(cuda, pins, python)]:
        parts = [entry for want in rest for entry in _fetch(want, release, pins)]
        entries += parts
        if nvcc and is_shared() and not WINDOWS:
            try:
                assemble(survey(nvcc, python, parts), python)
            except OSError as error:
                raise FetchError(f"cannot assemble a toolkit: {error}") from None
    return list(dict.fromkeys(entries))


def _toolkit_at_hand(cuda: tuple[int, ...], pins: Collection[Pin], python: str) -> tuple[Version, str]:
    """Gives the release to fetch for, and its nvcc if the machine has one."""
    for found in found_toolkits(python):
        if found.version and found.version[: len(cuda)] == cuda:
            return found.version, found.nvcc
    pinned = (pin.cuda for pin in pins if pin.platform == PLATFORM and pin.cuda[: len(cuda)] == cuda)
    if release := next(pinned, None) or (fitting_releases(cuda)[0] if cuda else None):
        return release, ""
    raise FetchError("this machine has no toolkit, so name the release of CUDA, as in `--cuda 12.9`")


def _fetch(want: LibraryWant | HostCompilerWant, cuda: Version, pins: Collection[Pin]) -> Iterator[Fetched]:
    if isinstance(want, HostCompilerWant):
        yield fetch_host_compiler(cuda, True, pins)
        return
    names = [want.component, *(["culibos"] if want.is_static and cuda >= (13, 0) else [])]
    for entry in fetch_components(names, cuda, True, pins=pins):
        yield entry
        files = (name for folder in entry.library_folders for name in list_folder(folder))
        if want.is_static and COMPONENTS[entry.name].static_conda and not any(name.endswith(".a") for name in files):
            yield fetch_static_libraries(entry.name, cuda, True, pins)
