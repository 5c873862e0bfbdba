"""Tells from the files alone which objects do not fit the cures in force. The launcher asks this at each link.

| Mark | Means | Does not mix with |
|---|---|---|
| `cuda12_9` | Compiled for that toolkit, in place of the build's own | Objects for another |
| `std17` | Compiled as at least that standard | C++ objects with another mark, or none |
| `properties` | May read the old fields of `cudaDeviceProp` | Objects that fill one without `removed_cuda_api` |
| `textures` | Imitates texture references | Unmarked objects that free what one may be bound to |
| `waiting` | Starts kernels from kernels in the old way | Unmarked objects of relocatable GPU code |
| A cure's name | Compiled with its headers | Nothing |
"""

from __future__ import annotations

from nvccfix._binaries.marks import FILLS_PROPERTIES, FREES, IS_RELOCATABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence, Set

    from nvccfix._binaries.marks import MarkedFile

FAULT = "stale-object"

TOOLKIT, STANDARD = "cuda", "std"
# For each part of removed-cuda-api's headers: a call that makes an object matter to it, and the mark that this needs.
PARTS = {
    "properties": (FILLS_PROPERTIES, "removed_cuda_api"),
    "textures": (FREES, "textures"),
    "waiting": (IS_RELOCATABLE, "waiting"),
}


def headers_mark(cure: str) -> str:
    return cure.replace("-", "_")


def has_toolkit_mark(marks: Set[str]) -> bool:
    return any(mark.startswith(TOOLKIT) for mark in marks)


def forbids_mixing(marks: Set[str]) -> bool:
    return any(mark.startswith((TOOLKIT, STANDARD)) or mark in PARTS for mark in marks)


def surely_stale(files: Sequence[MarkedFile], wanted: Set[str]) -> list[MarkedFile]:
    """Picks those of `files` that would make a wrong program, where new objects get the marks `wanted`."""
    present = {mark for each in files for mark in each.marks}
    is_mixed = any(_clashes(each, present) for each in files)
    return [
        each
        for each in files
        if (forbids_mixing(wanted) and _clashes(each, wanted)) or (is_mixed and forbids_mixing(each.marks - wanted))
    ]


def for_another_toolkit(files: Sequence[MarkedFile], wanted: Set[str]) -> list[MarkedFile]:
    """Picks those that call a runtime which a cure once chose, and which a link would no longer give them."""
    return [each for each in files if each.calls and has_toolkit_mark(each.marks - wanted)]


def worth_rebuilding(files: Sequence[MarkedFile], wanted: Set[str]) -> list[MarkedFile]:
    """Adds to the stale those that may be: an object shows no sign of a type that it only shares with others."""
    stale = set(surely_stale(files, wanted))
    return [
        each
        for each in files
        if each in stale
        or (
            wanted
            and not each.is_library
            and (each.marks - wanted or (each.language and _lacks(TOOLKIT, each, wanted)))
        )
    ]


def is_outdated(program: MarkedFile, wanted: Set[str]) -> bool:
    """Tells a program that was made under other cures, or for another toolkit or standard."""
    return bool(program.marks - wanted) or _clashes(program, wanted - PARTS.keys())


def _clashes(file: MarkedFile, marks: Set[str]) -> bool:
    return bool(
        (file.calls and _lacks(TOOLKIT, file, marks))
        or (file.language == "c++" and _lacks(STANDARD, file, marks))
        or any(part in marks and call in file.calls and mark not in file.marks for part, (call, mark) in PARTS.items())
    )


def _lacks(kind: str, file: MarkedFile, marks: Set[str]) -> bool:
    return any(mark.startswith(kind) and mark not in file.marks for mark in marks)
