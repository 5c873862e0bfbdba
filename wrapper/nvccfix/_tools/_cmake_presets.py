"""Finds the build folder that a CMake preset stands for. CMake has no command that prints it."""

import json
import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_FILES = ("CMakeUserPresets.json", "CMakePresets.json")
_MACRO = re.compile(r"\$(p?env)?\{([^{}]*)\}")

Preset = dict[str, Any]


def preset_folder(source: str, name: str, is_for_building: bool) -> str:
    """Finds a preset's build folder.

    Gives nothing if the presets name no folder, or are not valid. CMake then says what is wrong.
    """
    try:
        files = [*_read([Path(source, file) for file in _FILES])]
        if is_for_building:
            name = _inherited("configurePreset", name, _by_name(files, "buildPresets"))
        return _binary_folder(source, name, _by_name(files, "configurePresets"))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return ""


def _read(paths: list[Path]) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in paths:
        if path.is_file():
            content = json.loads(path.read_bytes())
            yield path, content
            included = ((path.parent / name).resolve() for name in content.get("include", ()))
            paths += [each for each in included if each not in paths]


def _by_name(files: list[tuple[Path, dict[str, Any]]], kind: str) -> dict[str, Preset]:
    return {each["name"]: {**each, "fileDir": str(path.parent)} for path, file in files for each in file.get(kind, ())}


def _lineage(name: str, presets: dict[str, Preset]) -> Iterator[Preset]:
    """Yields a preset, and then those that it inherits from, in the order in which their values win."""
    yield presets[name]
    parents = presets[name].get("inherits", ())
    for parent in [parents] if isinstance(parents, str) else parents:
        yield from _lineage(parent, presets)


def _inherited(key: str, name: str, presets: dict[str, Preset]) -> str:
    return next((each[key] for each in _lineage(name, presets) if key in each), "")


def _binary_folder(source: str, name: str, presets: dict[str, Preset]) -> str:
    own = {key: text for each in [*_lineage(name, presets)][::-1] for key, text in each.get("environment", {}).items()}
    macros = {
        "sourceDir": source,
        "sourceParentDir": os.path.dirname(source),
        "sourceDirName": os.path.basename(source),
        "presetName": name,
        "generator": _inherited("generator", name, presets),
        "hostSystemName": platform.system(),
        "fileDir": presets[name]["fileDir"],
        "dollar": "$",
    }

    def expanded(macro: re.Match[str]) -> str:
        if macro[1] == "env" and own.get(macro[2]):
            return _MACRO.sub(expanded, own[macro[2]])
        return os.environ.get(macro[2], "") if macro[1] else str(macros[macro[2]])

    folder = _MACRO.sub(expanded, _inherited("binaryDir", name, presets))
    return folder and os.path.normpath(os.path.join(source, folder))
