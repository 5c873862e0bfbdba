"""Loads files into an imagined process, breadth first, as the system's loader would."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from nvccfix._binaries.linked import Import
from nvccfix._binaries.reader import DamagedBinary
from nvccfix._checks.library_names import is_compilers_library
from nvccfix._checks.loader.library import Library, Shelf
from nvccfix._checks.loader.search import LibrarySearch, Lookup
from nvccfix._checks.records import Source

# Asked for a library that the search does not find.
Fallback = Callable[[str], Lookup | None]

_API_SET = re.compile(r"(api|ext)-ms-", re.IGNORECASE)  # names that Windows maps by itself


@dataclass
class Load:
    """What opening one file came to. `scope` is that file and all it needs, and `process` holds them afterwards.

    missing:     each library that is not found, with a file that needs it.
    damaged:     the same for one that is found and cannot be read, with its path and the reason.
    outdated:    a file, the library that it needs, and the version of symbols that this lacks.
    unresolved:  each file's symbols that nothing defines.
    """

    process: "Process"
    scope: list[Library]
    missing: dict[str, Library] = field(default_factory=dict)
    damaged: dict[str, tuple[Library, str, str]] = field(default_factory=dict)
    outdated: list[tuple[Library, Library, str]] = field(default_factory=list)
    unresolved: dict[Library, list[Import]] = field(default_factory=dict)

    @property
    def root(self) -> Library:
        return self.scope[0]

    @property
    def fails(self) -> bool:
        return bool(self.missing or self.damaged or self.outdated or self.unresolved)


@dataclass(frozen=True)
class Process:
    """An imagined process, with the files that it has loaded.

    It never changes: each opening gives a new one. `shared` are the files whose symbols every later one sees.
    """

    shelf: Shelf
    search: LibrarySearch
    program: Library | None = None
    shared: tuple[Library, ...] = ()
    loaded: dict[str, Library] = field(default_factory=dict)

    def start(self, path: str, preloaded: list[str], fallback: Fallback | None = None) -> Load:
        """Loads a program as its start would. Raises DamagedBinary or OSError for that file."""
        real = os.path.realpath(path)
        program = Library(os.path.basename(path), real, "opened", self.shelf.linked(real))
        load = replace(self, program=program)._load(program, preloaded, fallback)
        load.process = replace(load.process, shared=tuple(load.scope))
        return load

    def open(self, path: str, fallback: Fallback | None = None, *, shares: bool = False) -> Load:
        """Loads a library as dlopen does, with RTLD_GLOBAL if it `shares`."""
        known = self.loaded.get(os.path.realpath(path))
        root = known or Library(os.path.basename(path), os.path.abspath(path), "opened", self.shelf.linked(path))
        load = self._load(root, [], fallback)
        if shares:
            load.process = replace(load.process, shared=(*self.shared, *load.scope))
        return load

    def copies(self, library: Library, root: Library) -> Iterator[Lookup]:
        """Yields every file that the search for this library would reach, if it did not stop at the first."""
        found = self.search.candidates(library.name, library.parent or root, root, self.program)
        return ((path, source) for path, source in found if os.path.isfile(path))

    def _load(self, root: Library, preloaded: list[str], fallback: Fallback | None) -> Load:
        load = Load(replace(self, loaded=dict(self.loaded)), [root])
        load.process._register(root)
        for name in preloaded:  # the loader goes on without one that it cannot load
            if library := load.process._find(name, root, Load(load.process, [root]), None):
                library.source = "LD_PRELOAD"
                load.scope.append(library)
        old = set(self.loaded.values())
        for needer in load.scope:
            for name in () if needer in old or _is_part_of_windows(needer) else needer.linked.needed:
                if not _API_SET.match(name):
                    needer.needs[name] = load.process._find(name, needer, load, fallback)
            for name, library in needer.needs.items():
                if library and library not in load.scope:
                    load.scope.append(library)
                elif not library and name not in load.damaged:
                    load.missing.setdefault(name, needer)
        for needer in load.scope:
            load.outdated += _outdated(needer)
            if needer not in old and (unresolved := load.process._unresolved(needer, load.scope)):
                load.unresolved[needer] = unresolved
        return load

    def _register(self, library: Library) -> None:
        names = [library.linked.soname, os.path.realpath(library.path)]
        is_known_by_name = library.parent or library.linked.format == "PE"
        for name in filter(None, [*names, _key(library.name, library) if is_known_by_name else ""]):
            self.loaded.setdefault(name, library)

    def _find(self, name: str, needer: Library, load: Load, fallback: Fallback | None) -> Library | None:
        if known := self.loaded.get(_key(name, needer)):
            return known

        def candidates() -> Iterator[tuple[str, Source]]:
            yield from self.search.candidates(name, needer, load.root, self.program)
            yield from filter(None, [fallback(name)] if fallback else [])

        for path, source in candidates():
            if not os.path.isfile(path):
                continue
            try:
                linked = self.shelf.linked(path)
            except OSError:
                continue
            except DamagedBinary as error:
                load.damaged.setdefault(name, (needer, path, str(error)))
                return None
            if (linked.format, linked.machine) == (needer.linked.format, needer.linked.machine):
                library = self.loaded.get(os.path.realpath(path)) or Library(name, path, source, linked, needer)
                self._register(library)
                return self.loaded.setdefault(_key(name, needer), library)
        return None

    def _unresolved(self, needer: Library, scope: list[Library]) -> list[Import]:
        symbols = None if _is_part_of_windows(needer) else self.shelf.symbols(needer.path)
        if not symbols:
            return []
        if needer.linked.format == "PE":
            return [each for each in symbols.imports if self._lacks(needer.needs.get(each.library), each.symbol)]
        lacking = {each.symbol for each in symbols.imports}
        # Any order gives the same answer, and this one seldom has to read a library that the file does not name.
        for library in dict.fromkeys([*filter(None, needer.needs.values()), *self.shared, *scope]):
            if not lacking or not (theirs := self.shelf.symbols(library.path)):
                return []
            lacking = {symbol for symbol in lacking if symbol not in theirs.exports}
        return [each for each in symbols.imports if each.symbol in lacking]

    def _lacks(self, dll: Library | None, symbol: bytes) -> bool:
        symbols = self.shelf.symbols(dll.path) if dll and not _is_part_of_windows(dll) else None
        return symbols is not None and symbol not in symbols.exports


def _key(name: str, beside: Library) -> str:
    return name.lower() if beside.linked.format == "PE" else name


def _is_part_of_windows(library: Library) -> bool:
    """Tells whether a library is one of Windows' own.

    Manifests and API sets may put another file in its place, so it is taken on trust.
    """
    return library.linked.format == "PE" and library.source == "system" and not is_compilers_library(library.name)


def _outdated(needer: Library) -> Iterator[tuple[Library, Library, str]]:
    """Yields each symbol version that a file needs and its library lacks.

    A library with no versions at all draws only a warning from the loader.
    """
    for name, version in needer.linked.versions_needed:
        library = needer.needs.get(name)
        if library and library.linked.versions_defined and version not in library.linked.versions_defined:
            yield needer, library, version
