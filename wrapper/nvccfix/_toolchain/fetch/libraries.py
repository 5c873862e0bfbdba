"""Which packages hold a component, and nothing but it."""

import os
import re
from collections.abc import Collection, Iterable

from nvccfix._base.components import COMPONENTS, CudaComponent, install_command
from nvccfix._base.programs import WINDOWS, list_folder, which
from nvccfix._base.releases import RELEASES, Version, dotted
from nvccfix._toolchain.fetch.archives import FIRST_RELEASE
from nvccfix._toolchain.fetch.errors import FetchError, Unavailable
from nvccfix._toolchain.fetch.order import INSTALLER, Choice, Order
from nvccfix._toolchain.fetch.pins import STATIC, Pin
from nvccfix._toolchain.fetch.store import Fetched

_USABLE_WHEELS_ON_WINDOWS = ("cudart", "cccl", "nvtx", "profiler")  # the others have no import library
_LINUX_ONLY = ("nccl", "nvshmem", "cufile", "culibos")
_NOT_FROM_CONDA = ("nccl",)  # it needs a newer libstdc++ than most systems have


def with_needs(names: Iterable[str], cuda: Version, have: Collection[str]) -> list[CudaComponent]:
    wanted = [COMPONENTS[name] for name in names]
    for component in wanted:
        if not component.is_in(cuda):
            raise FetchError(f"CUDA {dotted(cuda)} has no {component.title.removeprefix('the ')}")
    for component in wanted:  # it grows on the way
        wanted += [COMPONENTS[name] for name in component.needs if name not in have and COMPONENTS[name].is_in(cuda)]
    return list(dict.fromkeys(wanted))


def library_order(component: CudaComponent, cuda: Version) -> Order:
    digits = 2 if component.in_toolkit else 1  # what NVIDIA ships apart is built for a whole major version
    version = dotted(cuda[:digits])
    stem = re.sub(r"^(lib|cuda-)|-(dev|static)$", "", component.conda)

    def choice(release: Version) -> Choice:
        return Choice(
            release,
            f"{component.name}-{version}",
            conda=(f"cuda-version={dotted(release)}", component.conda),
            keep=f"(lib|cuda-)?{stem}[0-9]*($|[-_])",
            wheels=(component.wheel(cuda[0]),),
            follows_toolkit=component.in_toolkit,
            archives=(component.archive(cuda),),
        )

    def choice_of(pin: Pin) -> Choice | None:
        return choice(pin.cuda) if pin.cuda[:digits] == cuda[:digits] else None

    steps = tuple((source, (choice(cuda),)) for source in _sources(component, cuda))
    by_hand = INSTALLER if component.in_toolkit else f"NVIDIA's own download of {component.title}"
    if which("apt") and (command := install_command(component, cuda, "apt")):
        by_hand += f"; or, with NVIDIA's repository, {command}"
    title = f"{component.title} for CUDA {version}"
    return Order(component.name, title, component.megabytes, steps, by_hand, choice_of, _check_files)


def _sources(component: CudaComponent, cuda: Version) -> list[str]:
    name, is_apart = component.name, not component.in_toolkit
    if WINDOWS and name in _LINUX_ONLY:
        return []
    sources = []
    if cuda >= component.packaged_since:
        is_usable = name in _USABLE_WHEELS_ON_WINDOWS or not WINDOWS
        if component.wheel(cuda[0]) and is_usable and (cuda >= (11, 8) or is_apart):
            sources.append("wheels")
        if component.conda and name not in _NOT_FROM_CONDA and (cuda >= (12, 0) or is_apart):
            sources.insert(0 if cuda[0] == 12 else len(sources), "conda")
    return [*sources, "archives"] if component.archive(cuda) and cuda >= FIRST_RELEASE else sources


def static_order(component: CudaComponent, cuda: Version) -> Order:
    """Orders those of nvcc's release if it can. A library keeps its interface for a major release, so others may do."""

    def distance(release: Version) -> int:
        return abs(release[1] - cuda[1]) + (100 if release > cuda else 0)

    def choice(release: Version) -> Choice:
        conda, archives = (f"cuda-version={dotted(release)}", package), (component.archive(release),)
        return Choice(release, f"{name}-{dotted(release)}", conda, f"{package}$", archives=archives, files=r"\.a$")

    def choice_of(pin: Pin) -> Choice | None:
        return choice(pin.cuda) if pin.cuda[0] == cuda[0] else None

    name, package = component.name + STATIC, component.static_conda
    releases = [each for each in RELEASES if each[0] == cuda[0] and each >= FIRST_RELEASE]
    choices = tuple(map(choice, sorted(releases, key=distance)))
    sources = ("conda", "archives") if cuda >= (12, 0) else ("archives",)
    steps = tuple((source, choices) for source in sources) if package and choices and not WINDOWS else ()
    title = f"static {component.title} for CUDA {cuda[0]}"
    return Order(
        name,
        title,
        component.megabytes,
        steps,
        INSTALLER,
        choice_of,
        _check_static_files,
        lambda pin: distance(pin.cuda),
    )


def _check_static_files(entry: Fetched, folder: str) -> Fetched:
    if not any(name.endswith(".a") for libraries in entry.library_folders for name in list_folder(libraries)):
        raise Unavailable("its package holds no static library")
    return entry


def _check_files(entry: Fetched, folder: str) -> Fetched:
    """Raises Unavailable if a download lacks its main header or library. A package may be a placeholder."""
    component = COMPONENTS[entry.name]
    if component.headers:
        wanted = component.headers[0]
        is_there = any(os.path.exists(os.path.join(include, wanted)) for include in entry.include_folders)
    else:
        wanted = f"library {component.libraries[0]}"
        files = [name for libraries in entry.library_folders for name in list_folder(libraries)]
        is_there = any(name.removeprefix("lib").startswith(f"{component.libraries[0]}.") for name in files)
    if not is_there:
        raise Unavailable(f"its packages hold no {wanted}")
    return entry
