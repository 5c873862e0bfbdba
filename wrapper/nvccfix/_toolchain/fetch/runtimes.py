"""The smallest download that lets a finished program load one library."""

import os
import re
from collections.abc import Iterable

from nvccfix._base.components import CudaComponent
from nvccfix._base.programs import list_folder
from nvccfix._base.releases import RELEASES, Version, dotted
from nvccfix._toolchain.fetch.archives import FIRST_RELEASE
from nvccfix._toolchain.fetch.errors import Unavailable
from nvccfix._toolchain.fetch.order import INSTALLER, Choice, Order
from nvccfix._toolchain.fetch.pins import RUNTIME, Pin
from nvccfix._toolchain.fetch.store import Fetched
from nvccfix._toolchain.sonames import version_in, wheel_requirement

_SHARED_LIBRARY = r"^(lib|bin)/.*\.(so[.\d]*|dll)$"


def runtime_order(component: CudaComponent, library: str, major: int) -> Order:
    """Orders the newest copy, which serves every program of that major release. No build ever sees it.

    A wheel holds no static library, and needs no list of packages first.
    """
    stem = re.split(r"\.|(?:64)?_\d", library.lower().removeprefix("lib"))[0]
    name = f"{stem}-{dotted(version_in(library))}{RUNTIME}"
    releases = sorted((each for each in RELEASES if each[0] == major and each >= FIRST_RELEASE), reverse=True)
    requirement = wheel_requirement(component, releases[0], library)

    def choice(cuda: Version) -> Choice:
        archives = (component.archive(cuda),)
        folder = f"{name}-cuda-{major}"
        return Choice(
            cuda, folder, wheels=(requirement,), follows_toolkit=False, archives=archives, files=_SHARED_LIBRARY
        )

    def choice_of(pin: Pin) -> Choice | None:
        return choice(pin.cuda) if pin.cuda[0] == major else None

    def finish(entry: Fetched, folder: str) -> Fetched:
        if not folder_with(library, entry.loaded_folders):
            raise Unavailable(f"its packages hold no {library}")
        return entry

    steps = [
        *([("wheels", (choice(releases[0]),))] if requirement else []),
        *([("archives", tuple(map(choice, releases)))] if component.archive(releases[0]) else []),
    ]
    by_hand = INSTALLER if component.in_toolkit else f"NVIDIA's own download of {component.title}"
    return Order(name, f"{library} for CUDA {major}", component.megabytes, tuple(steps), by_hand, choice_of, finish)


def folder_with(library: str, folders: Iterable[str]) -> str:
    """Finds the first folder that holds it; empty if none does. Windows ignores the case of a DLL's name."""
    fold = str.lower if library.lower().endswith(".dll") else str
    for folder in folders:
        if any(
            fold(name) == fold(library) and os.path.isfile(os.path.join(folder, name)) for name in list_folder(folder)
        ):
            return folder
    return ""
