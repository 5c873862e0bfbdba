"""Looks at the packages of an environment, and at the notes that an installer's Python has left about them."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from nvccfix._base.programs import list_folder
from nvccfix._checks.packages import PythonPackage


class DistInfo:
    """A package, as its `.dist-info` folder tells."""

    def __init__(self, info: Path) -> None:
        self.info = info
        name, _, self.version = info.stem.partition("-")
        self.name: str = canonicalize_name(name)

    @cached_property
    def package(self) -> PythonPackage:
        return PythonPackage(metadata.PathDistribution(self.info))

    def is_newer(self, time: int) -> bool:
        return self.info.stat().st_mtime_ns >= time

    @property
    def folder(self) -> str:
        """Gives the local project that it was built from, if it was."""
        origin = self.package.origin
        return origin.target if origin and origin.is_local and os.path.isdir(origin.target) else ""

    @property
    def is_from_source(self) -> bool:
        """Tells whether it was built from source: by its origin, by uv's record, or by a tag that PyPI refuses.

        PyTorch's index has such tags too, and adds a `+` to the version.
        """
        if self.package.installer not in ("pip", "uv"):
            return False
        if origin := self.package.origin:
            return not origin.target.endswith(".whl")
        has_own_tag = "+" not in self.version and any("-linux_" in tag for tag in self.package.tags)
        return has_own_tag or (self.info / "uv_build.json").exists()

    def requirement_words(self) -> list[str]:
        """Asks an installer for this very package again."""
        origin = self.package.origin
        if not origin:
            return [f"{self.name}=={self.version}"]
        if origin.is_local:
            return [f"--editable={origin.target}" if origin.is_editable else origin.target]
        return [f"{self.name} @ {origin.target}"]


def installed_in(folders: Sequence[str]) -> dict[str, DistInfo]:
    """Maps each name to the copy that Python would import."""
    infos = (Path(folder, name) for folder in reversed(folders) for name in list_folder(folder))
    return {each.name: each for each in (DistInfo(info) for info in infos if info.suffix == ".dist-info")}


@dataclass(frozen=True)
class BuiltWheel:
    """A wheel that a backend has made.

    torch:           the version that it imported, if any. Only then is the text of `setup` there.
    torch_in_reach:  the version that a process of its, such as CMake, would have found.
    """

    torch: str
    torch_in_reach: str
    pyproject: str
    setup: str


@dataclass
class Notes:
    """What `startup/nvccfix_installing` saw in one attempt.

    cached:        the packages for which pip had a wheel that it had built before.
    stood_in:      the installed packages, with their versions, that have met a build requirement.
    shares_cache:  this pip's built wheels could not be kept apart.
    """

    built: dict[str, BuiltWheel] = field(default_factory=dict)
    cached: set[str] = field(default_factory=set)
    stood_in: set[str] = field(default_factory=set)
    shares_cache: bool = False


def read_notes(path: str) -> Notes:
    notes = Notes()
    for note in _objects(path):
        if "built" in note:
            wheel = note.pop("built")
            notes.built[_name_in(wheel)] = BuiltWheel(**note)
        notes.cached |= {_name_in(note["cached"])} if "cached" in note else set()
        notes.stood_in |= {note["stood_in"]} if "stood_in" in note else set()
        notes.shares_cache |= "shared_cache" in note
    return notes


def _objects(path: str) -> Iterator[dict[str, str]]:
    for line in Path(path).read_bytes().splitlines() if os.path.isfile(path) else ():
        try:
            yield json.loads(line)
        except ValueError:
            continue  # uv builds in parallel, and two long notes may have mingled


def _name_in(wheel: str) -> str:
    return canonicalize_name(wheel.partition("-")[0])
