"""The kinds of need: what a build must be given, said without a path, a build tool or a download.

Needs are stored, so the names of these classes and of their fields must last.
"""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from nvccfix._base.releases import Version

# user: an option asks for it. certain: the build would surely fail without it. Both are worked out anew for each run.
# cure: a problem called for it. foresight: it came along with such a cure, to save an attempt.
Origin = Literal["user", "certain", "cure", "foresight"]

NO_RELEASE: Version = (0, 0)
ANY_LATER_RELEASE: Version = (99, 99)

# Starts the key of a problem that a build has worked with, by going without CUDA.
WITHOUT = "without "

_Same = TypeVar("_Same", bound="BaseNeed")


@dataclass(frozen=True)
class Witness:
    """The place in a project that called for a need. `file` is relative, and held `text` then."""

    file: str = ""
    line: int = 0
    text: str = ""


@dataclass(frozen=True, kw_only=True)
class BaseNeed:
    """What every need has. Two needs are equal if they ask for the same, whatever their history.

    cure:       the name of the fault that it cures.
    why:        the start of the line that tells the user, such as "the code uses cub::Sum".
    note:       said after a build that succeeds.
    on_trial:   the problems that it is meant to cure, until one of them has been seen to go.
    witnesses:  it is dropped once none of these holds. With none, it stays.
    """

    cure: str = field(default="", compare=False)
    why: str = field(default="", compare=False)
    note: str = field(default="", compare=False)
    origin: Origin = field(default="cure", compare=False)
    on_trial: tuple[str, ...] = field(default=(), compare=False)
    witnesses: tuple[Witness, ...] = field(default=(), compare=False)

    @property
    def topic(self) -> str:
        """Names what the need is about. A recipe has one need on each topic."""
        return type(self).__name__

    @property
    def shortfalls(self) -> tuple[str, ...]:
        """Lists the problems of its trial that the build can live with. It is taken back if the build then fails."""
        return tuple(key for key in self.on_trial if key.startswith(WITHOUT))

    def joined(self: _Same, earlier: _Same) -> _Same:
        """Combines this with an earlier need on its topic. Unless a kind knows better, the later one wins."""
        return self


@dataclass(frozen=True)
class Toolkit(BaseNeed):
    """One whole toolkit from a range of releases, for every part of the build.

    near:        of several, the release to stay closest to.
    instead_of:  the release that the build would take by itself, whose objects are then stale.
    pytorch:     it must be of the major release that the build's PyTorch was built for.
    is_a_guess:  it is not worth a download.
    is_optional: there is another way, so it is of no use without a host compiler, or if it cannot serve the GPUs.
    has_turned:  it took the place of a need for other releases. That happens once, or the two would take turns.
    """

    oldest: Version = NO_RELEASE
    newest: Version = ANY_LATER_RELEASE
    near: Version = NO_RELEASE
    instead_of: Version = NO_RELEASE
    pytorch: bool = False
    is_a_guess: bool = field(default=False, compare=False)
    is_optional: bool = field(default=False, compare=False)
    has_turned: bool = field(default=False, compare=False)

    def joined(self, earlier: "Toolkit") -> "Toolkit":
        oldest, newest = max(self.oldest, earlier.oldest), min(self.newest, earlier.newest)
        if oldest <= newest or earlier.has_turned:
            both = replace(self, oldest=oldest, newest=newest, has_turned=earlier.has_turned)
        else:
            both = replace(self, has_turned=True)
        instead_of = self.instead_of if earlier.instead_of == NO_RELEASE else earlier.instead_of
        return replace(both, instead_of=instead_of, pytorch=self.pytorch or earlier.pytorch)


@dataclass(frozen=True)
class Component(BaseNeed):
    """A library of CUDA's, on the compilers' search paths. With no name, just all that the machine has.

    headers, libraries:  files of it that the build has asked for.
    unlinked:            libraries that the build calls, and forgets to link.
    inside_toolkit:      the build looks for it only inside its toolkit, and so gets one that has it.
    for_msbuild:         MSBuild runs the compilers, and sets their search paths itself.
    """

    name: str = ""
    headers: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    unlinked: tuple[str, ...] = ()
    inside_toolkit: bool = False
    for_msbuild: bool = False

    @property
    def topic(self) -> str:
        return f"Component {self.name}"

    def joined(self, earlier: "Component") -> "Component":
        return replace(
            self,
            headers=_union(self.headers, earlier.headers),
            libraries=_union(self.libraries, earlier.libraries),
            unlinked=_union(self.unlinked, earlier.unlinked),
            inside_toolkit=self.inside_toolkit or earlier.inside_toolkit,
            for_msbuild=self.for_msbuild or earlier.for_msbuild,
        )


