"""Tells what a file is from its first bytes."""

import os
import re
from typing import Literal

from nvccfix._binaries import archive, fatbin
from nvccfix._binaries.reader import DamagedBinary, Reader

Kind = Literal["program", "library", "object", "archive", "wheel"]

ELF_START = b"\x7fELF"
BIG_COFF_START = b"\0\0\xff\xff\x02\0"

_COFF_MACHINES = (b"\x64\x86", b"\x64\xaa", b"\x4c\x01")
_ELF_OBJECT, _ELF_PROGRAM, _ELF_SHARED = 1, 2, 3
_ELF_GPU_MACHINES = (190, 224)  # NVIDIA's cubins and AMD's code objects, which no loader of the system opens
_ELF_INTERPRETER = 3
_PE_DLL = 0x2000

_SHARED_NAME = re.compile(r"\.(so(\.\d[\w.]*)?|pyd|dll)$", re.IGNORECASE)
_OTHER_BINARY_NAME = re.compile(r"(^|[/\\])[^./\\]+$|\.(exe|a|lib|o|obj|fatbin)$", re.IGNORECASE)


def kind_of(path: str) -> Kind | None:
    """Tells which kind of binary a file is, from its first bytes.

    None for any other file, a folder, or what cannot be read. A library is a shared one.
    """
    if not os.path.isfile(path):
        return None
    try:
        with Reader(path) as reader:
            return _kind(reader, reader.read(0, min(reader.size, 64)))
    except (OSError, DamagedBinary):
        return None


def has_library_name(path: str) -> bool:
    return bool(_SHARED_NAME.search(path))


def has_binary_name(path: str) -> bool:
    """Tells whether a file's name may be a binary's, which spares opening a package's thousands of sources."""
    return has_library_name(path) or bool(_OTHER_BINARY_NAME.search(path))


def _kind(reader: Reader, start: bytes) -> Kind | None:
    if start.startswith(ELF_START):
        return _elf_kind(reader, start)
    if start.startswith((archive.START, archive.THIN_START)):
        return "archive"
    if start.startswith(b"PK") and reader.path.lower().endswith(".whl"):
        return "wheel"
    if start.startswith(b"MZ") and reader.read(header := reader.number(60, 4), 4) == b"PE\0\0":
        return "library" if reader.number(header + 22, 2) & _PE_DLL else "program"
    is_coff = start.startswith(_COFF_MACHINES) and start[16:18] == b"\0\0"  # it has no optional header
    is_named_so = reader.path.lower().endswith((".o", ".obj"))  # two bytes of magic are too few
    return "object" if (is_coff and is_named_so) or start.startswith((BIG_COFF_START, fatbin.START)) else None


def _elf_kind(reader: Reader, start: bytes) -> Kind | None:
    order: Literal["big", "little"] = "big" if start[5:6] == b"\2" else "little"

    def number(content: bytes, offset: int, size: int) -> int:
        return int.from_bytes(content[offset : offset + size], order)

    kind = number(start, 16, 2)
    if number(start, 18, 2) in _ELF_GPU_MACHINES or kind not in (_ELF_OBJECT, _ELF_PROGRAM, _ELF_SHARED):
        return None
    if kind != _ELF_SHARED:
        return "object" if kind == _ELF_OBJECT else "program"
    if has_library_name(reader.path):  # libc.so.6 can also be run
        return "library"
    # A position-independent program differs from a library in naming the loader, in one of its first segments.
    table, size = (number(start, 32, 8), 56) if start[4:5] == b"\2" else (number(start, 28, 4), 32)
    segments = reader.read(table, min(32 * size, reader.size - table)) if table < reader.size else b""
    count = number(start, 56 if size == 56 else 44, 2)
    names_loader = any(number(segments, index * size, 4) == _ELF_INTERPRETER for index in range(min(count, 32)))
    return "program" if names_loader else "library"
