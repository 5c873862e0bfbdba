"""Reads what pip or uv is asked to install: operands, requirements files, and local projects' own lists."""

import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.requirements import Requirement

from nvccfix._base import limits
from nvccfix._base.files import read_regular_file
from nvccfix._tools._installer_words import PIP, InstallerWords
from nvccfix._tools._pyproject import Pyproject, parse_requirement

_ARCHIVES = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip")


@dataclass(frozen=True)
class Entry:
    """One requirement.

    requirement:  its name and versions, as far as the text tells. A wheel's file name tells both.
    folder:       the local project that it names.
    is_source:    it names a folder, a repository or an archive of sources.
    words:        how the command gave it. Otherwise it is the `line` of a file, or a dependency of `project`.
    """

    requirement: Requirement | None = None
    folder: str = ""
    is_source: bool = False
    words: tuple[str, ...] = ()
    line: str = ""
    project: Pyproject | None = None

    @property
    def name(self) -> str:
        return self.requirement.name if self.requirement else ""

    @property
    def is_dependency(self) -> bool:
        """Tells whether only a project asks for it, and not the user."""
        return self.project is not None and self.project.has_base


@dataclass
class Listing:
    """Everything that a command asks for.

    base:      the folder that relative paths start from.
    is_uvs:    `tool.uv.sources` counts.
    follows:   a local project's dependencies are installed too.
    settings:  the options of its files, as lines for a file in another folder.
    """

    base: str
    is_uvs: bool = False
    follows: bool = True
    entries: list[Entry] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    _seen: set[object] = field(default_factory=set)

    @property
    def folders(self) -> list[str]:
        return list(dict.fromkeys(entry.folder for entry in self.entries if entry.folder))

    def add_operand(self, text: str, is_editable: bool = False) -> None:
        self._add(text, is_editable, Entry(words=(f"--editable={text}" if is_editable else text,)))

    def add_file(self, name: str, extras: Iterable[str] = ()) -> None:
        """Adds the entries of a requirements file or a pyproject.toml.

        Passes over what it cannot read, such as an address or a pipe.
        """
        path = os.path.normpath(os.path.join(self.base, name))
        if os.path.basename(path) == "pyproject.toml":
            self.add_project(Pyproject(os.path.dirname(path), frozenset(extras)))
        elif self._is_new(os.path.realpath(path)) and not path.endswith((".toml", ".py", ".cfg")):
            for line in _lines(path):
                self._add_line(line, os.path.dirname(path))

    def add_group(self, value: str) -> None:
        file, _, group = value.rpartition(":")
        folder = os.path.normpath(os.path.join(self.base, os.path.dirname(file)))
        self.add_project(Pyproject(folder, groups=frozenset([group]), has_base=False))

    def add_project(self, project: Pyproject) -> None:
        for requirement in project.requirements() if self._is_new(project) else ():
            entry = Entry(line=str(requirement), project=project)
            sources = project.sources(requirement.name) if self.is_uvs else []
            for folder in project.local_folders(requirement.name) if sources else ():
                self._add_folder(folder, requirement.extras, replace(entry, requirement=requirement))
            places = [str(each[key]) for each in sources for key in ("git", "path", "url", "workspace") if key in each]
            if any(not place.endswith(".whl") for place in places):
                self.entries.append(replace(entry, requirement=requirement, is_source=True))
            else:
                self._add(str(requirement), False, entry)

    def _add_line(self, line: str, folder: str) -> None:
        text, options = re.fullmatch(r"(.*?)((?:^|\s)-.*)?", line).groups("")  # type: ignore[union-attr]
        try:
            words = InstallerWords(shlex.split(options.replace("\\", "\\\\") if self.is_uvs else options), PIP)
        except ValueError:
            return
        if text:
            self._add(text.strip(), False, Entry(line=line))
        elif editable := words.value("editable"):
            self._add(editable, True, Entry(line=line))
        elif words.has("requirement"):
            self.add_file(os.path.join(folder, os.path.expandvars(words.value("requirement"))))
        elif words.has("constraint", "find-links"):
            for option in words.options:
                beside = os.path.join(folder, option.value or "")
                is_path = option.name in ("constraint", "find-links") and os.path.exists(beside)
                self.settings.append(replace(option, value=Path(beside).as_uri()).word if is_path else option.word)
        else:
            self.settings.append(line)

    def _add(self, text: str, is_editable: bool, entry: Entry) -> None:
        is_file = text.lower().endswith((".whl", *_ARCHIVES)) and "@" not in text
        requirement = None if is_file or is_editable else parse_requirement(text)
        place = (requirement.url or "") if requirement else os.path.expandvars(text).partition(";")[0].strip()
        if not requirement and (named := re.fullmatch(r"([\w.-]+)(\[.*])? *@ *(\S+)", place)):
            requirement, place = parse_requirement(named[1] + (named[2] or "")), named[3]
        if egg := re.search(r"[#&]egg=([\w.-]+)", place):
            requirement = requirement or parse_requirement(egg[1])
        place, extras = re.fullmatch(r"(?s)(.*?)(?:\[([\w\s,.-]*)])?", place).groups("")  # type: ignore[union-attr]
        path = self._path(place)
        if wheel := re.fullmatch(r"([^-]+)-([^-]+)-.*\.whl", unquote(re.split(r"[/\\]", place.partition("#")[0])[-1])):
            self.entries.append(replace(entry, requirement=parse_requirement(f"{wheel[1]}=={wheel[2]}")))
        elif place and os.path.isdir(path):
            chosen = [*re.findall(r"[\w.-]+", extras), *(requirement.extras if requirement else ())]
            self._add_folder(path, chosen, replace(entry, requirement=requirement))
        else:
            self.entries.append(replace(entry, requirement=requirement, is_source=bool(place)))

    def _add_folder(self, folder: str, extras: Iterable[str], entry: Entry) -> None:
        project = Pyproject(folder, frozenset(extras))
        requirement = entry.requirement or parse_requirement(project.name)
        self.entries.append(replace(entry, requirement=requirement, folder=folder, is_source=True))
        if self.follows:
            self.add_project(project)

    def _path(self, place: str) -> str:
        if place.startswith("file:"):
            from urllib.request import url2pathname  # slow to import

            place = url2pathname(urlsplit(place).path)
        return os.path.normpath(os.path.join(self.base, place))

    def _is_new(self, thing: object) -> bool:
        is_new = thing not in self._seen
        self._seen.add(thing)
        return is_new


def _lines(path: str) -> list[str]:
    """Joins continued lines, and drops comments."""
    from nvccfix._base.text import decode_text

    try:
        content = read_regular_file(path, limits.REQUIREMENTS_BYTES) or b""
    except OSError:
        return []
    text = decode_text(content) if len(content) <= limits.REQUIREMENTS_BYTES else ""
    joined = re.sub(r"(?m)(^|\s)#.*", "", "\n".join(text.splitlines())).replace("\\\n", " ")
    return list(filter(None, map(str.strip, joined.splitlines())))