@dataclass(frozen=True)
class Headers(BaseNeed):
    """The compatibility headers of the cure `name`: their `parts`, or all there is if it `is_whole`."""

    name: str = ""
    parts: tuple[str, ...] = ()
    is_whole: bool = False

    @property
    def topic(self) -> str:
        return f"Headers {self.name}"

    def joined(self, earlier: "Headers") -> "Headers":
        return replace(self, parts=_union(self.parts, earlier.parts), is_whole=self.is_whole or earlier.is_whole)


@dataclass(frozen=True)
class OldBehaviour(BaseNeed):
    """What old code does, such as texture references: from a toolkit that has it, or else from imitating headers.

    parts:               all that it needs of removed-cuda-api's headers, if it gets no older toolkit.
    real:                those of them that are worth such a toolkit.
    cannot_be_imitated:  its warp calls are of a kind that no header reaches.
    instead_of, pytorch: as for a Toolkit.
    """

    parts: tuple[str, ...] = ()
    real: tuple[str, ...] = ()
    cannot_be_imitated: bool = False
    instead_of: Version = NO_RELEASE
    pytorch: bool = False

    def joined(self, earlier: "OldBehaviour") -> "OldBehaviour":
        return replace(
            self,
            parts=_union(self.parts, earlier.parts),
            real=_union(self.real, earlier.real),
            cannot_be_imitated=self.cannot_be_imitated or earlier.cannot_be_imitated,
            instead_of=earlier.instead_of,
            pytorch=self.pytorch or earlier.pytorch,
        )


@dataclass(frozen=True)
class Imitation(BaseNeed):
    """OldBehaviour comes from the headers, since the rest of the project does not build with an old toolkit."""


@dataclass(frozen=True)
class Standard(BaseNeed):
    """At least this C++ standard for every file. With no year, only for a file that needs it and can have it alone.

    `highest` is the latest that any part of the build asks for.
    """

    year: int = 0
    highest: int = 0

    def joined(self, earlier: "Standard") -> "Standard":
        return replace(self, year=max(self.year, earlier.year), highest=max(self.highest, earlier.highest))


@dataclass(frozen=True)
class Architectures(BaseNeed):
    """A list of GPUs for PyTorch or CMake, which cannot make one themselves. None of them is below `oldest`."""

    pytorch: bool = False
    cmake: bool = False
    oldest: int = 0

    def joined(self, earlier: "Architectures") -> "Architectures":
        return replace(
            self,
            pytorch=self.pytorch or earlier.pytorch,
            cmake=self.cmake or earlier.cmake,
            oldest=max(self.oldest, earlier.oldest),
        )


@dataclass(frozen=True)
class ServedGpus(BaseNeed):
    """The result runs on the GPUs of --arch, or else on those of the machine that builds it, and with their driver.

    That takes machine code for them, and may take another toolkit. `instead_of` and `pytorch` are as for a Toolkit.
    """

    instead_of: Version = NO_RELEASE
    pytorch: bool = False

    def joined(self, earlier: "ServedGpus") -> "ServedGpus":
        return replace(self, instead_of=earlier.instead_of, pytorch=self.pytorch or earlier.pytorch)


@dataclass(frozen=True)
class Jobs(BaseNeed):
    """At most this many compiles at once."""

    count: int = 1


@dataclass(frozen=True)
class HostCompiler(BaseNeed):
    """A g++ that works with the toolkit, for nvcc. With a range of major versions, for the whole build.

    heeds_gate:  also where the project lifts nvcc's version gate.
    """

    oldest: int = 0
    newest: int = 0
    heeds_gate: bool = False

    def joined(self, earlier: "HostCompiler") -> "HostCompiler":
        return replace(self, heeds_gate=self.heeds_gate or earlier.heeds_gate)


@dataclass(frozen=True)
class OlderGcc(BaseNeed):
    """A gcc of at most this major version for the project's C and C++ files, whichever one the build names."""

    newest: int = 0


@dataclass(frozen=True)
class InstalledPackage(BaseNeed):
    """A package of the user's Python, such as PyTorch, that an isolated build must see."""

    module: str = "torch"

    @property
    def topic(self) -> str:
        return f"InstalledPackage {self.module}"


