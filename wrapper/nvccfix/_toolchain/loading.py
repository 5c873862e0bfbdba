"""Gives a finished program the CUDA library that it cannot load, in a folder that holds nothing else."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nvccfix._base.components import COMPONENTS, CudaComponent, by_library
from nvccfix._base.files import digest
from nvccfix._base.programs import WINDOWS, list_folder
from nvccfix._toolchain.fetch.delivery import obtain
from nvccfix._toolchain.fetch.errors import FetchError
from nvccfix._toolchain.fetch.runtimes import folder_with, runtime_order
from nvccfix._toolchain.fetch.store import Fetched, fetched
from nvccfix._toolchain.gpus import local_driver
from nvccfix._toolchain.links import hard_link, in_views, link, sweep
from nvccfix._toolchain.places import Place, other_places, preferred_places, system_place, wheel_places
from nvccfix._toolchain.python import import_folders, installed_torch
from nvccfix._toolchain.sonames import MAJORS, downloadable_majors, library_file, library_number

_USUAL_MAJOR = 12
_MINORS_IN_11 = {"cudart": ".0", "nvrtc": ".2"}
_SHARED_LIBRARY = re.compile(r"(?i)\.(so[.\d]*|dll)$")


class _Copy(NamedTuple):
    """Where a library was found. `cuda` is empty if the release of that place is unknown."""

    folder: str
    cuda: tuple[int, ...]


def loader_folder(
    library: str,
    python: str,
    allowed: bool,
    major: int | None = None,
    fits: Callable[[str], bool] = bool,
    own: Sequence[str] = (),
) -> str:
    """Makes a folder for LD_LIBRARY_PATH or PATH, with a library such as `libcublas.so.11` and those that it needs.

    They come from the machine, or else from a download. `major` is the program's major release of CUDA, which a name
    such as `libcudnn.so.8` leaves open. `fits` tells by its path whether a copy of the library will do, and `own` are
    the program's own folders, which come first. Raises FetchError.
    """
    component = by_library(library) if _SHARED_LIBRARY.search(library) and not re.search(r"[/\\]", library) else None
    if not component:
        raise FetchError(f"{library} is no library of CUDA's")
    if component.name in ("driver", "nvml"):
        raise FetchError(f"{library} comes with NVIDIA's driver")
    asked = library
    if library.endswith(".so"):
        library = _versioned(library, component, major, python)
    majors = downloadable_majors(component, library)
    places = [place for place in _places(python) if major not in majors or place.cuda[:1] in ((), (major,))]
    found = _find(library, [Place("the program", (), tuple(own), ()), *places], fits)
    major = found.cuda[0] if found and found.cuda else _likeliest(majors, major, python)
    if not found and not major:
        raise FetchError(f"this machine has no {library}, and nvccfix has no source for it")
    copies = {component: found} | {need: _find_needed(need, found, major, places) for need in _needs(component, major)}
    missing = [each for each, copy in copies.items() if not copy and major in MAJORS]
    files = {each: library if each is component else library_file(each, major) for each in missing}
    entries = obtain([runtime_order(each, files[each], major) for each in missing], allowed)
    for each, entry in zip(missing, entries, strict=True):
        copies[each] = _find(files[each], [_place_of(entry)])
    if (copy := copies[component]) and not fits(os.path.join(copy.folder, library)):
        raise FetchError(f"neither this machine's {library} nor the newest that nvccfix can fetch will do")
    try:
        return _gather(library, asked, {each: copy.folder for each, copy in copies.items() if copy})
    except OSError as error:
        raise FetchError(f"cannot make a folder for {library}: {error}") from None


def wheel_folders(python: str) -> list[str]:
    """Lists where NVIDIA's wheels in a Python have their shared libraries."""
    places = (_with_dlls(place) for site in import_folders(python) for place in wheel_places(site))
    return [folder for place in places for folder in place.libraries if os.path.isdir(folder)]


def _versioned(bare: str, component: CudaComponent, major: int | None, python: str) -> str:
    """Gives the library that a name such as `libcudart.so` stands for. NVIDIA's wheels lack such names."""
    places = (place for place in _places(python) if not major or place.cuda[:1] in ((), (major,)))
    for folder in (folder for place in places for folder in place.libraries):
        if names := [name for name in list_folder(folder) if name.startswith(f"{bare}.")]:
            return min(names, key=len)
    if not major or not (number := library_number(component, major)):
        return bare
    return f"{bare}.{number}{_MINORS_IN_11.get(component.name, '') if major == 11 else ''}"


