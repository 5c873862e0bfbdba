"""A file in a process, and the store that reads each file once."""

import os
from dataclasses import dataclass, field

from nvccfix._binaries.formats import read_linked, read_symbols
from nvccfix._binaries.kinds import kind_of
from nvccfix._binaries.linked import Linked, Symbols
from nvccfix._binaries.reader import DamagedBinary
from nvccfix._checks.records import Source


@dataclass(eq=False)
class Library:
    """A program or library in an imagined process.

    `name` is the one that it was asked for by, and `parent` asked. `needs` has None for what is not found.
    """

    name: str
    path: str
    source: Source
    linked: Linked
    parent: "Library | None" = None
    needs: dict[str, "Library | None"] = field(default_factory=dict)


class Shelf:
    def __init__(self) -> None:
        self._linked: dict[str, Linked] = {}
        self._symbols: dict[str, Symbols | None] = {}

    def linked(self, path: str) -> Linked:
        """Reads what a file tells the loader, once. Raises DamagedBinary or OSError."""
        if (real := os.path.realpath(path)) not in self._linked:
            if kind_of(path) not in ("program", "library"):
                open(path, "rb").close()  # to tell a file that may not be read
                raise DamagedBinary("is not a program or shared library")
            self._linked[real] = read_linked(path)
        return self._linked[real]

    def linked_or_none(self, path: str) -> Linked | None:
        try:
            return self.linked(path)
        except (DamagedBinary, OSError):
            return None

    def symbols(self, path: str) -> Symbols | None:
        """Reads a file's symbols, once. None if they cannot be told."""
        if path not in self._symbols:
            try:
                self._symbols[path] = read_symbols(path)
            except (DamagedBinary, OSError):
                self._symbols[path] = None
        return self._symbols[path]

    def exports(self, path: str) -> frozenset[bytes]:
        symbols = self.symbols(path)
        return symbols.exports if symbols else frozenset()
