"""The order in which each system's loader looks for a library."""

import os
import platform
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol

from nvccfix._base.programs import is_program, path_folders
from nvccfix._checks.loader.library import Library
from nvccfix._checks.records import Source
from nvccfix._toolchain.probe import probe

Lookup = tuple[str, Source]


class LibrarySearch(Protocol):
    def candidates(self, name: str, needer: Library, root: Library, program: Library | None) -> Iterator[Lookup]:
        """Yields the paths that are tried, in order.

        `root` is the file that is being opened, in `program` if one is known.
        """


@dataclass(frozen=True)
class LinuxSearch:
    """The search order of glibc's loader.

    `installed_in` gives, for a folder where a wheel was unpacked, the one that it would be installed in.
    """

    environment: Mapping[str, str]
    installed_in: Mapping[str, str] = field(default_factory=dict)

    def candidates(self, name: str, needer: Library, root: Library, program: Library | None) -> Iterator[Lookup]:
        if "/" in name:
            yield from ((path, "folder") for path in self._expanded([name], needer))
            return
        if not needer.linked.runpath:  # RPATH is inherited, and RUNPATH is not
            for owner in dict.fromkeys([*_ancestry(needer), *_ancestry(program)]):
                yield from _in(self._expanded(owner.linked.rpath, owner), name, "RPATH")
        if variable := self.environment.get("LD_LIBRARY_PATH"):
            yield from _in(self._expanded(re.split("[:;]", variable), program or root), name, "LD_LIBRARY_PATH")
        yield from _in(self._expanded(needer.linked.runpath, needer), name, "RUNPATH")
        yield from ((path, "system") for path in _cached_libraries().get(name, []))
        # Where there is no /usr/lib, as on NixOS, the C library lies beside the loader.
        beside_loader = [os.path.dirname(os.path.realpath(each.linked.interpreter)) for each in _ancestry(program)]
        yield from _in([*_default_folders(), *beside_loader], name, "system")

    def _expanded(self, folders: Sequence[str], owner: Library) -> Iterator[str]:
        origin = os.path.dirname(owner.path)
        for folder in folders:
            for lib in (f"lib/{platform.machine()}-linux-gnu", "lib64") if "LIB" in folder else ("",):
                path = _substituted(folder, origin, lib)
                yield path if os.path.isabs(path) else os.path.join(os.getcwd(), path)  # `..` may follow a link
            for unpacked, site in self.installed_in.items():
                if "ORIGIN" in folder and (origin + os.sep).startswith(unpacked + os.sep):
                    yield os.path.normpath(_substituted(folder, site + origin[len(unpacked) :], "lib"))


@dataclass(frozen=True)
class WindowsSearch:
    """The search order of Windows' loader.

    Python, since 3.8, searches `added` in place of PATH and the working folder. For a program it is None.
    """

    environment: Mapping[str, str]
    added: tuple[str, ...] | None = None

    def candidates(self, name: str, needer: Library, root: Library, program: Library | None) -> Iterator[Lookup]:
        variables = {key.upper(): value for key, value in self.environment.items()}
        windows = variables.get("SYSTEMROOT", r"C:\Windows")
        yield from _in([os.path.dirname(each.path) for each in (root, program) if each], name, "folder")
        yield from _in(self.added or (), name, "opened")
        yield from _in([os.path.join(windows, "System32")], name, "system")
        if self.added is None:
            yield from _in([windows], name, "system")
            yield from _in([os.getcwd()], name, "folder")
            yield from _in(path_folders(variables.get("PATH", "")), name, "PATH")


def _in(folders: Sequence[str] | Iterator[str], name: str, source: Source) -> Iterator[Lookup]:
    return ((os.path.join(folder, name), source) for folder in folders)


def _ancestry(library: Library | None) -> Iterator[Library]:
    while library:
        yield library
        library = library.parent


def _substituted(folder: str, origin: str, lib: str) -> str:
    values = {"ORIGIN": origin, "LIB": lib, "PLATFORM": platform.machine()}
    return re.sub(r"\$(?:(ORIGIN|LIB|PLATFORM)\b|{(ORIGIN|LIB|PLATFORM)})", lambda m: values[m[1] or m[2]], folder)


def _default_folders() -> list[str]:
    multiarch = f"{platform.machine()}-linux-gnu"
    return [f"/lib/{multiarch}", f"/usr/lib/{multiarch}", "/lib64", "/usr/lib64", "/lib", "/usr/lib"]


@cache
def _cached_libraries() -> dict[str, list[str]]:
    """Reads what /etc/ld.so.cache holds for each name."""
    ldconfig = next(filter(is_program, ("/sbin/ldconfig", "/usr/sbin/ldconfig", "/usr/bin/ldconfig")), None)
    reply = probe([ldconfig, "-p"]) if ldconfig else None
    paths: dict[str, list[str]] = {}
    for name, path in re.findall(r"(?m)^\t(\S+) \(.*\) => (.+)$", reply.output if reply else ""):
        paths.setdefault(name, []).append(path)
    return paths
