"""Checks that a need holds only what nvccfix itself could have put there.

Any text must be a plain name, which can be no path, option or list, unless its field is known to hold more. So a new
kind of need is safe before it has a check of its own here.
"""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import fields, is_dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from nvccfix._base.components import COMPONENTS
from nvccfix._base.names import FAULTS
from nvccfix._base.paths import headers_folder
from nvccfix._base.releases import releases_with
from nvccfix._checks.library_names import cuda_component, is_driver_library
from nvccfix._cures._old_names import PARTS
from nvccfix._faults.catalogue.fatal_warning import OF_AGE
from nvccfix._recipe import needs
from nvccfix._recipe.form import Mistake, Where, key_of, shown, suggestion

_NAME = r"[A-Za-z0-9_][A-Za-z0-9_+-]*(\.[A-Za-z0-9_+-]+)*"
_LONGEST_NAME, LONGEST_LINE = 200, 1000
_LARGEST_NUMBER = 10**7
_YEARS = (0, 3, 11, 14, 17, 20, 23, 26, 99)


def mistakes_in(need: needs.Need) -> Iterator[Mistake]:
    """Yields what is wrong with a need. Each mistake's place starts at the need's own table."""
    yield from _in_any(need, ())
    if not need.cure:
        yield Mistake((), 'a need names the fault that it cures, as in cure = "wrong-toolkit"')
    else:
        yield from _unless_among(need.cure, FAULTS, ("cure",), "fault")
    yield from _in_its_kind(need)


def _in_any(value: object, where: Where) -> Iterator[Mistake]:
    if is_dataclass(value):
        for each in fields(value):
            if each.name != "on_trial" and getattr(value, each.name) != each.default:
                yield from _in_any(getattr(value, each.name), (*where, key_of(each.name)))
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from _in_any(item, (*where, index) if isinstance(item, str) or is_dataclass(item) else where)
    elif isinstance(value, int) and not 0 <= value <= _LARGEST_NUMBER:
        yield Mistake(where, f"the number is not between 0 and {_LARGEST_NUMBER}")
    elif isinstance(value, str) and (
        expected := _expected_of(value, [step for step in where if isinstance(step, str)])
    ):
        yield Mistake(where, f"{shown(value)} is not {expected}")


def _expected_of(text: str, keys: list[str]) -> str:
    """Says what the text should have been; nothing if it is that."""
    if keys in (["why"], ["note"], ["program"], ["witnesses", "text"]):  # these are only shown, or compared
        return "" if text.isprintable() and len(text) <= LONGEST_LINE else "one short line of text"
    if keys == ["witnesses", "file"]:
        is_inside = {"", ".."}.isdisjoint(text.split("/")) and not re.search(r"[\\:]", text)
        is_plain = text.isprintable() and len(text) <= LONGEST_LINE
        return "" if is_inside and is_plain else "a file inside the project, written with forward slashes"
    pattern, expected = (f"{_NAME}(/{_NAME})*", "a header's name") if keys == ["headers"] else (_NAME, "a plain name")
    return "" if len(text) <= _LONGEST_NAME and re.fullmatch(pattern, text) else expected


