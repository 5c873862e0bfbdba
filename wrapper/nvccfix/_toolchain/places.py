"""The places on this machine that may hold CUDA's headers and libraries, and the release that each was made for."""

import os
import platform
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nvccfix._base.components import COMPONENTS
from nvccfix._base.programs import WINDOWS, list_folder, numbers_in
from nvccfix._base.releases import Version
from nvccfix._toolchain import conda
from nvccfix._toolchain.fetch.pins import STATIC, TOOLKIT
from nvccfix._toolchain.fetch.store import Fetched, fetched
from nvccfix._toolchain.layout import is_shared_root
from nvccfix._toolchain.python import import_folders
from nvccfix._toolchain.search import installed_nvccs, usual_roots
from nvccfix._toolchain.toolkit import InstalledToolkit

_MULTIARCH = f"{platform.machine()}-linux-gnu"
TARGETS = ("sbsa-linux", "aarch64-linux") if platform.machine() == "aarch64" else (f"{platform.machine()}-linux",)
# Where people say that they unpacked one of NVIDIA's archives.
_NAMING_VARIABLES = [
    f"{library}_{word}"
    for library in ("CUDNN", "NCCL", "TENSORRT", "CUTENSOR", "CUSPARSELT", "NVSHMEM")
    for word in ("HOME", "ROOT", "ROOT_DIR", "PATH", "DIR")
]


@dataclass(frozen=True)
class Place:
    """Folders on this machine that may hold CUDA's headers and libraries.

    `cuda` may hold only the major version, and is empty where the user vouches for the place.

    `shared` lists those of its folders that also hold other software. `download` is set for what was fetched.
    """

    source: str
    includes: tuple[str, ...]
    libraries: tuple[str, ...]
    cuda: tuple[int, ...]
    shared: tuple[str, ...] = ()
    download: Fetched | None = None

    @property
    def is_ours(self) -> bool:
        return self.download is not None


def _folders(roots: Iterable[str], *names: str) -> tuple[str, ...]:
    """Lists the folders of these names that exist below the roots, each once, however many links lead to it."""
    by_target: dict[str, str] = {}
    for path in (os.path.join(root, *name.split("/")) for root in roots for name in names):
        if os.path.isdir(path):
            by_target.setdefault(os.path.realpath(path), path)
    return tuple(by_target.values())


def _includes(roots: Iterable[str]) -> tuple[str, ...]:
    return _folders(roots, "include", f"include/{_MULTIARCH}", "include/targets/x64")


def _libraries(roots: Iterable[str]) -> tuple[str, ...]:
    return _folders(roots, "lib/x64", "lib") if WINDOWS else _folders(roots, "lib64", "lib", f"lib/{_MULTIARCH}")


