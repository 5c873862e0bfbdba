"""What a toolkit has, and which of its gaps this machine can fill with parts of a matching release."""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from nvccfix._base.components import COMPONENTS, CudaComponent, by_header, by_library
from nvccfix._base.programs import WINDOWS, list_folder
from nvccfix._base.releases import Version
from nvccfix._toolchain.fetch.store import Fetched, stored
from nvccfix._toolchain.places import (
    Place,
    fetched_places,
    is_view,
    other_places,
    place_at,
    preferred_places,
    system_place,
)
from nvccfix._toolchain.toolkit import InstalledToolkit

# nvcc generates code against these, so they must be of its own release. The rest keep their interface for a major one.
_TIED_TO_NVCC = ("cudart", "cccl", "nvptxcompiler")
# NVTX 3 has no library, and a stub for NVML can be made from its header.
_HEADERS_SUFFICE = ("nvtx", "nvml")
_DRIVER_LIBRARIES = ("driver", "nvml")
_FOLDERS = {
    **dict.fromkeys(("cccl", "cub", "cuda", "nv", "thrust"), "cccl"),
    **dict.fromkeys(("crt", "cooperative_groups"), "cudart"),
    "nvtx3": "nvtx",
}


@dataclass
class Supply:
    """Headers and libraries by name, each with its path. A stub's name starts with `stubs/`."""

    place: Place
    headers: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)

    def header(self, name: str) -> str:
        """Finds the path of what an #include names; empty if absent."""
        for spelling in (name, f"cccl/{name}"):
            first, *rest = spelling.replace("\\", "/").split("/")
            if first in self.headers and os.path.exists(path := os.path.join(self.headers[first], *rest)):
                return path
        return ""

    def library(self, name: str) -> str:
        """Finds the path of what `-lNAME` could take, also if it has only a versioned name; empty if absent."""
        for file, path in self.libraries.items():
            file = file.removeprefix("stubs/")
            if (
                file.lower() == f"{name.lower()}.lib"
                or file == f"lib{name}.a"
                or f"{file}.".startswith(f"lib{name}.so.")
            ):
                return path
        return ""

    def has(self, component: CudaComponent) -> bool:
        if component.headers and not self.header(component.headers[0]):
            return False
        if not component.libraries or component.name in _HEADERS_SUFFICE:
            return True
        return bool(self.library(component.libraries[0]) or self.library(f"{component.libraries[0]}_static"))


@dataclass
class Survey:
    """What a toolkit has, and what this machine offers for its gaps.

    `own` names the components of the toolkit and of the system's folders. `elsewhere` holds what fills its gaps.

    `archives` holds the static libraries of components that came without them. `sees_all` is set if no download was
    kept from it.
    """

    toolkit: InstalledToolkit
    version: Version | None
    contents: Supply
    own: set[str]
    elsewhere: dict[str, Supply]
    archives: list[Supply] = field(default_factory=list)
    sees_all: bool = True

    @property
    def parts(self) -> list[Supply]:
        return [self.contents, *self.elsewhere.values(), *self.archives]

    @property
    def downloads(self) -> list[Fetched]:
        """Lists the downloads that it draws on, the toolkit's own included."""
        return list(dict.fromkeys(part.place.download for part in self.parts if part.place.download))

    def header(self, name: str) -> str:
        return next(filter(None, (part.header(name) for part in self.parts)), "")

    def library(self, name: str) -> str:
        return next(filter(None, (part.library(name) for part in self.parts)), "")

    def has(self, component: str) -> bool:
        return component in self.own or component in self.elsewhere

    def main_files(self) -> list[str]:
        """Lists the main files of each component. When one of them comes, goes or changes, so does a view."""
        headers = (self.header(name) for each in COMPONENTS.values() for name in each.headers[:1])
        libraries = (self.library(name) for each in COMPONENTS.values() for name in each.libraries[:1])
        archives = (path for part in self.archives for path in part.libraries.values())
        return sorted(filter(None, {self.toolkit.binary, *headers, *libraries, *archives}))


def real_toolkit(nvcc: str) -> InstalledToolkit:
    """Sees through a view, to the toolkit that it was made from."""
    toolkit = InstalledToolkit(nvcc)
    if toolkit.root and is_view(toolkit.root):
        return InstalledToolkit(json.loads(Path(toolkit.root, "view.json").read_bytes())["nvcc"])
    return toolkit


