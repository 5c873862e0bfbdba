"""Reads the marks that cures leave in compiled files, and what else tells whether such a file is stale.

A mark is a word in the name `nvccfix_mark__WORD__WORD__end`, which `_launch/mark.h` puts into each object. Every link
under `run` reads these, so this module imports next to nothing.
"""

from __future__ import annotations

import mmap
import os
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

OBJECTS = (".o", ".obj", ".os")
PRECOMPILED_HEADERS = (".gch", ".pch")
LIBRARIES = (".a", ".lib", ".so", ".pyd")

_PREFIX = "nvccfix_mark__"
_NAME_BYTES = frozenset(b"_0123456789abcdefghijklmnopqrstuvwxyz")
_MOST_MARKS = 64  # different ones in a linked library

_ELF = b"\x7fELF\x02\x01"
_ELF_HEADER = struct.Struct("<16xH22xQ12xHH")  # kind, place and number of the sections, the one with their names
_SECTION = struct.Struct("<II16xQQI20x")  # name, kind, place, size, link
_SYMBOL = struct.Struct("<I2xH16x")  # name, section
_SYMBOLS, _STRING_TABLE, _DYNAMIC_SYMBOLS = 2, 3, 11
_SHARED = 3
_COFF_OR_BITCODE = (b"\x64\x86", b"\x00\x00\xff\xff", b"BC\xc0\xde")
_MEMBER_HEADER_BYTES = 60

_CXX_SIGNS = (b"\0_Z", b".cpp\0", b".cc\0", b".cxx\0", b".C\0", b".c++\0", b".cu\0")
# The starts of the names by which an object shows what it does with CUDA.
FILLS_PROPERTIES, FREES, IS_RELOCATABLE = b"cudaGetDeviceProperties", b"cudaFree", b"__cudaRegisterLinkedBinary"
_CALLS = (FILLS_PROPERTIES, FREES, IS_RELOCATABLE, b"__cudaRegister", b"cudaChooseDevice")


class MarkedFile:
    """An object or a shared library, or one `member` of the archive at `path`.

    `compilers` are what each compiler says of itself. `language` is `c`, `c++`, or empty for any other.
    `calls` are those of CUDA's functions that matter to a cure.
    """

    def __init__(self, path: str, member: bool, is_shared: bool) -> None:
        self.path = path
        self.is_library = member or is_shared
        self.marks: set[str] = set()
        self.compilers: set[bytes] = set()
        self.language = ""
        self.calls: set[bytes] = set()


def mark_name(marks: Iterable[str]) -> str:
    return _PREFIX + "__".join([*sorted(marks), "end"])


def is_library_name(name: str) -> bool:
    return name.endswith(LIBRARIES) or ".so." in name


def compiled_in(path: str, only_marks: bool = False) -> list[MarkedFile]:
    """Lists what was compiled into a file. Empty for one of another kind, or that is damaged or cannot be read."""
    try:
        if not os.path.isfile(path):
            return []
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content[:8] == b"!<thin>\n":
                return _in_thin_archive(path, content, only_marks)
            is_archive = content[:8] == b"!<arch>\n"
            spans = _members(content) if is_archive else [(0, len(content))]
            found = (_read(path, content, start, end, is_archive, only_marks) for start, end in spans)
            return [each for each in found if each]
    except (OSError, ValueError, IndexError, OverflowError, StopIteration, RecursionError, struct.error):
        return []


def is_outdated_header(path: str, marks: Iterable[str]) -> bool:
    """Tells a precompiled header that was made without these marks, and that a cure may change."""
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            name = mark_name(marks)
            return content.find(name.encode()) < 0 and ("__std" in name or content.find(b"cuda") >= 0)
    except (OSError, ValueError):
        return False


def _members(archive: mmap.mmap) -> Iterator[tuple[int, int]]:
    start = 8 + _MEMBER_HEADER_BYTES
    while start <= len(archive):
        size = abs(int(archive[start - 12 : start - 2]))
        yield start, start + size
        start += size + size % 2 + _MEMBER_HEADER_BYTES


