"""The GPUs that a build is for, and what they and their driver ask of its toolkit."""

import platform
from dataclasses import dataclass

from nvccfix._base.programs import numbers_in
from nvccfix._base.releases import RELEASES, Version, dotted, releases_with
from nvccfix._cures.cure import Build
from nvccfix._recipe.needs import ANY_LATER_RELEASE, NO_RELEASE, Architectures, ServedGpus
from nvccfix._toolchain.choice import ReleaseRange
from nvccfix._toolchain.gpus import local_gpus, remembered_driver
from nvccfix._toolchain.python import installed_torch

TORCH_VARIABLE = "TORCH_CUDA_ARCH_LIST"

# Code for 80 runs on 86 and 89, and the last one's PTX on whatever is newer. Each entry costs a whole compile.
_USUAL = (75, 80, 90)
# Jetson Orin runs no other GPU's machine code, and only programs for ARM.
_USUAL_ON_ARM = (75, 80, 87, 90)


@dataclass(frozen=True)
class Demand:
    """The releases whose programs can run on one GPU, or with the driver. `is_asked` if --arch names that GPU."""

    releases: ReleaseRange
    why: str
    is_asked: bool = False

    def __str__(self) -> str:
        return f"{self.why}, which takes {self.releases}"


def asked_for(build: Build) -> list[str]:
    """Lists what --arch names, oldest first."""
    names = set(filter(None, build.settings.arch.split(",")))
    if "native" in names:
        names = {*map(str, local_gpus()), *names} - {"native"}
    return sorted(names, key=lambda name: (numbers_in(name), name))


def target_gpus(build: Build) -> list[str]:
    """Lists what --arch names, or else this machine's GPUs."""
    return asked_for(build) or [*map(str, local_gpus())]


def target_driver(build: Build) -> Version | None:
    """Gives the newest CUDA that this machine's driver runs, unless --arch names only other machines' GPUs."""
    asked = {numbers_in(name)[0] for name in asked_for(build)}
    driver = None if asked and asked.isdisjoint(local_gpus()) else remembered_driver()
    return driver.cuda if driver else None


def first_release_for_gpus(build: Build) -> Version:
    """Gives the first release with machine code for every target GPU. Older ones serve a GPU only through PTX."""
    oldest = min(numbers_in(name)[0] for name in RELEASES[max(RELEASES)].architectures)
    gpus = [name for name in target_gpus(build) if releases_with(name) or numbers_in(name)[0] > oldest]
    first = max((next(iter(releases_with(name)), ANY_LATER_RELEASE) for name in gpus), default=NO_RELEASE)
    return NO_RELEASE if first == min(RELEASES) else first


def demands(build: Build) -> list[Demand]:
    """Lists what limits the choice of a toolkit, the GPUs first."""
    found, is_asked = [], bool(asked_for(build))
    for name in target_gpus(build):
        if releases := releases_with(name):
            oldest = NO_RELEASE if name.isdigit() else releases[0]  # PTX cannot stand in for `90a`
            newest = ANY_LATER_RELEASE if releases[-1] == max(RELEASES) else releases[-1]
            why = f"--arch asks for sm_{name}" if is_asked else f"this machine's GPU is sm_{name}"
            found.append(Demand(ReleaseRange(oldest, newest), why, is_asked))
    if driver := target_driver(build):
        # A driver runs the runtime and the machine code of any release with its own major version.
        newest = (driver[0], ANY_LATER_RELEASE[1])
        found.append(Demand(ReleaseRange(newest=newest), f"this machine's driver is for CUDA {dotted(driver)}"))
    return [demand for demand in found if not demand.releases.is_open]


def unmet_demand(build: Build) -> Demand | None:
    """Finds a reason why the programs of the toolkit in use cannot run on the target."""
    return next((demand for demand in demands(build) if build.cuda and build.cuda not in demand.releases), None)


def served_gpus(build: Build) -> ServedGpus:
    own = build.toolkit("")
    return ServedGpus(own.instead_of, own.pytorch)


def chosen(need: Architectures, build: Build) -> list[str]:
    """Lists what --arch names, or else this machine's GPUs, or else the usual ones."""
    from nvccfix._toolchain.supplies import real_toolkit

    if asked := asked_for(build):
        return asked
    torch = installed_torch(build.python) if need.pytorch else None
    known = (real_toolkit(build.nvcc).architectures() if build.nvcc else [], torch.architectures() if torch else [])
    newest = min((max(numbers_in(name)[0] for name in each) for each in known if each), default=0)
    usual = _USUAL_ON_ARM if platform.machine() == "aarch64" and "87" in (known[0] or ["87"]) else _USUAL
    oldest = min((numbers_in(name)[0] for name in known[0]), default=0)
    numbers = [number for number in local_gpus() if number >= oldest] or [max(each, need.oldest) for each in usual]
    return list(dict.fromkeys(str(min(number, newest or number)) for number in numbers))


def is_left_to_pytorch(build: Build) -> bool:
    """Tells whether the user has given PyTorch no list of their own."""
    return build.environment.get(TORCH_VARIABLE, "") in ("", "native")
