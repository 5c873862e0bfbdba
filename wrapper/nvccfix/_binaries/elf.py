"""Reads what the loader reads of an ELF file.

pyelftools gives the layouts. Its ELFFile is passed over: it takes seconds for the symbols of one PyTorch library, and
trusts the sizes in a damaged file.
"""

import os
import struct
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from elftools.elf.structs import ELFStructs

from nvccfix._binaries.linked import ByteRange, Import, Linked, Symbols
from nvccfix._binaries.reader import DamagedBinary, Reader

_MACHINES = {"EM_X86_64": "x86_64", "EM_AARCH64": "aarch64", "EM_386": "i686", "EM_PPC64": "ppc64le"}
_MOST_ENTRIES = 4096  # of segments, of tags, of versions and of a linked file's sections; real files have dozens
_LONGEST_NAME = 1 << 16
_UNDEFINED, _GLOBAL, _LOCAL = 0, 1, 0
_WEAK_VERSION = 2
_VERSION_INDEX = 0x7FFF


@cache
def _layouts(is_little_endian: bool, bits: int) -> Any:
    layouts = ELFStructs(is_little_endian, bits)
    layouts.create_basic_structs()
    layouts.create_advanced_structs()
    return layouts


class Elf:
    """Reads an ELF file's headers and tables. Raises DamagedBinary, here and in each method."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        bits, order = reader.read(4, 2)
        if bits not in (1, 2) or order not in (1, 2):
            raise DamagedBinary("has a damaged ELF header")
        self._is_64_bit, self._order = bits == 2, "<" if order == 1 else ">"
        self._layouts = _layouts(order == 1, 32 * bits)
        self._header = self._parse(self._layouts.Elf_Ehdr, 0)
        if self._header.e_shoff:
            reader.require(self._header.e_shoff, max(self._header.e_shnum, 1) * self._layouts.Elf_Shdr.sizeof())

    def linked(self) -> Linked:
        machine = _MACHINES.get(self._header.e_machine, str(self._header.e_machine).removeprefix("EM_").lower())
        interpreters = (self._span(each) for each in self._segments if each.p_type == "PT_INTERP" and each.p_filesz)
        runpath = self._folders("DT_RUNPATH")
        return Linked(
            "ELF",
            machine if self._is_64_bit or machine != "x86_64" else "x32",
            needed=tuple(dict.fromkeys(self._texts("DT_NEEDED"))),
            fatbins=self._fatbins(),
            soname=next(self._texts("DT_SONAME"), ""),
            interpreter=next((self._text(*span) for span in interpreters), ""),
            rpath=() if runpath else self._folders("DT_RPATH"),
            runpath=runpath,
            versions_needed=tuple((library, name) for library, name, is_weak in self._versions.values() if not is_weak),
            versions_defined=frozenset(self._versions_defined()),
        )

    def symbols(self) -> Symbols | None:
        """Reads the symbols that the file exports and imports.

        None if the table of sections was stripped, since only that says how many there are.
        """
        table = next((each for each in self._sections() if each.sh_type == "SHT_DYNSYM"), None)
        if table is None:
            return None if self._tags else Symbols(frozenset(), ())
        layout = struct.Struct(self._order + ("IBxH16x" if self._is_64_bit else "I8xBxH"))  # name, binding, section
        count = table.sh_size // layout.size
        start, end = self._strings
        names = self._reader.read(start, end - start) + b"\0"
        indexes = self._reader.read(self._offset("DT_VERSYM"), 2 * count) if "DT_VERSYM" in self._tags else b""
        exports, imports, room = [], [], 8 * len(names) + _LONGEST_NAME  # names share endings, but not without end
        entries = layout.iter_unpack(self._reader.read(table.sh_offset, count * layout.size))
        for number, (position, info, section) in enumerate(entries):
            name = names[position : names.find(b"\0", position)]
            if (room := room - len(name)) < 0 or position >= len(names):
                raise DamagedBinary("has a damaged table of symbols")
            if section != _UNDEFINED and info >> 4 != _LOCAL:
                exports.append(name)
            elif section == _UNDEFINED and info >> 4 == _GLOBAL:
                (index,) = struct.unpack_from(self._order + "H", indexes, 2 * number) if indexes else (0,)
                imports.append(Import(name, *self._versions.get(index & _VERSION_INDEX, ("", "", False))[:2]))
        return Symbols(frozenset(exports), tuple(imports))

    def _parse(self, layout: Any, offset: int) -> Any:
        return layout.parse(self._reader.read(offset, layout.sizeof()))

    def _table(self, layout: Any, offset: int, count: int) -> Iterator[Any]:
        size = layout.sizeof()
        return (layout.parse(self._reader.read(offset + index * size, size)) for index in range(count))

    def _span(self, segment: Any) -> ByteRange:
        self._reader.require(segment.p_offset, segment.p_filesz)
        return segment.p_offset, segment.p_offset + segment.p_filesz

    @cached_property
    def _segments(self) -> list[Any]:
        if self._header.e_phnum > _MOST_ENTRIES:
            raise DamagedBinary("has a damaged ELF header")
        segments = list(self._table(self._layouts.Elf_Phdr, self._header.e_phoff, self._header.e_phnum))
        for segment in segments:
            if segment.p_type == "PT_LOAD" and segment.p_filesz:
                self._span(segment)
        return segments

    def _sections(self, first: int = 0) -> Iterator[Any]:
        """Yields the sections' headers, or nothing if their table was stripped.

        They are parsed as they are asked for, since that takes time.
        """
        layout, header = self._layouts.Elf_Shdr, self._header
        is_usable = header.e_shoff and header.e_shstrndx < header.e_shnum <= _MOST_ENTRIES
        return self._table(layout, header.e_shoff + first * layout.sizeof(), header.e_shnum - first if is_usable else 0)

    def _fatbins(self) -> tuple[ByteRange, ...] | None:
        """Finds the sections with GPU code. None if the table of sections was stripped.

        A device link leaves its inputs in the file, and they count only where it has made nothing.
        """
        if not (names := next(self._sections(self._header.e_shstrndx), None)):
            return None
        table = self._reader.read(names.sh_offset, names.sh_size)
        for name in (b".nv_fatbin\0", b"__nv_relfatbin\0"):
            named = (each for each in self._sections() if table.startswith(name, each.sh_name))
            if name in table and (found := [each for each in named if each.sh_type == "SHT_PROGBITS"]):
                return tuple((each.sh_offset, each.sh_offset + each.sh_size) for each in found)
        return ()

    @cached_property
    def _tags(self) -> dict[str, list[int]]:
        tags: dict[str, list[int]] = {}
        for segment in [each for each in self._segments if each.p_type == "PT_DYNAMIC"][:1]:
            count = min(segment.p_filesz // self._layouts.Elf_Dyn.sizeof(), _MOST_ENTRIES)
            for entry in self._table(self._layouts.Elf_Dyn, segment.p_offset, count):
                if entry.d_tag == "DT_NULL":
                    break
                tags.setdefault(entry.d_tag, []).append(entry.d_val)
        return tags

    def _offset(self, tag: str) -> int:
        """Finds where in the file the address lies that this tag holds."""
        for address in self._tags.get(tag, []):
            for segment in self._segments:
                if segment.p_type == "PT_LOAD" and 0 <= address - segment.p_vaddr < segment.p_filesz:
                    return int(segment.p_offset + address - segment.p_vaddr)
        raise DamagedBinary("has a damaged dynamic section")

    @cached_property
    def _strings(self) -> ByteRange:
        start = self._offset("DT_STRTAB")
        return start, start + self._tags.get("DT_STRSZ", [0])[0]

    def _text(self, start: int, limit: int) -> str:
        end = self._reader.find((b"\0",), start, min(limit, start + _LONGEST_NAME, self._reader.size))
        if end < 0:
            raise DamagedBinary("has a damaged table of names")
        content = self._reader.read(start, end - start)
        return os.fsdecode(content) if os.name == "posix" else content.decode("utf-8", "replace")

    def _name(self, position: int) -> str:
        return self._text(self._strings[0] + position, self._strings[1])

    def _texts(self, tag: str) -> Iterator[str]:
        return map(self._name, self._tags.get(tag, []))

    def _folders(self, tag: str) -> tuple[str, ...]:
        return tuple(folder for text in self._texts(tag) if text for folder in text.split(":"))

    def _chain(self, layout: Any, offset: int, link: str) -> Iterator[tuple[int, Any]]:
        """Yields the entries of a linked list, each with its offset."""
        for _ in range(_MOST_ENTRIES):
            entry = self._parse(layout, offset)
            yield offset, entry
            if not entry[link]:
                return
            offset += entry[link]
        raise DamagedBinary("has a damaged table of versions")

    @cached_property
    def _versions(self) -> dict[int, tuple[str, str, bool]]:
        """Maps each index that a symbol may have to the library, the version, and whether that may be absent."""
        versions: dict[int, tuple[str, str, bool]] = {}
        room = _MOST_ENTRIES
        if "DT_VERNEED" in self._tags:
            for offset, library in self._chain(self._layouts.Elf_Verneed, self._offset("DT_VERNEED"), "vn_next"):
                for _, each in self._chain(self._layouts.Elf_Vernaux, offset + library.vn_aux, "vna_next"):
                    if (room := room - 1) < 0:
                        raise DamagedBinary("has a damaged table of versions")
                    index, is_weak = each.vna_other & _VERSION_INDEX, bool(each.vna_flags & _WEAK_VERSION)
                    versions[index] = self._name(library.vn_file), self._name(each.vna_name), is_weak
        return versions

    def _versions_defined(self) -> Iterator[str]:
        if "DT_VERDEF" in self._tags:
            for offset, each in self._chain(self._layouts.Elf_Verdef, self._offset("DT_VERDEF"), "vd_next"):
                yield self._name(self._parse(self._layouts.Elf_Verdaux, offset + each.vd_aux).vda_name)