def survey(nvcc: str, python: str = "", downloads: Collection[str | Fetched] | None = None) -> Survey:
    """Looks at a toolkit and at what the machine offers it.

    Of what was fetched it sees only `downloads` and what those need, or all with None. A name such as `cublas` or
    `cublas-static` stands for any download of that name, and an entry for that one alone.
    """
    toolkit = real_toolkit(nvcc)
    version = toolkit.version()
    contents = _contents(_own_place(toolkit, version))
    system = _contents(system_place())
    # What the system has stays in charge: the linker would pair its library with a header of ours.
    own = {
        name
        for name, component in COMPONENTS.items()
        if contents.has(component) or (system.has(component) and not (component.in_toolkit and contents.headers))
    }
    elsewhere: dict[str, Supply] = {}
    offers = [_contents(place) for place in _matching_places(version, python, downloads)]
    for supplies in (Supply.has, _has_headers) if WINDOWS else (Supply.has,):
        for offered in offers:
            for name, component in COMPONENTS.items():
                fits = name not in _TIED_TO_NVCC or offered.place.cuda == version
                if fits and name not in own and name not in elsewhere and supplies(offered, component):
                    elsewhere[name] = _only(offered, name)
    found = Survey(toolkit, version, contents, own, elsewhere, sees_all=downloads is None)
    for offered in offers:
        if archives := {name: path for name, path in offered.libraries.items() if _is_lacking_archive(name, found)}:
            found.archives.append(Supply(offered.place, libraries=archives))
    return found


def _is_lacking_archive(file: str, found: Survey) -> bool:
    owner = _library_owner(file) if file.endswith(".a") else ""
    return found.has(owner) and owner not in _TIED_TO_NVCC and not any(file in part.libraries for part in found.parts)


def _has_headers(part: Supply, component: CudaComponent) -> bool:
    """Tells whether a supply has a component's main header.

    NVIDIA's wheels for Windows have no import libraries, but most builds want only their headers.
    """
    return any(map(part.header, component.headers[:1]))


def _own_place(toolkit: InstalledToolkit, version: Version | None) -> Place:
    root = toolkit.root or os.path.dirname(os.path.dirname(toolkit.nvcc))
    download = next((each for each in stored() if Path(root).is_relative_to(each.folder)), None)
    return replace(place_at(root, root, version or ()), download=download)


def _matching_places(version: Version | None, python: str, downloads: Collection[str | Fetched] | None) -> list[Place]:
    if not version:
        return []

    def matching(places: Iterable[Place]) -> list[Place]:
        return [place for place in places if place.cuda[:1] in ((), version[:1])]

    def distance(place: Place) -> tuple[bool, int]:
        """Ranks a place by how far its release is from the toolkit's, older ones first.

        A library of a newer release may use types that the toolkit's headers lack.
        """
        minor = place.cuda[1] if len(place.cuda) > 1 else 0
        return minor > version[1], abs(minor - version[1])

    # Among equals a download comes first: unlike another project's environment, it will still be there next month.
    others = [*fetched_places(version[0], downloads), *matching(other_places())]
    return [*matching(preferred_places(python)), *sorted(others, key=distance)]


def _contents(place: Place) -> Supply:
    """Gathers a place's headers and libraries. Of a folder that holds other software too, it takes only CUDA's."""
    part = Supply(place)
    for folder in place.includes:
        for name in list_folder(folder):
            if _header_owner(name) if folder in place.shared else not name.startswith(("__init__", "__pycache__")):
                part.headers.setdefault(name, os.path.join(folder, name))
    for folder in place.libraries:
        for name in list_folder(folder):
            owner = _library_owner(name)
            is_wanted = owner if folder in place.shared else not name.startswith(("__", "stubs"))
            if is_wanted and (WINDOWS or owner not in _DRIVER_LIBRARIES):  # the driver's own are for the loader alone
                part.libraries.setdefault(name, os.path.join(folder, name))
        for name in list_folder(os.path.join(folder, "stubs")):
            if _library_owner(name) in _DRIVER_LIBRARIES and name.endswith(".so"):
                part.libraries.setdefault(f"stubs/{name}", os.path.join(folder, "stubs", name))
    part.headers, part.libraries = _existing(part.headers), _existing(part.libraries)
    return part


def _existing(paths: Mapping[str, str]) -> dict[str, str]:
    return {name: path for name, path in paths.items() if os.path.exists(path)}


@cache
def _header_owner(name: str) -> str:
    if not name.endswith((".h", ".hpp", ".cuh")) and name in _FOLDERS:
        return _FOLDERS[name]
    if component := by_header(name) or by_header(name.removesuffix("pp")):
        return component.name
    apart = (each.name for each in COMPONENTS.values() if not each.in_toolkit)  # these add headers with every release
    return next((each for each in apart if name.lower().startswith(each)), "")


@cache
def _library_owner(name: str) -> str:
    could_be = name.lower().removeprefix("lib").startswith(("cu", "nv", "npp", "nccl", "pcsampling"))
    component = by_library(name) if could_be else None
    return component.name if component else ""


def _only(part: Supply, component: str) -> Supply:
    """Narrows a supply to one component.

    A folder that holds one component alone, as most wheels' do, is taken whole.
    """
    owners: dict[str, set[str]] = {}
    for name, path in part.headers.items():
        owners.setdefault(os.path.dirname(path), set()).update(filter(None, [_header_owner(name)]))
    headers = {
        name: path
        for name, path in part.headers.items()
        if _header_owner(name) == component or owners[os.path.dirname(path)] == {component}
    }
    libraries = {
        name: path for name, path in part.libraries.items() if _library_owner(os.path.basename(name)) == component
    }
    return Supply(part.place, headers, libraries)