@dataclass(frozen=True)
class FreshBuild(BaseNeed):
    """Python packages that are built again, past what is installed or cached. That holds for one run."""

    packages: tuple[str, ...] = ()
    origin: Origin = field(default="certain", compare=False, kw_only=True)

    def joined(self, earlier: "FreshBuild") -> "FreshBuild":
        return replace(self, packages=_union(self.packages, earlier.packages))


@dataclass(frozen=True)
class IsolatedBuild(BaseNeed):
    """pip builds a package with only a setup.py as it does any other: in an environment of its own."""


@dataclass(frozen=True)
class NewerPybind11(BaseNeed):
    """A pybind11 of the user's Python in front of the project's own. For a `pytorch` extension it is PyTorch's."""

    pytorch: bool = False


@dataclass(frozen=True)
class ToleratedWarnings(BaseNeed):
    """Warnings of gcc's that a plain -Werror does not make errors."""

    names: tuple[str, ...] = ()

    def joined(self, earlier: "ToleratedWarnings") -> "ToleratedWarnings":
        return replace(self, names=_union(self.names, earlier.names))


@dataclass(frozen=True)
class Program(BaseNeed):
    """A build tool that is installed with a Python, on PATH."""

    name: str = ""

    @property
    def topic(self) -> str:
        return f"Program {self.name}"


@dataclass(frozen=True)
class CMakePackage(BaseNeed):
    """A package of the user's Python, for CMake's `find_package`."""

    name: str = ""

    @property
    def topic(self) -> str:
        return f"CMakePackage {self.name}"


@dataclass(frozen=True)
class SampleHeaders(BaseNeed):
    """The helper headers of NVIDIA's samples, such as `helper_cuda.h`."""


@dataclass(frozen=True)
class AnchoredIncludes(BaseNeed):
    """A PyTorch extension's relative include folders count from its setup.py, wherever the compiler runs."""


@dataclass(frozen=True)
class MSBuildFiles(BaseNeed):
    """CUDA's files for MSBuild, of `version` if the project names one. Without any, Ninja takes MSBuild's place."""

    version: str = ""
    allows_ninja: bool = True


@dataclass(frozen=True)
class OldCMakePolicies(BaseNeed):
    """CMake 4 reads a project that asks for less than 3.5."""


@dataclass(frozen=True)
class SystemLinker(BaseNeed):
    """The system's linker, in place of conda's."""


@dataclass(frozen=True)
class PretendedGpu(BaseNeed):
    """setup.py is told that there is a GPU."""


@dataclass(frozen=True)
class ImportablePlugins(BaseNeed):
    """An extension that PyTorch builds on import can then be imported by name."""


@dataclass(frozen=True)
class RepairedProbes(BaseNeed):
    """The rules repair the build's probes of nvcc too."""


@dataclass(frozen=True, kw_only=True)
class ProgramsNeed(BaseNeed):
    """What a program needs as it runs. `program` is its name, so that the others in its folder stay as they are."""

    program: str = ""


@dataclass(frozen=True)
class LoadedLibrary(ProgramsNeed):
    """A shared library of CUDA's on the loader's path, in a copy that has `symbol`.

    `major` is the program's release of CUDA, where that is known and the name does not settle it.
    """

    name: str = ""
    symbol: str = ""
    major: int = 0

    @property
    def topic(self) -> str:
        return f"LoadedLibrary {self.program} {self.name}"


@dataclass(frozen=True)
class Assembler(ProgramsNeed):
    """A ptxas for Triton and XLA, of a release up to `newest`. It knows `gpu`, or else this machine's."""

    gpu: str = ""
    newest: Version = ANY_LATER_RELEASE

    @property
    def topic(self) -> str:
        return f"Assembler {self.program}"

    def joined(self, earlier: "Assembler") -> "Assembler":
        return replace(self, gpu=self.gpu or earlier.gpu, newest=min(self.newest, earlier.newest))


Need = (
    Toolkit
    | Component
    | Headers
    | OldBehaviour
    | Imitation
    | Standard
    | Architectures
    | ServedGpus
    | Jobs
    | HostCompiler
    | OlderGcc
    | InstalledPackage
    | FreshBuild
    | IsolatedBuild
    | NewerPybind11
    | ToleratedWarnings
    | Program
    | CMakePackage
    | SampleHeaders
    | AnchoredIncludes
    | MSBuildFiles
    | OldCMakePolicies
    | SystemLinker
    | PretendedGpu
    | ImportablePlugins
    | RepairedProbes
    | LoadedLibrary
    | Assembler
)


def _union(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({*first, *second}))
