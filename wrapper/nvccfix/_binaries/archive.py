"""The members of a static library. `.a` and `.lib` files have the same format."""

from __future__ import annotations

import os

from nvccfix._binaries.reader import DamagedBinary, Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

START = b"!<arch>\n"
THIN_START = b"!<thin>\n"

_HEADER_BYTES = 60


def members(reader: Reader) -> Iterator[tuple[bytes, int, int]]:
    """Yields each member's name as its header has it, its start and its end. Raises DamagedBinary."""
    position = len(START)
    while position < reader.size:
        header = reader.read(position, _HEADER_BYTES)
        size = header[48:58].strip()
        if not size.isdigit() or not header.endswith(b"`\n"):
            raise DamagedBinary(f"has a damaged member at byte {position:,}")
        start = position + _HEADER_BYTES
        reader.require(start, int(size))
        yield header[:16].strip(), start, start + int(size)
        position = start + int(size) + int(size) % 2


def thin_members(reader: Reader) -> list[str]:
    """Gives the objects that a thin archive names. It holds only an index and a table of names."""
    for name, start, end in members(reader):
        if name == b"//":
            names = reader.read(start, end - start).decode("utf-8", "replace").split("/\n")
            return [os.path.join(os.path.dirname(reader.path), name) for name in names if name.endswith(".o")]
    return []
