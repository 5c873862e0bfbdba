"""Finds copies of a library that the loader does not reach."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from nvccfix._base.programs import WINDOWS
from nvccfix._binaries.linked import Linked
from nvccfix._checks.library_names import cuda_component, is_driver_library
from nvccfix._checks.loader.hosts import Hosts
from nvccfix._checks.subject import Subject

if TYPE_CHECKING:
    from nvccfix._checks.packages import PythonPackage


class Copies:
    """Finds the copies of a library on this machine. Each method yields only files that `needer` could load."""

    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts

    @cached_property
    def packages(self) -> "list[PythonPackage]":
        """Lists the packages that the Python has installed."""
        from nvccfix._checks.packages import installed_packages

        return installed_packages(self._hosts.import_folders)

    def owner(self, path: str) -> "PythonPackage | None":
        return next((package for package in self.packages if package.holds(path)), None)

    def among(self, name: str, needer: Linked, subject: Subject, others: Sequence[Subject]) -> Iterator[str]:
        """Yields the copies in the subject's package, and among the files that are inspected with it."""
        own = subject.package.libraries.items() if subject.package else ()
        paths = [path for file_name, path in own if _is_same(file_name, name)]
        for other in others:
            if other.linked and other.kind == "library" and (_is_same(other.name, name) or other.linked.soname == name):
                linked_by_name = os.path.join(os.path.dirname(other.path), name)
                paths += [linked_by_name, other.path]
        return self._usable(paths, name, needer)

    def in_packages(self, name: str, needer: Linked) -> Iterator[str]:
        libraries = (each for package in self.packages for each in package.libraries.items())
        return self._usable([path for file_name, path in libraries if _is_same(file_name, name)], name, needer)

    def in_toolkits(self, name: str, needer: Linked) -> Iterator[str]:
        folders = self._toolkit_folders if cuda_component(name) else []
        return self._usable([os.path.join(folder, name) for folder in folders], name, needer)

    def anywhere(self, name: str, needer: Linked, subject: Subject, others: Sequence[Subject]) -> Iterator[str]:
        yield from self.among(name, needer, subject, others)
        here = os.path.dirname(subject.path)
        nearby = [here, *(os.path.join(os.path.dirname(here), folder) for folder in ("lib", "lib64"))]
        yield from self._usable([os.path.join(folder, name) for folder in nearby], name, needer)
        yield from self.in_packages(name, needer)
        yield from self.in_toolkits(name, needer)

    @cached_property
    def _toolkit_folders(self) -> list[str]:
        from nvccfix._toolchain.places import other_places, preferred_places
        from nvccfix._toolchain.search import usual_roots

        places = [*preferred_places(self._hosts.python_path), *other_places()]
        folders = [folder for place in places for folder in place.libraries]
        if not WINDOWS:
            return folders
        # There the libraries for the linker are in `lib`, and the DLLs in `bin`.
        roots = [folder.rpartition(os.sep + "lib")[0] for folder in folders]
        roots += [os.environ.get("CUDA_PATH", ""), *usual_roots()]
        return [os.path.join(root, "bin", *inner) for root in roots if root for inner in ((), ("x64",), ("x86_64",))]

    def _usable(self, paths: list[str], name: str, needer: Linked) -> Iterator[str]:
        for path in [] if is_driver_library(name) else filter(os.path.isfile, dict.fromkeys(paths)):
            linked = self._hosts.empty.shelf.linked_or_none(path)
            if linked and (linked.format, linked.machine) == (needer.format, needer.machine) and not is_stub(path):
                yield path


def is_stub(path: str) -> bool:
    """Tells whether a file is one of the empty libraries that a toolkit has for the linker."""
    return os.path.basename(os.path.dirname(os.path.realpath(path))) == "stubs"


def _is_same(file_name: str, name: str) -> bool:
    return file_name.lower() == name.lower() if WINDOWS else file_name == name
