"""Lists the toolkits on this machine by release, and picks one that fits."""

import os
from dataclasses import dataclass

from nvccfix._base.releases import Version, dotted
from nvccfix._toolchain.search import installed_nvccs
from nvccfix._toolchain.supplies import real_toolkit

_ANY_MINOR = 99


@dataclass(frozen=True)
class FoundToolkit:
    """A toolkit on this machine, and how it was found. `root` is None for a program that only goes by nvcc's name."""

    nvcc: str
    version: Version | None
    source: str
    root: str | None


@dataclass(frozen=True)
class ReleaseRange:
    """A range of releases, and the one to stay near."""

    oldest: Version = (0, 0)
    newest: Version = (99, _ANY_MINOR)
    near: Version | None = None

    @staticmethod
    def named(version: tuple[int, ...], near: Version | None = None) -> "ReleaseRange":
        """Makes the range that a version names. `(12,)` stands for any 12.x."""
        major, *minor = version[:2]
        return ReleaseRange((major, minor[0] if minor else 0), (major, minor[0] if minor else _ANY_MINOR), near)

    def __contains__(self, version: Version | None) -> bool:
        return version is not None and self.oldest <= version <= self.newest

    def within(self, other: "ReleaseRange") -> "ReleaseRange":
        return ReleaseRange(max(self.oldest, other.oldest), min(self.newest, other.newest), other.near or self.near)

    @property
    def is_open(self) -> bool:
        return (self.oldest, self.newest) == (ReleaseRange.oldest, ReleaseRange.newest)

    @property
    def is_empty(self) -> bool:
        return self.oldest > self.newest

    def rank(self, version: Version) -> tuple[int, bool, Version]:
        """Gives a release's sort key.

        The best is the greatest: of the nearest major release, the very one if possible, or else the newest.
        """
        return -abs(version[0] - (self.near or version)[0]), version == self.near, version

    def __str__(self) -> str:
        if self.oldest == self.newest:
            return f"CUDA {dotted(self.oldest)}"
        if self == ReleaseRange.named(self.oldest[:1], self.near):
            return f"CUDA {self.oldest[0]}"
        newest = f"{self.newest[0]}.x" if self.newest[1] == _ANY_MINOR else dotted(self.newest)
        if self.newest == ReleaseRange.newest:
            return "a CUDA toolkit" if self.oldest == ReleaseRange.oldest else f"CUDA {dotted(self.oldest)} or later"
        return (
            f"CUDA {newest} or earlier"
            if self.oldest == ReleaseRange.oldest
            else f"CUDA {dotted(self.oldest)} to {newest}"
        )


def found_toolkits(python: str = "") -> list[FoundToolkit]:
    """Lists this machine's toolkits in the search order, each once."""
    found: dict[str, FoundToolkit] = {}
    for nvcc, source in installed_nvccs(python):
        toolkit = real_toolkit(nvcc)
        if (key := os.path.realpath(toolkit.binary)) not in found:
            found[key] = FoundToolkit(toolkit.nvcc, toolkit.version(), source, toolkit.root)
    return list(found.values())


def best_toolkit(wanted: ReleaseRange, python: str = "") -> FoundToolkit | None:
    """Picks the toolkit that fits a range best, and among equals the first in the search order."""
    fitting = [each for each in found_toolkits(python) if each.root and each.version in wanted]
    return max(fitting, key=lambda each: wanted.rank(each.version or (0, 0)), default=None)
