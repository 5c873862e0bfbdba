"""Sums up the GPU code in a file."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from nvccfix._binaries import archive
from nvccfix._binaries.fatbin import START, Fatbin, fatbins_anywhere, fatbins_in_section
from nvccfix._binaries.formats import require_whole_object
from nvccfix._binaries.linked import Linked
from nvccfix._binaries.reader import DamagedBinary, Reader

# What a file holds that opens CUDA at run time, as the static runtime does.
_OPENED = (b"libcuda.so", b"libcudart", b"libcublas", b"libnvrtc", b"nvcuda.dll", b"cudart64", b"cublas64", b"nvrtc64")
# Anything that links CUDA or PyTorch holds one of these. So do some others, such as the users of libcurl.
_HINTS = (START, b"libcu", b"libnv", b"libnpp", b"libnccl", b"libtorch", b"libc10", b".dll", b".DLL")


@dataclass(frozen=True)
class Module:
    """The code of `count` source files with kernels, which were all built alike."""

    codes: frozenset[tuple[str, str]]
    ptx_release: tuple[int, int] | None
    count: int


@dataclass(frozen=True)
class GpuCode:
    """A summary of the GPU code in one file.

    `sass` and `ptx` are what cuobjdump lists, in ascending order. `modules` leave out what has no kernels.

    `ptx_release` is the CUDA that a driver must know to read all its PTX, and `release` the newest toolkit in it.
    """

    sass: tuple[str, ...] = ()
    ptx: tuple[str, ...] = ()
    ptx_release: tuple[int, int] | None = None
    release: tuple[int, int] | None = None
    modules: tuple[Module, ...] = ()
    size: int = 0


def read_gpu_code(path: str, linked: Linked | None = None) -> GpuCode:
    """Sums up the GPU code in a file. `linked` is None for an object or archive. Raises DamagedBinary or OSError."""
    with Reader(path) as reader:
        return _summary(_in_linked(reader, linked) if linked else _in_unlinked(reader))


def opens_cuda(path: str) -> bool:
    """Tells whether it holds GPU code as plain data, or the name of a CUDA library. This reads the whole file."""
    return _holds(path, (START, *_OPENED))


def may_concern_cuda(path: str) -> bool:
    """Tells quickly whether a file may have to do with CUDA.

    False only for a file with no GPU code that links neither CUDA nor PyTorch. It needs no reader of its format.
    """
    return _holds(path, _HINTS)


def _holds(path: str, needles: tuple[bytes, ...]) -> bool:
    with Reader(path) as reader:
        return reader.find((*needles, archive.THIN_START), 0, reader.size) >= 0


def _in_linked(reader: Reader, linked: Linked) -> Iterator[Fatbin]:
    if linked.fatbins is None:
        yield from fatbins_anywhere(reader, 0, reader.size)
    for start, end in linked.fatbins or ():
        reader.require(start, end - start)
        yield from fatbins_in_section(reader, start, end)


def _in_unlinked(reader: Reader) -> Iterator[Fatbin]:
    start = reader.read(0, len(archive.START))
    if start == archive.THIN_START:
        for path in archive.thin_members(reader):
            if not os.path.isfile(path):
                raise DamagedBinary(f"is a thin archive, and its member {path} is gone")
            with Reader(path) as member:
                yield from fatbins_anywhere(member, 0, member.size)
    elif start == archive.START:
        for _, first, last in archive.members(reader):
            yield from fatbins_anywhere(reader, first, last)
    else:
        require_whole_object(reader)
        yield from fatbins_anywhere(reader, 0, reader.size)


def _summary(fatbins: Iterable[Fatbin]) -> GpuCode:
    codes: set[tuple[str, str]] = set()
    ptx_releases, releases, size = set(), set(), 0
    modules: Counter[tuple[frozenset[tuple[str, str]], tuple[int, int] | None]] = Counter()
    for fatbin in fatbins:
        codes.update(fatbin.codes)
        ptx_releases.add(fatbin.ptx_release)
        releases.add(fatbin.release or fatbin.ptx_release)
        size += fatbin.size
        if fatbin.has_kernels:
            modules[frozenset(fatbin.codes), fatbin.ptx_release] += 1
    return GpuCode(
        sass=ascending(name for kind, name in codes if kind == "sm"),
        ptx=ascending(name for kind, name in codes if kind == "compute"),
        ptx_release=max(filter(None, ptx_releases), default=None),
        release=max(filter(None, releases), default=None),
        modules=tuple(Module(*alike, count) for alike, count in modules.items()),
        size=size,
    )


def ascending(names: Iterable[str]) -> tuple[str, ...]:
    """Sorts architectures, each once: 90 comes before 90a, and that before 100."""
    return tuple(sorted(set(names), key=lambda name: (int(name.rstrip("af")), name)))
