"""Reads what a project's pyproject.toml and uv.lock say about packages."""

import os
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from glob import glob
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Table = dict[str, Any]


def parse_toml(text: str) -> Table:
    """Parses TOML. Gives an empty table for a damaged file, which is the installer's to complain of."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def read_toml(path: str | Path) -> Table:
    return parse_toml(Path(path).read_text("utf-8-sig", "replace")) if os.path.isfile(path) else {}


def table(parent: Table, *keys: str) -> Table:
    for key in keys:
        parent = found if isinstance(found := parent.get(key), dict) else {}
    return parent


def _items(value: object, kind: type) -> list[Any]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, kind)]


def parse_requirement(text: str) -> Requirement | None:
    """Parses a requirement, and gives it its canonical name. None if it is not valid."""
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        return None
    requirement.name = canonicalize_name(requirement.name)
    return requirement


def torch_to_build_with(pyproject: Table) -> list[Requirement]:
    """Lists what `build-system.requires` asks of PyTorch."""
    requirements = map(parse_requirement, _items(table(pyproject, "build-system").get("requires"), str))
    return [each for each in requirements if each and each.name == "torch"]


def accepts(requirements: Collection[Requirement], version: str) -> bool:
    """Tells whether a release meets them all. One from an address is met by no other."""
    try:
        return all(not each.url and each.specifier.contains(version, prereleases=True) for each in requirements)
    except ValueError:
        return False


@dataclass(frozen=True)
class Pyproject:
    """A project with the parts of it that are asked for. `*` stands for all extras, or for all groups."""

    folder: str
    extras: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()
    has_base: bool = True

    @cached_property
    def content(self) -> Table:
        return read_toml(os.path.join(self.folder, "pyproject.toml"))

    @property
    def name(self) -> str:
        return canonicalize_name(str(table(self.content, "project").get("name", "")))

    @property
    def uv(self) -> Table:
        return table(self.content, "tool", "uv")

    def requirements(self) -> Iterator[Requirement]:
        project = table(self.content, "project")
        texts = _items(project.get("dependencies"), str) if self.has_base else []
        for name, listed in table(project, "optional-dependencies").items():
            texts += _items(listed, str) if _is_chosen(name, self.extras) else []
        groups = {"dev": self.uv.get("dev-dependencies")}, table(self.content, "dependency-groups")
        chosen = [listed for each in groups for name, listed in each.items() if _is_chosen(name, self.groups)]
        texts += [text for listed in chosen for text in _items(listed, str)]
        found = list(filter(None, map(parse_requirement, texts)))
        extras = {extra for each in found if each.name == self.name for extra in each.extras}
        included = {str(each.get("include-group")) for listed in chosen for each in _items(listed, dict)}
        if extras <= self.extras and included <= self.groups:
            yield from (each for each in found if each.name != self.name)
        else:
            yield from replace(self, extras=self.extras | extras, groups=self.groups | included).requirements()

    def default_groups(self) -> set[str]:
        named = self.uv.get("default-groups", ["dev"])
        return {"*"} if named == "all" else set(_items(named, str))

    @cached_property
    def root(self) -> "Pyproject":
        """Finds the root of its uv workspace, which is most often itself."""
        above = () if "workspace" in self.uv else Path(self.folder).parents
        nearest = next((Pyproject(str(folder)) for folder in above if (folder / "pyproject.toml").is_file()), None)
        return nearest if nearest and self.folder in nearest.members() else self

    def members(self) -> list[str]:
        def matching(key: str) -> set[str]:
            patterns = _items(table(self.uv, "workspace").get(key), str)
            paths = (path for pattern in patterns for path in glob(pattern, root_dir=self.folder))
            return {os.path.normpath(os.path.join(self.folder, path)) for path in paths}

        return sorted(matching("members") - matching("exclude"))

    def sources(self, name: str) -> list[Table]:
        """Lists where uv takes a package from, with absolute paths and only for the parts that are asked for."""
        for owner in (self, self.root):
            for key, value in table(owner.uv, "sources").items():
                if canonicalize_name(key) == name:
                    return [owner._placed(each, "path") for each in _items(value, dict) if self._applies(each)]
        return []

    def local_folders(self, name: str) -> Iterator[str]:
        for source in self.sources(name):
            members = self.root.members() if source.get("workspace") else ()
            yield from (folder for folder in members if Pyproject(folder).name == name)
            yield from filter(os.path.isdir, _items(source.get("path"), str))

    def excerpt(self, requirements: Collection[str], name: str) -> Table:
        """Makes a project that asks for only these, from the same places."""
        sources = {
            each.name: [{key: source[key] for key in source.keys() - {"extra", "group"}} for source in found]
            for each in filter(None, map(parse_requirement, requirements))
            if (found := self.sources(each.name))
        }
        owners = dict.fromkeys((self.folder, self.root.folder))
        indexes = [
            owner._placed(index, "url")
            for owner in map(Pyproject, owners)
            for index in _items(owner.uv.get("index"), dict)
        ]
        return {
            "project": {"name": name, "version": "0", "dependencies": list(requirements)},
            "tool": {"uv": {"sources": sources, "index": indexes}},
        }

    def _applies(self, source: Table) -> bool:
        parts = (("extra", self.extras), ("group", self.groups))
        return all(_is_chosen(str(source[key]), chosen) for key, chosen in parts if key in source)

    def _placed(self, entry: Table, key: str) -> Table:
        is_path = isinstance(entry.get(key), str) and "://" not in entry[key]
        return {**entry, key: os.path.normpath(os.path.join(self.folder, entry[key]))} if is_path else entry


def _is_chosen(name: str, chosen: Collection[str]) -> bool:
    return "*" in chosen or canonicalize_name(name) in map(canonicalize_name, chosen)


class Lock:
    """A uv.lock. It is empty if there is none."""

    def __init__(self, folder: str) -> None:
        self._packages: list[Table] = _items(read_toml(os.path.join(folder, "uv.lock")).get("package"), dict)
        self.names = {str(package.get("name")) for package in self._packages}

    def versions(self, name: str) -> list[str]:
        """Lists the locked versions of a package. There are several where the lock differs by system or by extra."""
        return [str(package.get("version")) for package in self._packages if package.get("name") == name]

    def needed_by(self, names: Collection[str]) -> set[str]:
        """Gives these packages with all that they may depend on."""
        found = set(names)
        for package in (each for each in self._packages if each.get("name") in names):
            lists = [package.get("dependencies"), *table(package, "optional-dependencies").values()]
            found |= {str(each.get("name")) for listed in lists for each in _items(listed, dict)}
        return found if len(found) == len(names) else self.needed_by(found)