def _places(python: str) -> Iterator[Place]:
    """Yields the places to look for a library in.

    First come those that the program's Python may load from anyway, and then the newest releases.
    """
    yield from map(_with_dlls, preferred_places(python))
    if torch := installed_torch(python):
        yield Place("PyTorch", (), (os.path.join(torch.folder, "lib"),), torch.cuda or ())
    downloads = [_place_of(entry) for entry in fetched() if not entry.needs_pin]
    yield from sorted([*downloads, *map(_with_dlls, other_places())], key=lambda place: place.cuda, reverse=True)
    yield system_place()


def _place_of(entry: Fetched) -> Place:
    return Place("what nvccfix fetched", (), tuple(entry.loaded_folders), entry.cuda, download=entry)


def _with_dlls(place: Place) -> Place:
    if not WINDOWS:
        return place
    roots = dict.fromkeys(map(os.path.dirname, (*place.includes, *place.libraries)))
    folders = (os.path.join(root, "bin", *name) for root in roots for name in ([], ["x64"], ["x86_64"]))
    return replace(place, libraries=(*folders, *place.libraries))


def _find(library: str, places: list[Place], fits: Callable[[str], bool] = bool) -> _Copy | None:
    for place in places:
        folders = (each for each in place.libraries if folder_with(library, [each]))
        folder = next((each for each in folders if fits(os.path.join(each, library))), "")
        if folder and not (place.download and place.download.lost_file()):
            return _Copy(folder, place.cuda)
    return None


def _likeliest(majors: list[int], given: int | None, python: str) -> int:
    """Chooses among the major releases that have a library. 0 if there is none."""
    torch, driver = installed_torch(python), local_driver()
    runnable = [each for each in majors if not (driver and driver.cuda) or each <= driver.cuda[0]] or majors
    hinted = (each for each in (given, torch and torch.cuda and torch.cuda[0]) if each in majors)
    return next(hinted, None) or (_USUAL_MAJOR if _USUAL_MAJOR in runnable else min(runnable, default=0))


def _needs(component: CudaComponent, major: int) -> list[CudaComponent]:
    needs = [COMPONENTS[name] for name in component.needs]
    for need in needs:  # it grows on the way
        needs += [COMPONENTS[name] for name in need.needs if COMPONENTS[name] not in needs]
    return [need for need in needs if need.is_in((major, 9))]


def _find_needed(need: CudaComponent, user: _Copy | None, major: int, places: list[Place]) -> _Copy | None:
    """Finds a library that another one needs, and prefers the copy that came with that one.

    `user` is that other one, and None if it is still to be fetched.
    """
    if user and _libraries_in(user.folder, need):
        return user
    # nvJitLink's functions carry the minor release in their names, and a download may be of the newest.
    oldest = (user.cuda if user else (major, 99)) if need.name == "nvjitlink" else ()
    return _find(
        library_file(need, major), [each for each in places if each.cuda[:1] == (major,) and each.cuda >= oldest]
    )


def _libraries_in(folder: str, component: CudaComponent) -> list[str]:
    return [name for name in list_folder(folder) if _SHARED_LIBRARY.search(name) and by_library(name) is component]


def _gather(library: str, asked: str, folders: dict[CudaComponent, str]) -> str:
    paths = {
        name: os.path.join(folder, name) for each, folder in folders.items() for name in _libraries_in(folder, each)
    }

    # A bare libcudart.so would reach whatever else in the process asks for that name.
    versioned = {name.partition(".so.")[0] + ".so" for name in paths if ".so." in name}
    paths = {name: path for name, path in paths.items() if name == library or name not in versioned}
    if asked != library:
        paths[asked] = paths[library]

    def fill(root: Path) -> str:
        (root / "lib").mkdir(exist_ok=True)
        for name, path in paths.items():
            (hard_link if WINDOWS else link)(path, root / "lib" / name)
        sweep(root / "lib", set(paths))
        return str(root / "lib")

    rests_on = sorted(set(folders.values()))
    return in_views(f"{asked}-{digest(rests_on)[:8]}", {"library": asked, "rests_on": rests_on}, fill)
