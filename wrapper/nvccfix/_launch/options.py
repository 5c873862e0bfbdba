"""nvccfix's own options, which come before the compiler. They are parsed by hand because click is slow to import."""

from __future__ import annotations

import os

from nvccfix._base.messages import UsageError, did_you_mean
from nvccfix._base.settings import (
    CURES_VARIABLE,
    REPEATABLE,
    SWITCHES,
    VARIABLES,
    Settings,
    join_list,
    settings_in_force,
)
from nvccfix._command.options import SHORT_NAMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

_QUESTIONS = ("--help", "-h", "--version", "--cmake-dir")
COMMANDS = ("run", "check", "explain", "doctor", "inspect", "toolchains", "rules", "save", "env", *_QUESTIONS)

_PREVIEW_OPTIONS = ("--json", "--platform", "--compile-commands")
# --only-nvcc is for CMake's RULE_LAUNCH_* properties, which also wrap linkers and archivers.
# --watched is for the preloaded library.
_SWITCHES = (*SWITCHES, "--dry-run", "--json", "--only-nvcc", "--watched")
_NAMES = (*VARIABLES, *_PREVIEW_OPTIONS, "--dry-run", "--only-nvcc", "--watched")


class Options:
    def __init__(self, given: Mapping[str, list[str]], stored: Mapping[str, str] | None = None) -> None:
        self._stored = stored or {}
        self._variables = {
            variable: join_list(given[name]) if name in REPEATABLE else given[name][-1]
            for name, variable in VARIABLES.items()
            if name in given
        }
        self.dry_run = "--dry-run" in given
        self.json = "--json" in given
        self.watched = "--watched" in given
        self.only_nvcc = "--only-nvcc" in given or self.watched
        self.platform = given.get("--platform", [""])[-1]
        self.compile_commands = given.get("--compile-commands", [""])[-1]

    def settings(self, stored_by_stand_in: Mapping[str, str] | None = None) -> Settings:
        """Gives the user's own settings."""
        return settings_in_force({**(stored_by_stand_in or {}), **self._stored}, self._variables)

    def cured_settings(self, stored_by_stand_in: Mapping[str, str] | None = None) -> Settings:
        """Gives the settings for a compile, with the cures in force. That also sets their variables in this process."""
        settings, stored = self.settings(stored_by_stand_in), {**(stored_by_stand_in or {}), **self._stored}
        if path := os.environ.get(CURES_VARIABLE) or stored.get(CURES_VARIABLE):
            from nvccfix._launch.cured import take_cures

            return take_cures(path, settings)
        return settings


def parse_options(words: Sequence[str], stored: Mapping[str, str]) -> tuple[Options, list[str]]:
    """Parses nvccfix's own options, and gives them with the words after them."""
    given: dict[str, list[str]] = {}
    index = 0
    while index < len(words) and words[index].startswith("-"):
        name, has_value, value = words[index].partition("=")
        if name == "--":
            index += 1
            break
        if name not in _NAMES:
            if "--dry-run" in given and (name in SHORT_NAMES or not name.startswith("--")):
                break  # a preview may leave out the compiler
            raise UsageError(_no_such_option(name))
        if name in _SWITCHES:
            value = value if has_value else "1"
        elif not has_value:
            index += 1
            if index == len(words):
                raise UsageError(f"{name} needs a value")
            value = words[index]
        given.setdefault(name, []).append(value)
        index += 1
    for name in _PREVIEW_OPTIONS:
        if name in given and "--dry-run" not in given:
            raise UsageError(f"{name} needs --dry-run")
    return Options(given, stored), list(words[index:])


def _no_such_option(name: str) -> str:
    if name in _QUESTIONS:
        return f"{name} stands alone: run `nvccfix {name}`"
    if name in SHORT_NAMES and name not in ("-ccbin", "--dryrun", "-dryrun"):
        return f"{name} is an option of nvcc, so it goes after the compiler"
    return f"there is no option {name}{did_you_mean(name, (*_NAMES, *_QUESTIONS))}"
