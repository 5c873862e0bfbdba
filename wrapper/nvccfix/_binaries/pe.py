"""Reads what the loader reads of a Windows program or DLL."""

import mmap
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pefile

from nvccfix._binaries.linked import ByteRange, Import, Linked, Symbols
from nvccfix._binaries.reader import DamagedBinary, Reader

_MACHINES = {0x8664: "x86_64", 0xAA64: "aarch64", 0x14C: "i686"}
_EXPORTS, _IMPORTS = 0, 1
_EXPORT_HEADER = struct.Struct("<24xI4xI")  # how many names, and where their addresses are


def read_linked(reader: Reader) -> Linked:
    """Reads the file's machine, the DLLs that it needs, and where its GPU code lies. Raises DamagedBinary."""
    with _parsed(reader, import_dllnames_only=True) as pe:
        needed = (entry.dll.decode("latin-1") for entry in getattr(pe, "DIRECTORY_ENTRY_IMPORT", []))
        machine = _MACHINES.get(pe.FILE_HEADER.Machine, hex(pe.FILE_HEADER.Machine))
        fatbins = _sections(pe, b".nv_fatb") or _sections(pe, b"__nv_rel")  # names are cut to eight letters
        return Linked("PE", machine, tuple(dict.fromkeys(needed)), fatbins)


def read_symbols(reader: Reader) -> Symbols:
    """Reads the symbols that the file imports and exports, less those that go by number. Raises DamagedBinary."""
    with _parsed(reader) as pe:
        imports = tuple(
            Import(bytes(each.name), entry.dll.decode("latin-1"))
            for entry in getattr(pe, "DIRECTORY_ENTRY_IMPORT", [])
            for each in entry.imports
            if each.name
        )
        return Symbols(frozenset(_exports(reader, pe)), imports)


@contextmanager
def _parsed(reader: Reader, **options: bool) -> Iterator[Any]:
    with mmap.mmap(reader.file.fileno(), 0, access=mmap.ACCESS_READ) as content:  # only the tables are touched
        try:
            pe = pefile.PE(data=content, fast_load=True)
            for section in pe.sections:
                reader.require(section.PointerToRawData if section.SizeOfRawData else 0, section.SizeOfRawData)
            if len(pe.sections) < pe.FILE_HEADER.NumberOfSections:
                raise DamagedBinary("is cut short or damaged in its table of sections")
            pe.parse_data_directories([_IMPORTS], **options)
            yield pe
        except pefile.PEFormatError as error:
            raise DamagedBinary(f"is cut short or damaged: {str(error.value).rstrip('.')}") from error


def _sections(pe: Any, name: bytes) -> tuple[ByteRange, ...]:
    return tuple((s.PointerToRawData, s.PointerToRawData + s.SizeOfRawData) for s in pe.sections if s.Name == name)


def _exports(reader: Reader, pe: Any) -> Iterator[bytes]:
    """Yields the names that the file exports.

    pefile stops at 8,192, and PyTorch has many more. It cuts the names of imports, so these are cut alike.
    """
    directories = pe.OPTIONAL_HEADER.DATA_DIRECTORY
    if not directories or not (start := directories[_EXPORTS].VirtualAddress):
        return
    count, addresses = _EXPORT_HEADER.unpack(reader.read(pe.get_offset_from_rva(start), _EXPORT_HEADER.size))
    table = reader.read(pe.get_offset_from_rva(addresses), 4 * count) if count else b""
    block = reader.read(pe.get_offset_from_rva(start), directories[_EXPORTS].Size)
    for (address,) in struct.iter_unpack("<I", table):
        if not 0 <= address - start < len(block):
            yield bytes(pe.get_string_at_rva(address, pefile.MAX_IMPORT_NAME_LENGTH) or b"")
        else:
            yield block[address - start : address - start + pefile.MAX_IMPORT_NAME_LENGTH].partition(b"\0")[0]
