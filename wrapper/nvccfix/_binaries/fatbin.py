"""The container in which nvcc embeds one source file's GPU code. It is the same in ELF, COFF and PE files.

NVIDIA does not document it. The fields were read off the output of CUDA 11.8 to 13.5, and compared with cuobjdump.
"""

from __future__ import annotations

import struct

from nvccfix._binaries.reader import DamagedBinary, Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

START = struct.pack("<IHH", 0xBA55ED50, 1, 16)  # magic number, version, size of the header

_HEADER = struct.Struct("<8xQ")  # size of the entries
# kind, size of the header, size of the code, minor and major version, architecture, flags, size when unpacked
_ENTRY = struct.Struct("<H2xIQ8xHHI8xQ8xQ")
_KINDS = {1: "compute", 2: "sm", 8: "lto"}
_SUFFIX_FLAGS = {"a": 1 << 20, "f": 1 << 21}

_SMALL_CUBIN_BYTES = 16384
_EMPTY_PTX_BYTES = 128  # room for the three directives that every module starts with, and not for a function
_RELEASE_NOTE = b"compilation tools, release "
_OLD_PTX = {(6, 0): (9, 0), (6, 1): (9, 1), (6, 2): (9, 2), (6, 3): (10, 0), (6, 4): (10, 1), (6, 5): (10, 2)}


class Fatbin:
    """The GPU code that nvcc has embedded for one source file.

    `codes` are pairs such as `("sm", "90a")`. A device link, or a source with only host code, has no kernels.

    `ptx_release` is the oldest CUDA whose driver reads its PTX, and `release` the toolkit that its machine code names.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.codes: list[tuple[str, str]] = []
        self.has_kernels = False
        self.ptx_release: tuple[int, int] | None = None
        self.release: tuple[int, int] | None = None


def fatbins_in_section(reader: Reader, start: int, end: int) -> Iterator[Fatbin]:
    """Yields the fatbins in a section that holds nothing else. Raises DamagedBinary."""
    while (start := reader.find((START,), start, end)) >= 0:
        fatbin = _read(reader, start, end)
        yield fatbin
        start += fatbin.size


def fatbins_anywhere(reader: Reader, start: int, end: int) -> Iterator[Fatbin]:
    """Yields the fatbins among other data, where the magic number may also be a constant of the program's."""
    while (start := reader.find((START,), start, end)) >= 0:
        try:
            fatbin = _read(reader, start, end)
        except DamagedBinary:
            start += len(START)
        else:
            yield fatbin
            start += fatbin.size


def _read(reader: Reader, start: int, limit: int) -> Fatbin:
    (size,) = _HEADER.unpack(reader.read(start, _HEADER.size))
    fatbin = Fatbin(_HEADER.size + size)
    position, end = start + _HEADER.size, start + fatbin.size
    while position < end:
        entry = _ENTRY.unpack(reader.read(position, _ENTRY.size))
        kind, header_bytes, code_bytes, minor, major, number, flags, unpacked_bytes = entry
        if header_bytes < _ENTRY.size or position + header_bytes + code_bytes > end or end > limit:
            raise DamagedBinary(f"has damaged GPU code at byte {position:,}")
        if kind in _KINDS:
            suffix = "a" if flags & _SUFFIX_FLAGS["a"] else "f" if flags & _SUFFIX_FLAGS["f"] else ""
            fatbin.codes.append((_KINDS[kind], f"{number}{suffix}"))
        if _KINDS.get(kind) == "compute":
            fatbin.ptx_release = _release_of_ptx(major, minor)
            fatbin.has_kernels |= (unpacked_bytes or code_bytes) > _EMPTY_PTX_BYTES
        elif _KINDS.get(kind) == "sm" and not unpacked_bytes and code_bytes <= _SMALL_CUBIN_BYTES:
            cubin = reader.read(position + header_bytes, code_bytes)
            fatbin.release = _release_of_cubin(cubin)
            fatbin.has_kernels |= b".text." in cubin or not cubin.startswith(b"\x7fELF")
        elif kind in _KINDS:
            fatbin.has_kernels = True
        position += header_bytes + code_bytes
    return fatbin


def _release_of_ptx(major: int, minor: int) -> tuple[int, int] | None:
    if major == 8 and minor > 5:  # CUDA 12.6 brought no new version
        return 12, minor + 1
    return (major + 4, minor) if 7 <= major <= 9 else _OLD_PTX.get((major, minor))


def _release_of_cubin(cubin: bytes) -> tuple[int, int] | None:
    """Reads which toolkit made a cubin. Older ones have that in the ELF header's version, and newer ones in a note."""
    if cubin.startswith(b"\x7fELF") and 80 <= (version := int.from_bytes(cubin[20:24], "little")) < 130:
        return divmod(version, 10)
    major, _, minor = cubin.partition(_RELEASE_NOTE)[2][:6].partition(b",")[0].partition(b".")
    return (int(major), int(minor)) if major.isdigit() and minor.isdigit() else None
