"""Python packages, installed or in a wheel: their binary files, and what their metadata and sources say."""

import csv
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from nvccfix._base.files import read_regular_file
from nvccfix._base.limits import MIB
from nvccfix._base.programs import list_folder
from nvccfix._binaries.kinds import has_binary_name, has_library_name, kind_of
from nvccfix._toolchain.python import import_folders

_OPENS_LIBRARIES = (b"CDLL", b"LoadLibrary", b"add_dll_directory", b"pathfinder", b"RTLD_", b"dlopen(")
_NAMES_CUDA = (b"nvidia", b"NVIDIA", b"cudart", b"cublas", b"cudnn", b"CUDA_PATH", b"CUDA_HOME", b"pathfinder")
_METADATA = re.compile(r"[^~].*\.(dist|egg)-info|EGG-INFO")
_SOURCES = (".py", ".pyc", ".pyi", ".h")  # nine files in ten
_IMPORTS_TORCH = re.compile(rb"(?m)^(import|from) torch\b")


@dataclass(frozen=True)
class InstallSource:
    """What an installer was given in place of a name. `target` is a path or an address, as pip takes it."""

    target: str
    is_editable: bool = False
    is_local: bool = False


class PythonPackage:
    """A Python package, installed or in a wheel.

    `folder` is the one on `sys.path`. For a `wheel`, it is where that was unpacked, and `members` are its files.
    """

    def __init__(self, distribution: metadata.Distribution, wheel: str = "", members: Sequence[str] = ()) -> None:
        self._distribution = distribution
        self._members = members
        self.wheel = wheel
        self.folder = os.path.abspath(str(distribution.locate_file("")))

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()

    @cached_property
    def name(self) -> str:
        return next(iter(self._field("Name")), os.path.basename(self.wheel or self.folder).partition("-")[0])

    @property
    def key(self) -> str:
        """Gives its name as `requirements` spell it."""
        return canonicalize_name(self.name)

    @cached_property
    def version(self) -> str:
        return next(iter(self._field("Version")), "")

    @cached_property
    def installer(self) -> str:
        return self._text("INSTALLER").strip()

    @cached_property
    def tags(self) -> list[str]:
        """Lists the tags of the wheel that it came from, such as `cp311-cp311-linux_x86_64`."""
        return re.findall(r"(?m)^Tag: *(\S+-\S+-\S+)", self._text("WHEEL"))

    @cached_property
    def requirements(self) -> dict[str, Requirement]:
        """Gives what it requires by canonical name, without the requirements of extras and of other systems."""
        found: dict[str, Requirement] = {}
        for line in self._field("Requires-Dist"):
            try:
                requirement = Requirement(line)
                if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
                    found[canonicalize_name(requirement.name)] = requirement
            except (InvalidRequirement, ValueError, KeyError):
                continue  # old installers took what today's grammar does not
        return found

    @cached_property
    def origin(self) -> InstallSource | None:
        """Gives the path or address that it was installed from. None for a package from an index."""
        try:
            return _origin(json.loads(self._text("direct_url.json")))
        except (ValueError, KeyError, TypeError, AttributeError):
            # `setup.py develop` leaves the metadata in the project.
            is_project = not self.wheel and os.path.isfile(os.path.join(self.folder, "setup.py"))
            return InstallSource(self.folder, True, True) if is_project and not self._text("RECORD") else None

    @cached_property
    def files(self) -> list[str]:
        """Lists its files, relative to `folder` or absolute. Those of an editable install lie in its project."""
        listed = list(self._members)
        try:
            listed = listed or [row[0] for row in csv.reader(self._text("RECORD").splitlines()) if row]
        except csv.Error:
            listed = []
        if self.wheel or (listed and not (self.origin and self.origin.is_editable)):
            return listed
        project = self.origin.target if self.origin and self.origin.is_editable else self.folder
        roots = dict.fromkeys([self.folder, project, os.path.join(project, "src"), os.path.join(project, "python")])
        return [*listed, *(path for root in roots for path in _files_of(root, self._text("top_level.txt").split()))]

    @cached_property
    def binaries(self) -> list[str]:
        """Lists its binary files, and any that is named as an extension: one that is cut short must not go unseen."""
        paths = dict.fromkeys(
            self.path_of(name) for name in self.files if not name.endswith(_SOURCES) and has_binary_name(name)
        )
        return [path for path in paths if kind_of(path) or (is_named_as_extension(path) and os.path.isfile(path))]

    @cached_property
    def library_paths(self) -> list[str]:
        """Lists its shared libraries, going by their names alone."""
        return [self.path_of(name) for name in self.files if not name.endswith(_SOURCES) and has_library_name(name)]

    @cached_property
    def libraries(self) -> dict[str, str]:
        """Maps the file name of each of its shared libraries to the path."""
        return {os.path.basename(path): path for path in self.library_paths}

    @cached_property
    def opens_libraries(self) -> bool:
        """Tells whether its Python code may load libraries by path or widen the search, which no binary shows."""
        return any(_holds(source, (*_OPENS_LIBRARIES, b"load_library")) for source in self._sources())

    @cached_property
    def opens_cuda(self) -> bool:
        """Tells whether its Python code may load CUDA's libraries by itself, as CuPy and ONNX Runtime do."""
        return any(_holds(source, _OPENS_LIBRARIES) and _holds(source, _NAMES_CUDA) for source in self._sources())

    @cached_property
    def opens_cuda_wheels(self) -> bool:
        """Tells whether its Python code looks for libraries in NVIDIA's wheels. Others look only in a toolkit."""
        signs = (b"pathfinder", b'"nvidia"', b"'nvidia'", b"import nvidia")
        return any(_holds(source, _OPENS_LIBRARIES) and _holds(source, signs) for source in self._sources())

    @cached_property
    def shares_symbols(self) -> bool:
        """Tells whether it may share a library's symbols with its extensions, or put off looking them up."""
        return any(_holds(source, (b"RTLD_GLOBAL", b"RTLD_LAZY")) for source in self._sources())

    @cached_property
    def imports_torch(self) -> bool:
        return "torch" in self.requirements or any(map(_IMPORTS_TORCH.search, self._sources()))

    def path_of(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))

    def holds(self, path: str) -> bool:
        relative = os.path.normpath(path).removeprefix(self.folder + os.sep)
        return relative.replace(os.sep, "/") in self._file_set or relative in self._file_set

    @cached_property
    def _file_set(self) -> set[str]:
        return set(self.files)

    def _sources(self) -> Iterator[bytes]:
        for name in self.files:
            if name.endswith(".py") and os.access(path := self.path_of(name), os.R_OK):
                yield read_regular_file(path, MIB) or b""

    def _text(self, name: str) -> str:
        try:
            return self._distribution.read_text(name) or ""
        except (OSError, ValueError):
            return ""

    @cached_property
    def _headers(self) -> str:
        """Reads its metadata without the description, which is most of the file."""
        return (self._text("METADATA") or self._text("PKG-INFO")).removeprefix("\ufeff").partition("\n\n")[0]

    def _field(self, name: str) -> list[str]:
        return re.findall(rf"(?m)^{name}: *(.*\S)", self._headers)


