"""Reads a binary file of any format. Each format's library is imported only for a file that needs it.

All of these raise DamagedBinary or OSError.
"""

from nvccfix._binaries.kinds import BIG_COFF_START, ELF_START
from nvccfix._binaries.linked import Linked, Symbols
from nvccfix._binaries.reader import Reader


def read_linked(path: str) -> Linked:
    """Reads what a program or shared library tells the loader."""
    with Reader(path) as reader:
        if reader.read(0, 4) == ELF_START:
            from nvccfix._binaries.elf import Elf

            return Elf(reader).linked()
        from nvccfix._binaries import pe

        return pe.read_linked(reader)


def read_symbols(path: str) -> Symbols | None:
    """Reads the symbols of a program or shared library. None if they cannot be told."""
    with Reader(path) as reader:
        if reader.read(0, 4) == ELF_START:
            from nvccfix._binaries.elf import Elf

            return Elf(reader).symbols()
        from nvccfix._binaries import pe

        return pe.read_symbols(reader)


def require_whole_object(reader: Reader) -> None:
    """Raises DamagedBinary for an object that is cut short.

    An ELF object ends in its table of sections, a COFF object in its names, and a fatbin states its size.
    """
    start = reader.read(0, 8)
    if start.startswith(ELF_START):
        from nvccfix._binaries.elf import Elf

        Elf(reader)
    elif start.startswith(b"\x50\xed"):
        reader.require(16, reader.number(8, 8))
    else:
        position, symbol_bytes = (48, 20) if start.startswith(BIG_COFF_START) else (8, 18)
        if symbols := reader.number(position, 4):
            names = symbols + symbol_bytes * reader.number(position + 4, 4)
            reader.require(names, reader.number(names, 4))