def _in_its_kind(need: needs.Need) -> Iterator[Mistake]:
    match need:
        case needs.Toolkit() if need.oldest > need.newest:
            yield Mistake(("oldest",), "the oldest release is later than the newest")
        case needs.Component():
            yield from _in_component(need)
        case needs.Headers():
            yield from _in_headers(need)
        case needs.OldBehaviour():
            imitated = [name for name, part in PARTS.items() if part.imitates]
            for key, names, known in (("parts", need.parts, [*PARTS]), ("real", need.real, imitated)):
                for index, name in enumerate(names):
                    yield from _unless_among(name, known, (key, index), "such part of removed-cuda-api")
        case needs.Standard():
            for key, year in (("year", need.year), ("highest", need.highest)):
                if year not in _YEARS:
                    yield Mistake((key,), f"there is no C++{year}; write a year such as 17")
        case needs.ToleratedWarnings():
            for index, name in enumerate(need.names):
                yield from _unless_among(name, OF_AGE, ("names", index), "harmless warning")
        case needs.Architectures() if need.oldest and not releases_with(str(need.oldest)):
            yield Mistake(("oldest",), f"there is no GPU architecture {need.oldest}; write one such as 80")
        case needs.Jobs() if not need.count:
            yield Mistake(("count",), "a build takes at least one job")
        case needs.HostCompiler() if need.oldest > need.newest:
            yield Mistake(("oldest",), "the oldest version is later than the newest")
        case needs.InstalledPackage() if not need.module.isidentifier():
            yield Mistake(("module",), f"{shown(need.module)} is not the name of a Python package")
        case needs.FreshBuild():
            yield Mistake(("packages",) if need.packages else (), "a recipe cannot have packages installed again")
        case needs.Program():
            yield from _unless_among(need.name, ["ninja"], ("name",) if need.name else (), "build tool")
        case needs.LoadedLibrary() if not _is_cudas_shared_library(need.name):
            yield Mistake(("name",) if need.name else (), f"{shown(need.name)} is no shared library of CUDA's")
        case needs.Assembler() if not re.fullmatch(r"([0-9]{2,3}[af]?)?", need.gpu):
            yield Mistake(("gpu",), f'{shown(need.gpu)} is not a GPU architecture such as "120"')
        case needs.CMakePackage() if not need.name.isidentifier():
            yield Mistake(("name",) if need.name else (), "the need takes the name of a package, such as Torch")
        case needs.MSBuildFiles() if not re.fullmatch(r"([0-9]{1,2}\.[0-9]{1,2})?", need.version):
            yield Mistake(("version",), f'{shown(need.version)} is not a release such as "12.6"')


def _is_cudas_shared_library(name: str) -> bool:
    is_shared = re.fullmatch(r"(?i)[\w+-]+\.(so[.\d]*|dll)", name)
    return bool(is_shared and cuda_component(name) and not is_driver_library(name))


def _in_component(need: needs.Component) -> Iterator[Mistake]:
    if need.name:
        yield from _unless_among(need.name, COMPONENTS, ("name",), "library")
    elif need.headers or need.libraries:
        yield Mistake((), 'the need has files of a library, and lacks its name, as in name = "cublas"')
    known = [name for each in COMPONENTS.values() if need.name in ("", each.name) for name in each.libraries]
    for key, names in (("libraries", need.libraries), ("unlinked", need.unlinked)):
        for index, name in enumerate(names):
            if not any(fnmatchcase(re.sub("_static(_nocallback)?$", "", name), each) for each in known):
                reason = f"{shown(name)} is no library of {need.name or 'CUDA'}{suggestion(name, known)}"
                yield Mistake((key, index), reason)


def _in_headers(need: needs.Headers) -> Iterator[Mistake]:
    cures = [name for name in FAULTS if os.path.isdir(headers_folder(name))]
    yield from _unless_among(need.name, cures, ("name",) if need.name else (), "set of headers")
    if need.name in cures and need.parts:
        texts = (path.read_text("latin-1") for path in Path(headers_folder(need.name)).rglob("*") if path.is_file())
        parts = {part.lower() for text in texts for part in re.findall(r"NVCCFIX_PART_(\w+)", text)}
        parts |= set(PARTS) if need.name == "removed-cuda-api" else set()
        for index, part in enumerate(need.parts):
            yield from _unless_among(part, parts, ("parts", index), f"part of {need.name}")


def _unless_among(name: str, known: Collection[str], where: Where, noun: str) -> Iterator[Mistake]:
    if name not in known:
        yield Mistake(where, f"this nvccfix has no {noun} named {shown(name)}{suggestion(name, known)}")
