"""Reads pieces of a binary file, so that memory does not grow with it. Device links use this, so it imports little."""

from __future__ import annotations

import os

from nvccfix._base.limits import BINARY_TABLE_BYTES, MIB, describe_size

_FIRST_PIECE_BYTES = 4096


class DamagedBinary(Exception):
    """The file is not what its first bytes promise. The text follows its name, as in "is cut short"."""


class Reader:
    """An open file that refuses to be read past its end."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.file = open(path, "rb")  # noqa: SIM115
        self.size = os.fstat(self.file.fileno()).st_size

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def require(self, offset: int, size: int) -> None:
        if offset + size > self.size:
            raise DamagedBinary(f"is cut short or damaged: it has {self.size:,} bytes, and needs {offset + size:,}")

    def read(self, offset: int, size: int) -> bytes:
        self.require(offset, size)
        if size > BINARY_TABLE_BYTES:
            raise DamagedBinary(f"has a table larger than the limit of {describe_size(BINARY_TABLE_BYTES)}")
        self.file.seek(offset)
        content = self.file.read(size)
        if len(content) < size:
            raise DamagedBinary("shrank while it was read")
        return content

    def number(self, offset: int, size: int) -> int:
        """Reads an unsigned little-endian number."""
        return int.from_bytes(self.read(offset, size), "little")

    def find(self, needles: tuple[bytes, ...], start: int, end: int) -> int:
        """Finds the position of the first needle between `start` and `end`, or -1."""
        overlap, size = max(map(len, needles)) - 1, _FIRST_PIECE_BYTES
        while start < end:
            piece = self.read(start, min(size + overlap, end - start))
            if found := [position for position in map(piece.find, needles) if position >= 0]:
                return start + min(found)
            start, size = start + size, min(size * 4, MIB)
        return -1
