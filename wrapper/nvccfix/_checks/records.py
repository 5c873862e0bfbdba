"""What a look at built files finds."""

from dataclasses import dataclass
from typing import Literal

from nvccfix._base.releases import Version
from nvccfix._binaries.kinds import Kind

# How the loader comes by a library. "opened" is for one that Python code opens by its path, as `import torch` does.
SearchSource = Literal["RPATH", "LD_LIBRARY_PATH", "RUNPATH", "LD_PRELOAD", "PATH", "system", "folder", "opened"]
# Taken to be loaded already: one of the same build or package, and one that a package's own code may well open.
Assumed = Literal["sibling", "package"]
# "unchecked" is for the needs of a file that was built for another system.
Source = SearchSource | Assumed | Literal["unchecked"]


@dataclass(frozen=True)
class NeededLibrary:
    """A library that a file needs, itself or through others. `path` and `source` are None if it is not found."""

    name: str
    path: str | None
    source: Source | None
    is_direct: bool


@dataclass(frozen=True)
class BuiltFile:
    """What an inspection has learnt of one file.

    `path` of a wheel's member is the wheel's, followed by the member's.

    sass, ptx:    what cuobjdump lists, in ascending order.
    kernels:      those of them that hold a kernel, such as `("sm", "86")`. A link adds empty code for nvcc's default.
    ptx_release:  the CUDA that a driver must know to read its PTX.
    release:      the toolkit that built its GPU code, where that says so.
    has_kernels:  False also where its GPU code is empty, as that of a source with only host code is.
    uses_cuda:    it has GPU code or links one of CUDA's libraries.
    runs_on:      those of the destination's GPUs on which its kernels run, with that driver.
    loads:        None if that was not checked, or hangs on something unknown, such as a plugin's host or the driver.
    """

    path: str
    kind: Kind
    sass: tuple[str, ...] = ()
    ptx: tuple[str, ...] = ()
    ptx_release: Version | None = None
    release: Version | None = None
    has_kernels: bool = False
    uses_cuda: bool = False
    uses_torch: bool = False
    runs_on: tuple[str, ...] = ()
    needed: tuple[NeededLibrary, ...] = ()
    loads: bool | None = None
    package: str = ""
    kernels: tuple[tuple[str, str], ...] = ()

    @property
    def is_for_elsewhere(self) -> bool:
        """Tells whether it was built for another system or Python, so that its loading was not looked at."""
        return any(each.source == "unchecked" for each in self.needed)


@dataclass(frozen=True)
class FileFinding:
    """A fault of a file, or only a note. `message` has no full stop, and `advice` is whole sentences.

    library:     the name, as files ask for it, of the library that is missing or does not fit.
    loaded:      the copy of it that the loader takes. Empty if there is none.
    right_copy:  a copy on this machine that would do, and that the loader does not take.
    symbols:     those that do not resolve, as they are mangled.
    gpu:         the GPU that is not served.
    cuda:        the release that the file was built for; it may hold only the major version.
    """

    rule: str
    message: str
    advice: str
    file: str
    is_note: bool = False
    library: str = ""
    loaded: str = ""
    right_copy: str = ""
    symbols: tuple[str, ...] = ()
    gpu: str = ""
    cuda: tuple[int, ...] = ()
    package: str = ""


@dataclass(frozen=True)
class Unreadable:
    """A file that could not be read. `reason` follows the file's name, as in "is cut short"."""

    path: str
    reason: str

    def __str__(self) -> str:
        return f"{self.path} {self.reason}"


@dataclass(frozen=True)
class Inspection:
    files: tuple[BuiltFile, ...] = ()
    findings: tuple[FileFinding, ...] = ()
    unreadable: tuple[Unreadable, ...] = ()

    @property
    def faults(self) -> list[FileFinding]:
        return [finding for finding in self.findings if not finding.is_note]

    @property
    def notes(self) -> list[FileFinding]:
        return [finding for finding in self.findings if finding.is_note]