def is_named_as_extension(path: str) -> bool:
    return bool(re.search(r"\.(pyd|(cpython-[\w-]+|abi3)\.so)$", path))


def installed_packages(folders: Sequence[str]) -> list[PythonPackage]:
    """Lists the packages in these folders, less those that pip marks with a `~` when it cannot remove them."""
    paths = (Path(folder, name) for folder in folders for name in list_folder(folder) if _METADATA.fullmatch(name))
    return [PythonPackage(metadata.PathDistribution(path)) for path in paths]


def installed_package(name: str, folders: Sequence[str]) -> PythonPackage | None:
    return next(map(PythonPackage, metadata.distributions(name=name, path=list(folders))), None) if name else None


def find_package(name: str, python: str) -> PythonPackage | None:
    """Finds an installed package by the name that pip knows, or else by the one that is imported."""
    folders = import_folders(python)
    if package := installed_package(name, folders):
        return package
    starts, candidates = (f"{name}/", f"{name}."), installed_packages(folders) if name.isidentifier() else []
    return next((each for each in candidates if any(file.startswith(starts) for file in each.files)), None)


def package_in_wheel(wheel: str, folder: str, members: Sequence[str]) -> PythonPackage:
    """Reads the package of a wheel that was unpacked in `folder`."""
    info = next((name for name in list_folder(folder) if name.endswith(".dist-info")), ".dist-info")
    return PythonPackage(metadata.PathDistribution(Path(folder, info)), wheel, members)


def _holds(source: bytes, signs: tuple[bytes, ...]) -> bool:
    return any(sign in source for sign in signs)


def _origin(record: dict[str, dict[str, str]]) -> InstallSource:
    url, inside = str(record["url"]), str(record.get("subdirectory", ""))
    if vcs := record.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    elif url.startswith("file:"):
        from urllib.request import url2pathname  # slow to import

        parts = urlsplit(url)
        path = url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path)
        is_editable = bool(record.get("dir_info", {}).get("editable"))
        return InstallSource(os.path.join(path, inside) if inside else path, is_editable, is_local=True)
    return InstallSource(f"{url}#subdirectory={inside}" if inside else url)


def _files_of(root: str, modules: list[str]) -> Iterator[str]:
    """Yields the files of these top-level modules and packages."""
    for name in list_folder(root) if modules else []:
        if name.partition(".")[0] in modules:
            path = os.path.join(root, name)
            yield from (os.path.join(folder, file) for folder, _, files in os.walk(path) for file in sorted(files))
            yield from [path] if os.path.isfile(path) else []