def _in_thin_archive(path: str, archive: mmap.mmap, only_marks: bool) -> list[MarkedFile]:
    """Reads the files that it lists in its table of names, which is one of its first two members."""
    start, end = next(span for _, span in zip("12", _members(archive), strict=False) if _is_names(archive, span[0]))
    names = (os.fsdecode(name) for name in archive[start:end].split(b"/\n"))
    files = (os.path.join(os.path.dirname(path), name) for name in names if not name.endswith(LIBRARIES))
    found = [each for file in files for each in compiled_in(file, only_marks)]
    for each in found:
        each.path, each.is_library = path, True
    return found


def _is_names(archive: mmap.mmap, start: int) -> bool:
    return archive[start - _MEMBER_HEADER_BYTES : start].startswith(b"// ")


def _read(path: str, content: mmap.mmap, start: int, end: int, member: bool, only_marks: bool) -> MarkedFile | None:
    magic = content[start : start + len(_ELF)]
    elf = _Elf(content, start) if magic == _ELF else None
    if not elf and not magic.startswith(_COFF_OR_BITCODE):
        return None
    found = MarkedFile(path, member, bool(elf and elf.is_shared))
    names, comments = (elf.names, elf.comments) if elf else ([(start, end)], [])
    found.marks = {mark for first, last in [*comments, *names] for mark in _marks(content, first, last)}
    if only_marks:
        return found

    def has(*signs: bytes) -> bool:
        return any(content.find(sign, first, last) >= 0 for sign in signs for first, last in names)

    said = {text for first, last in comments for text in content[first:last].split(b"\0")}
    found.compilers = {text for text in said if text and not text.startswith(_PREFIX.encode())}
    is_cxx = has(*_CXX_SIGNS) or (not elf and has(b"@@", b".nv_fatb"))
    found.language = "c++" if is_cxx else "c" if not elf or has(b".c\0") else ""
    if has(b"cuda"):
        # What only defines such a function, as the runtime and a mock of it do, calls none.
        used = elf.undefined() if elf and not elf.is_for_lto else None
        found.calls = {
            call for call in _CALLS if (has(call) if used is None else any(n.startswith(call) for n in used))
        }
    return found


class _Elf:
    """Where an ELF file has its comments and its symbols' names. gcc's LTO keeps those in a table of its own."""

    def __init__(self, content: mmap.mmap, start: int) -> None:
        kind, table, count, of_titles = _ELF_HEADER.unpack_from(content, start)
        first = _SECTION.unpack_from(content, start + table)
        size = (count or first[3]) * _SECTION.size  # a count that the header has no room for is in the first section
        self._content, self._start = content, start
        self._sections = list(_SECTION.iter_unpack(content[start + table : start + table + size]))
        self.is_shared, self.is_for_lto = kind == _SHARED, False
        self.comments: list[tuple[int, int]] = []
        self.names: list[tuple[int, int]] = []
        titles = start + self._sections[first[4] if of_titles == 0xFFFF else of_titles][2]
        for title, section_kind, place, length, _ in self._sections:
            name, span = content[titles + title : titles + title + 16], (start + place, start + place + length)
            self.is_for_lto |= name == b".gnu.lto_.symtab"
            if section_kind == _STRING_TABLE or name == b".gnu.lto_.symtab":
                self.names.append(span)
            elif name.startswith(b".comment\0"):
                self.comments.append(span)

    def undefined(self) -> list[bytes] | None:
        """Lists the starts of the names that it takes from elsewhere. None if the runtime is linked into it."""
        content, found = self._content, []
        for _, kind, place, length, link in self._sections:
            if kind == (_DYNAMIC_SYMBOLS if self.is_shared else _SYMBOLS):
                names, table = self._start + self._sections[link][2], self._start + place
                symbols = _SYMBOL.iter_unpack(content[table : table + length])
                found += [content[names + name : names + name + 32] for name, section in symbols if not section]
        is_linked_in = self.is_shared and any(content.find(b"libcudart_static", *span) >= 0 for span in self.names)
        return None if is_linked_in else found


def _marks(content: mmap.mmap, position: int, end: int) -> Iterator[str]:
    for _ in range(_MOST_MARKS):
        if (found := content.find(_PREFIX.encode(), position, end)) < 0:
            return
        position = first = found + len(_PREFIX)
        while position < end and content[position] in _NAME_BYTES:
            position += 1
        # In a table with no separators, the next name follows at once.
        yield from content[first:position].decode().partition("__end")[0].split("__")
