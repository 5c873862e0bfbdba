"""Which toolkit to fetch, and from where."""

import os
from dataclasses import replace
from glob import escape, glob

from nvccfix._base.programs import EXE, WINDOWS
from nvccfix._base.releases import RELEASES, Version, dotted, releases_with
from nvccfix._toolchain.fetch.archives import FIRST_RELEASE
from nvccfix._toolchain.fetch.errors import Unavailable
from nvccfix._toolchain.fetch.host_compiler import newest_accepted, system_compiler
from nvccfix._toolchain.fetch.order import INSTALLER, Choice, Order
from nvccfix._toolchain.fetch.pins import TOOLKIT, Pin
from nvccfix._toolchain.fetch.store import Fetched
from nvccfix._toolchain.gpus import local_driver, local_gpus

# `cuda-nvcc` would add a g++ that nvcc ignores. Without crt and nvvm, pip gives 13.0's nvcc the newest release's cicc.
_CONDA = ("cuda-nvcc-impl", "cuda-cudart-dev", *(() if WINDOWS else ("cuda-driver-dev",)))
_WHEELS = ("nvidia-cuda-nvcc", "nvidia-cuda-crt", "nvidia-nvvm", "nvidia-cuda-runtime", "nvidia-cuda-cccl")
_ARCHIVES = ("cuda_nvcc", "cuda_cudart", "cuda_cccl", *(("visual_studio_integration",) if WINDOWS else ()))
_ARCHIVES_FROM_13 = ("cuda_crt", "libnvvm")
_SOURCES = {11: ("archives",), 12: ("conda", "archives")}
_LATER_SOURCES = ("wheels", "conda", "archives")


def fitting_releases(version: tuple[int, ...]) -> list[Version]:
    """Lists the releases that fit `version`, best first.

    Where it leaves a choice, only those whose programs this machine's GPUs can run, if there are any.
    """
    if len(version) > 1:
        return [(version[0], version[1])]
    named = [release for release in RELEASES if release[: len(version)] == version] or [(version[0], 0)]
    driver = local_driver()
    newest_run = (driver.cuda if driver else None) or max(named)
    with_gpus = [releases for gpu in local_gpus() if (releases := releases_with(str(gpu)))]
    runnable = [
        release
        for release in named
        if release[0] <= newest_run[0] and all(release in releases for releases in with_gpus)
    ]
    gcc = 0 if WINDOWS else system_compiler()[1]

    def merit(release: Version) -> tuple[object, ...]:
        # A driver runs a later minor release's machine code but not its PTX. CUDA 13 removed much that projects use.
        return release <= newest_run, gcc <= newest_accepted(release), release[0] == 12 and not WINDOWS, release

    return sorted(runnable or named, key=merit, reverse=True)


def toolkit_order(version: tuple[int, ...], releases: list[Version]) -> Order:
    steps = []
    offered = [release for release in releases if release >= FIRST_RELEASE]
    for major in dict.fromkeys(release[0] for release in offered):
        choices = tuple(_choice(cuda) for cuda in offered if cuda[0] == major)
        steps += [(source, choices) for source in _SOURCES.get(major, _LATER_SOURCES)]

    def choice_of(pin: Pin) -> Choice | None:
        return _choice(pin.cuda) if pin.cuda in releases else None

    title = f"the CUDA {dotted(version[:2])} toolkit" if version else "a CUDA toolkit"
    megabytes = 45 if releases[0][0] == 11 else 110
    return Order(
        TOOLKIT, title, megabytes, tuple(steps), INSTALLER, choice_of, _finish, lambda pin: releases.index(pin.cuda)
    )


def _choice(cuda: Version) -> Choice:
    conda = (f"cuda-version={dotted(cuda)}", *_CONDA)
    archives = (*_ARCHIVES, *(_ARCHIVES_FROM_13 if cuda >= (13, 0) else ()))
    return Choice(cuda, f"toolkit-{dotted(cuda)}", conda, wheels=_WHEELS, archives=archives)


def _finish(entry: Fetched, folder: str) -> Fetched:
    lib64 = os.path.join(entry.folder, "lib64")
    if entry.source == "archives" and not WINDOWS and not os.path.lexists(lib64):
        os.symlink("lib", lib64)  # the archives have lib, and their nvcc looks in lib64
    for root in (".", "Library", "nvidia/cu*"):
        for nvcc in glob(os.path.join(escape(entry.folder), root, "bin", "nvcc" + EXE)):
            return replace(entry, program=os.path.normpath(nvcc))
    raise Unavailable("its packages hold no nvcc")
