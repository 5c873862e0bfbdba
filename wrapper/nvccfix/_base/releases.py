"""What each CUDA release accepts, for advice and for a toolkit that is not on this machine.

From 11.7 on, the rows were read from `crt/host_config.h` and `ptxas --help` in NVIDIA's wheels. Older rows are
second-hand: Spack's CUDA package and public error reports. An installed toolkit is always asked instead.
"""

from __future__ import annotations

import re
from typing import NamedTuple

Version = tuple[int, int]


class Release(NamedTuple):
    newest_gcc: int
    newest_clang: int
    msvc: tuple[int, int] | None
    architectures: frozenset[str]


class Versions(NamedTuple):
    """What a log gives away about its machine."""

    cuda: Version | None
    msc_ver: int | None


# version, newest gcc, newest clang, _MSC_VER range, architectures added (+) and dropped (-)
_HISTORY = (
    ((9, 0), 6, 3, (1600, 1911), "+30 +32 +35 +37 +50 +52 +53 +60 +61 +62 +70 +72"),
    ((9, 1), 6, 4, (1600, 1911), ""),
    ((9, 2), 7, 5, None, ""),
    ((10, 0), 7, 6, None, "+75"),
    ((10, 1), 8, 8, (1700, 1929), ""),
    ((10, 2), 8, 8, None, ""),
    ((11, 0), 9, 9, None, "-30 -32 +80"),
    ((11, 1), 10, 10, None, "+86"),
    ((11, 2), 10, 11, (1910, 1929), ""),
    ((11, 3), 10, 11, None, ""),
    ((11, 4), 10, 11, (1910, 1929), "+87"),
    ((11, 5), 10, 12, None, ""),  # gcc 11 passes the gate, but from 11.2 on nvcc cannot parse its headers
    ((11, 6), 11, 13, (1910, 1939), ""),
    ((11, 7), 11, 13, (1910, 1939), ""),
    ((11, 8), 11, 14, (1910, 1939), "+89 +90"),
    ((12, 0), 12, 14, (1910, 1939), "-35 -37 +90a"),
    ((12, 1), 12, 15, (1910, 1939), ""),
    ((12, 2), 12, 16, (1910, 1939), ""),
    ((12, 3), 12, 16, (1910, 1939), ""),
    ((12, 4), 13, 17, (1910, 1949), ""),
    ((12, 5), 13, 17, (1910, 1949), ""),
    ((12, 6), 13, 18, (1910, 1949), ""),
    ((12, 8), 14, 19, (1910, 1949), "+100 +100a +101 +101a +120 +120a"),
    ((12, 9), 14, 19, (1910, 1949), "+100f +101f +103 +103a +103f +120f +121 +121a +121f"),
    ((13, 0), 15, 20, (1920, 1949), "-50 -52 -53 -60 -61 -62 -70 -72 -101 -101a -101f +88 +110 +110a +110f"),
    ((13, 1), 15, 21, (1920, 1949), ""),
    ((13, 2), 15, 21, (1920, 1959), ""),
    ((13, 3), 15, 21, (1920, 1959), ""),
    ((13, 4), 16, 22, (1920, 1959), "+107 +107a +107f"),
    ((13, 5), 16, 22, (1920, 1959), ""),
)

# The oldest CUDA that Microsoft's STL accepts, from each `_MSC_VER` on: `stl/inc/yvals_core.h` at its release tags.
_STL_FLOORS = ((1929, (10, 1)), (1934, (11, 6)), (1941, (12, 4)), (1951, (13, 2)), (1952, (13, 3)))

# The last toolset of each stretch with the same gates, newest first.
_TOOLSETS = (1951, 1950, 1944, 1939, 1933, 1929, 1916, 1911)


def _releases() -> dict[Version, Release]:
    releases, names = {}, frozenset[str]()
    for version, gcc, clang, msvc, changes in _HISTORY:
        added, dropped = ({change[1:] for change in changes.split() if change[0] == sign} for sign in "+-")
        names = (names | added) - dropped
        releases[version] = Release(gcc, clang, msvc, names)
    return releases


RELEASES = _releases()


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def gcc_package(cuda: Version | None) -> str:
    if cuda not in RELEASES:
        return "an older g++"
    gcc = RELEASES[cuda].newest_gcc
    return f"g++-{gcc} or older (`apt install g++-{gcc}`, or `conda install -c conda-forge gxx={gcc}`)"


def stl_floor(msc_ver: int) -> Version:
    return max((floor for first, floor in _STL_FLOORS if first <= msc_ver), default=(0, 0))


def newest_toolset(cuda: Version, msvc_range: tuple[int, int]) -> int | None:
    """Finds the newest `_MSC_VER` that passes NVIDIA's gate and the STL's."""
    low, high = msvc_range
    return next((toolset for toolset in _TOOLSETS if low <= toolset <= high and stl_floor(toolset) <= cuda), None)


def releases_with(architecture: str) -> list[Version]:
    return [version for version, release in RELEASES.items() if architecture in release.architectures]


def version_in_path(text: str) -> Version | None:
    """Reads a CUDA release from a path that holds `CUDA\\v12.1` or `cuda-12.1`."""
    match = re.search(r"(?i)cuda[-_/\\]{1,2}v?(\d{1,2})\.(\d)\b", text)
    return (int(match[1]), int(match[2])) if match else None
