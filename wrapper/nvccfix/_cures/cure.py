"""What a cure is, and what it is told about a build."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from nvccfix._base.programs import which
from nvccfix._base.releases import Version
from nvccfix._base.settings import Settings
from nvccfix._checks.files import asks_for_cuda
from nvccfix._checks.problem import Circumstances, Problem
from nvccfix._recipe.needs import NO_RELEASE, Architectures, Need, Toolkit
from nvccfix._recipe.recipe import Recipe
from nvccfix._toolchain.fetch.pins import Pin
from nvccfix._toolchain.gpus import local_gpus
from nvccfix._toolchain.python import Torch, installed_torch

_ASKS_FOR_A_GPU = re.compile(rb"cuda\.(is_available|device_count|get_device_\w+)\(")


class Declined(Exception):
    """Raised by a cure or a provider that cannot help here. Its text says why, and what the user can do."""


@dataclass(frozen=True)
class Traits:
    """What a build tool tells cures and providers about itself, so that they need not know its name.

    builds_packages:     it builds Python packages.
    may_run_python:      it is a program or a script, which may build extensions as it goes.
    configures:          it looks for the toolkit afresh on every run, so it costs nothing to hand it another.
    keeps_paths:         it stores the toolkit's path in a build folder, and quotes it properly.
    isolates:            it builds packages in environments of their own, or ends by starting a tool that does.
    needs_visual_studio: what in the command or the project asks for Visual Studio's generator, if anything does.
    listed:              the packages that it is asked to install, and could install ahead of the others.
    """

    builds_packages: bool = False
    may_run_python: bool = False
    configures: bool = False
    keeps_paths: bool = False
    isolates: bool = False
    needs_visual_studio: str = ""
    listed: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Build:
    """A build as its next attempt would run.

    command, environment, settings:  the user's own, with no cure in them.
    folder:        the project's sources; empty for a package from an index.
    program:       the name of the program or script, if it is no build tool.
    setup_script:  the text of its setup.py, if it is built by one.
    python:        the interpreter that it installs into or runs with; empty if there is none.
    nvcc:          the one that it gets; empty if there is none. `own_nvcc` is the one that it takes by itself.
    jobs:          how many compiles run at once, as far as the command and its variables tell.
    seen:          what the last failed attempt showed.
    pins:          the exact downloads to take, where it needs one.
    """

    command: Sequence[str]
    folder: str
    environment: Mapping[str, str]
    settings: Settings
    traits: Traits = field(default_factory=Traits)
    program: str = ""
    setup_script: bytes = b""
    python: str = ""
    nvcc: str = ""
    own_nvcc: str = ""
    jobs: int = 1
    recipe: Recipe = field(default_factory=Recipe)
    seen: Circumstances = field(default_factory=Circumstances)
    pins: tuple[Pin, ...] = ()

    @property
    def cuda(self) -> Version | None:
        """Gives the release of the toolkit in use."""
        from nvccfix._toolchain.supplies import real_toolkit

        return real_toolkit(self.nvcc).version() if self.nvcc else None

    @property
    def declares_cuda_extension(self) -> bool:
        return b"CUDAExtension" in self.setup_script

    @property
    def wants_a_gpu(self) -> bool:
        """Tells whether setup.py would make its CUDA code depend on a GPU that this machine lacks."""
        if not _ASKS_FOR_A_GPU.search(self.setup_script) or local_gpus():
            return False
        return self.declares_cuda_extension or asks_for_cuda(self.folder)

    @property
    def torch(self) -> Torch | None:
        """Finds the PyTorch that the build compiles against. One that merely shares its Python does not count."""
        is_used = (
            self.seen.uses_torch
            or self.declares_cuda_extension
            or any(need.pytorch and need.origin != "user" for need in self.recipe.every(Architectures))
            or any(need.pytorch for need in self.recipe.every(Toolkit))
        )
        return installed_torch(self.python) if is_used else None

    def with_own_nvcc(self, called: str) -> "Build":
        """Takes the nvcc that the build has shown to be its own, so that cures are fitted to that."""
        nvcc = which(called) or self.own_nvcc
        return replace(self, nvcc=nvcc, own_nvcc=nvcc)

    def toolkit(self, why: str, oldest: Version | None = None, newest: Version | None = None) -> Toolkit:
        """Makes the need of a toolkit from a range of releases, as near as can be to the one in use."""
        in_use, torch = self.cuda or NO_RELEASE, self.torch
        return Toolkit(
            oldest or Toolkit.oldest, newest or Toolkit.newest, in_use, in_use, bool(torch and torch.cuda), why=why
        )


Needs = Sequence[Need]


@dataclass(frozen=True)
class Cure:
    """Turns a fault into needs. Any hook may raise Declined.

    after:       once an attempt has shown the fault.
    enabled:     under `--enable`.
    beforehand:  before any attempt. Only for a need that is certain, since a build that works must stay as it is.
    alongside:   when another cure has called for a new attempt, to save one more.
    """

    after: Callable[[Problem, Build], Needs]
    enabled: Callable[[Build], Needs] | None = None
    beforehand: Callable[[Build], Needs] | None = None
    alongside: Callable[[Build], Needs] | None = None
