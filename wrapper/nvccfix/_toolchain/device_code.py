"""The GPU code inside the objects and archives of a link. cuobjdump could tell, but many installs lack it."""

from __future__ import annotations

import os

from nvccfix._binaries import archive
from nvccfix._binaries.fatbin import fatbins_anywhere
from nvccfix._binaries.reader import DamagedBinary, Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._command.architectures import Code


class DeviceCode:
    """One source file's code. Relocatable code needs a device link, and `is_link` marks the result of one."""

    def __init__(self, path: str, codes: list[Code], is_relocatable: bool, is_link: bool) -> None:
        self.path = path
        self.codes = codes
        self.is_relocatable = is_relocatable
        self.is_link = is_link


def device_code_in(path: str) -> list[DeviceCode]:
    """Reads the GPU code in an object or archive. Empty for a file that has none, is damaged or cannot be read."""
    if not os.path.isfile(path):
        return []
    try:
        with Reader(path) as reader:
            first = reader.read(0, len(archive.START))
            if first == archive.THIN_START:
                return [code for member in archive.thin_members(reader) for code in device_code_in(member)]
            members = archive.members(reader) if first == archive.START else [(b"", 0, reader.size)]
            return [code for _, start, end in members for code in _in_object(reader, start, end)]
    except (OSError, DamagedBinary):
        return []


def _in_object(reader: Reader, start: int, end: int) -> list[DeviceCode]:
    found = [fatbin.codes for fatbin in fatbins_anywhere(reader, start, end) if fatbin.codes]
    if not found:
        return []
    is_relocatable = reader.find((b"__nv_rel",), start, end) >= 0  # a section's name, which COFF may cut short
    is_link = reader.find((b"__cudaPrelinkedFatbins",), start, end) >= 0
    return [DeviceCode(reader.path, codes, is_relocatable, is_link) for codes in found]
