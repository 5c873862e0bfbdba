"""Pins: exactly which packages a download holds, as data with no path or address in it."""

import platform
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from nvccfix._base.components import COMPONENTS
from nvccfix._base.releases import Version, dotted

TOOLKIT = "toolkit"
HOST_COMPILER = "g++"
STATIC = "-static"  # after the name of a component, for its static libraries
RUNTIME = "-runtime"  # ends the name of a download that only serves programs as they load

SOURCES = {"conda": "conda-forge", "wheels": "NVIDIA's wheels", "archives": "NVIDIA's archives"}
PLATFORM = f"{platform.system()}-{platform.machine()}".lower().replace("amd64", "x86_64")

_KEYS = ("name", "cuda", "platform", "source", "packages")
_PACKAGE = re.compile(r"([a-z0-9_][a-z0-9_.-]{0,99}) ([0-9][0-9A-Za-z_.+!]{0,99})((?: sha256:[0-9a-f]{64}){0,16})")
_MOST_PACKAGES = 100


class PinnedPackage(NamedTuple):
    """One package. Its file has one of the sha256 `hashes`, which are empty where none was recorded."""

    name: str
    version: str
    hashes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.name, self.version, *(f"sha256:{each}" for each in self.hashes)])

    def is_met_by(self, other: "PinnedPackage") -> bool:
        is_same_file = bool(other.hashes) and set(other.hashes) <= set(self.hashes)
        return (self.name, self.version) == (other.name, other.version) and (is_same_file or not self.hashes)


@dataclass(frozen=True)
class Pin:
    """Describes one download. It can only narrow what nvccfix would fetch under that name anyway."""

    name: str
    cuda: Version
    platform: str
    source: str
    packages: tuple[PinnedPackage, ...]

    def as_data(self) -> dict[str, str | list[str]]:
        """Gives the strings that `read_pin` takes."""
        values: list[str | list[str]] = [self.name, dotted(self.cuda), self.platform, self.source]
        return dict(zip(_KEYS, [*values, list(map(str, self.packages))], strict=True))

    def is_met_by(self, other: "Pin") -> bool:
        if (self.name, self.source, len(self.packages)) != (other.name, other.source, len(other.packages)):
            return False
        pairs = zip(sorted(self.packages), sorted(other.packages), strict=True)
        return all(mine.is_met_by(theirs) for mine, theirs in pairs)


def read_pin(data: object) -> Pin:
    """Checks a stranger's data and makes a pin of it. Raises ValueError, with a sentence for the user."""
    if not isinstance(data, Mapping) or set(data) != set(_KEYS):
        raise ValueError(f"a pin has the keys {', '.join(_KEYS)}, and no others")
    name, cuda, system, source = (str(data[key]) if isinstance(data[key], str) else "" for key in _KEYS[:-1])
    if name not in (TOOLKIT, HOST_COMPILER) and name.removesuffix(STATIC) not in COMPONENTS:
        raise ValueError(f"nvccfix downloads nothing named {data['name']!r}")
    if not (release := re.fullmatch(r"([0-9]{1,2})\.([0-9]{1,2})", cuda)):
        raise ValueError(f'{data["cuda"]!r} is not a CUDA release; write one such as "12.6", in quotes')
    if not re.fullmatch(r"[a-z0-9_]+-[a-z0-9_]+", system):
        raise ValueError(f"{data['platform']!r} is not a platform; write one such as linux-x86_64")
    if source not in SOURCES:
        raise ValueError(f"{data['source']!r} is not a source; write one of {', '.join(SOURCES)}")
    return Pin(name, (int(release[1]), int(release[2])), system, source, _read_packages(data["packages"]))


def _read_packages(lines: object) -> tuple[PinnedPackage, ...]:
    if not isinstance(lines, list) or not 0 < len(lines) <= _MOST_PACKAGES:
        raise ValueError(f"a pin's packages are a list of 1 to {_MOST_PACKAGES}")
    packages: dict[str, PinnedPackage] = {}
    for line in lines:
        if not (match := _PACKAGE.fullmatch(line) if isinstance(line, str) else None):
            raise ValueError(f"{str(line)[:200]!r} is not a package; write NAME VERSION sha256:HASH")
        if match[1] in packages:
            raise ValueError(f"the pin names {match[1]} twice")
        packages[match[1]] = PinnedPackage(match[1], match[2], tuple(match[3].replace("sha256:", "").split()))
    return tuple(sorted(packages.values()))