def headers_version(include: str) -> Version | None:
    """Reads the release of the runtime's headers in a folder."""
    try:
        text = Path(include, "cuda_runtime_api.h").read_text("latin-1")
    except (OSError, ValueError):
        return None
    match = re.search(r"#\s*define\s+CUDART_VERSION\s+(\d+)", text)
    return (int(match[1]) // 1000, int(match[1]) % 1000 // 10) if match else None


def place_at(root: str, source: str, cuda: tuple[int, ...] = ()) -> Place:
    """Describes a toolkit or a conda environment as a place. Without `cuda`, its headers tell the release."""
    targets = [os.path.join(root, "targets", name) for name in TARGETS]
    # NVIDIA's HPC SDK keeps the libraries of cuda/12.6 in math_libs/12.6.
    math = os.path.join(os.path.dirname(os.path.dirname(root)), "math_libs", os.path.basename(root))
    roots = [*targets, root] if is_shared_root(root) else [root, *targets, math]
    includes = _includes(roots)
    shared = (*_includes([root]), *_libraries([root])) if is_shared_root(root) else ()
    cuda = cuda or next(filter(None, map(headers_version, includes)), ())
    return Place(source, includes, _libraries(roots), cuda, shared)


def system_place() -> Place:
    """Describes the folders that the host compiler searches by itself."""
    roots = () if WINDOWS else ("/usr/local", "/usr")
    includes, libraries = _includes(roots), _libraries(roots)
    return Place("the system", includes, libraries, (), (*includes, *libraries))


def wheel_places(site: str) -> list[Place]:
    """Describes NVIDIA's wheels in a folder of packages, as one place for each major release.

    A wheel's name ends in that release, or from CUDA 13 on its folder does.
    """
    parent = os.path.join(site, "nvidia")
    if not os.path.isdir(parent):
        return []
    roots: dict[int, dict[str, None]] = {}
    minors = {}
    for record in Path(site).glob("nvidia_*.dist-info/RECORD"):
        name, _, version = record.parent.name.removesuffix(".dist-info").partition("-")
        for folder in sorted(set(re.findall(r"(?m)^nvidia/(\w+)/(?:include|lib)/", record.read_text("latin-1")))):
            if major := re.search(r"_cu(\d+)$", name) or re.fullmatch(r"cu(\d+)", folder):
                roots.setdefault(int(major[1]), {})[os.path.join(parent, folder)] = None
        if name.startswith("nvidia_cuda_runtime") and len(numbers := numbers_in(version)) > 1:
            minors[numbers[0]] = numbers[1:2]
    for folder in list_folder(parent):
        if major := re.fullmatch(r"cu(\d+)", folder):
            roots.setdefault(int(major[1]), {})[os.path.join(parent, folder)] = None
    return [
        Place(f"the wheels in {site}", _includes(sorted(own)), _libraries(sorted(own)), (major, *minors.get(major, ())))
        for major, own in roots.items()
    ]


def _conda_places(environments: list[str]) -> Iterator[Place]:
    for environment in environments:
        for root in conda.install_roots(environment):
            place = place_at(root, f"the conda environment {environment}", conda.cuda_version(environment))
            if place.cuda:
                yield place


def preferred_places(python: str) -> list[Place]:
    """Lists the places that the user named, and those that the build's Python will load from anyway."""
    named = [(name, os.environ[name]) for name in _NAMING_VARIABLES if os.path.isabs(os.environ.get(name, ""))]
    return [
        *(place_at(root, f"{root}, which {name} names") for name, root in named),
        *(place for site in import_folders(python) for place in wheel_places(site)),
        *_conda_places(conda.environments_in_use(python)),
    ]


def fetched_places(major: int, downloads: Collection[str | Fetched] | None) -> list[Place]:
    """Lists the whole downloads for that major release that a project may see. None stands for all names."""
    given = [each for each in downloads or () if isinstance(each, Fetched)]
    if downloads is None:
        names = {TOOLKIT, *COMPONENTS, *(name + STATIC for name in COMPONENTS)}
    else:
        names = with_needed(each if isinstance(each, str) else each.name for each in downloads)
        names -= {each.name for each in given if each.cuda[0] == major}
    folders = [each.folder for each in given]
    seen = (each for each in fetched() if each.folder in folders or (each.name in names and not each.needs_pin))
    return [_fetched_place(each) for each in seen if each.cuda[0] == major and not each.lost_file()]


def with_needed(names: Iterable[str]) -> set[str]:
    """Adds to the names of downloads those that they need."""
    found = list(names)
    for name in found:  # it grows on the way
        if component := COMPONENTS.get(name.removesuffix(STATIC)):
            static = (component.name, "culibos", *(need + STATIC for need in component.needs))
            found += [need for need in (static if name.endswith(STATIC) else component.needs) if need not in found]
    return set(found)


def _fetched_place(entry: Fetched) -> Place:
    includes = tuple(folder for folder in entry.include_folders if os.path.basename(folder) != "cccl")
    libraries = tuple(folder for folder in entry.library_folders if os.path.basename(folder) != "stubs")
    shared = (*_includes([entry.folder]), *_libraries([entry.folder])) if entry.source == "conda" else ()
    return Place("what nvccfix fetched", includes, libraries, entry.cuda, shared, entry)


def other_places() -> list[Place]:
    """Lists the machine's other toolkits, wheels and conda environments."""
    roots = [InstalledToolkit(nvcc).root for nvcc, source in installed_nvccs() if source in ("CUDA_HOME", "PATH")]
    toolkits = (place_at(root, root) for root in dict.fromkeys([*roots, *usual_roots()]) if root and not is_view(root))
    places = [place for place in toolkits if place.cuda]
    places += [place for site in filter(os.path.isabs, sys.path) for place in wheel_places(site)]
    return [*places, *_conda_places(conda.all_environments())]


def is_view(root: str) -> bool:
    return os.path.exists(os.path.join(root, "view.json"))
