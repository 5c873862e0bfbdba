"""What a program or shared library tells the loader, in terms that fit both ELF and PE."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

ByteRange = tuple[int, int]


@dataclass(frozen=True)
class Linked:
    """What a program or shared library tells the loader.

    `machine` is spelled as `uname -m` prints it on Linux. `needed` leaves out what Windows loads on first use.

    `fatbins` are the sections with GPU code, or None if the table of sections was stripped.
    `versions_needed` are pairs of a library and a version of its symbols, such as `GLIBCXX_3.4.32`.
    """

    format: Literal["ELF", "PE"]
    machine: str
    needed: tuple[str, ...]
    fatbins: tuple[ByteRange, ...] | None
    soname: str = ""
    interpreter: str = ""
    rpath: tuple[str, ...] = ()
    runpath: tuple[str, ...] = ()
    versions_needed: tuple[tuple[str, str], ...] = ()
    versions_defined: frozenset[str] = frozenset()


class Import(NamedTuple):
    """A symbol that must be found. ELF names the library only for a symbol with a version."""

    symbol: bytes
    library: str = ""
    version: str = ""


@dataclass(frozen=True)
class Symbols:
    exports: frozenset[bytes]
    imports: tuple[Import, ...]
