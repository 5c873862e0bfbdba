"""nvccfix's own settings, as variables: in the environment, or stored beside a generated program."""

from __future__ import annotations

import os

from nvccfix._base.files import write_atomically
from nvccfix._base.messages import UsageError, did_you_mean
from nvccfix._base.names import FAULTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

VARIABLES = {
    "--define": "NVCCFIX_DEFINES",
    "--ccbin": "NVCCFIX_CCBIN",
    "--disable": "NVCCFIX_DISABLE",
    "--enable": "NVCCFIX_ENABLE",
    "--arch": "NVCCFIX_ARCH",
    "--cuda": "NVCCFIX_CUDA",
    "--fetch": "NVCCFIX_FETCH",
    "--allow-unsupported": "NVCCFIX_ALLOW_UNSUPPORTED",
    "--nvcc": "NVCCFIX_NVCC",
    "--log": "NVCCFIX_LOG",
    "--verbose": "NVCCFIX_VERBOSE",
}
SWITCHES = ("--allow-unsupported", "--verbose", "--fetch")
REPEATABLE = ("--define", "--disable", "--enable", "--arch")

# Set while `nvccfix run` is at work. It names the file in which each call notes its findings.
RUN_VARIABLE = "NVCCFIX_RUN"
# Read by the preloaded library: _build/watch.c.
WATCH_VARIABLE = "NVCCFIX_WATCH"
WATCH_FOR_VARIABLE = "NVCCFIX_WATCH_FOR"

# The kind of program that the library catches so that a step of a script gets a loop of its own.
STEPS = "steps"
# Names the stream that the user sees errors on. A host compiler whose errors go elsewhere is a probe.
ERRORS_VARIABLE = "NVCCFIX_WATCH_ERRORS"
# Names the file that holds the cures for each compile, in the environment or stored: _launch/cured.py.
CURES_VARIABLE = "NVCCFIX_CURES"
# Among those: the root of a toolkit that has taken the place of the build's own.
TOOLKIT_VARIABLE = "NVCCFIX_RUN_TOOLKIT"
# The g++ that compiles, with the gcc beside it, in place of those that the build names.
GXX_VARIABLE = "NVCCFIX_RUN_GXX"

# Stored beside a stand-in, so that `toolchains prune` can tell whether its build folder is still there.
BUILD_VARIABLE = "NVCCFIX_BUILD"
_STORED_FILE = "nvccfix.settings"

# CMake's words for true and false, since the module hands its variables on as they are.
_TRUE = ("1", "on", "yes", "true", "y")
_FALSE = ("", "0", "off", "no", "false", "n")


class Settings:
    """The user's checked settings. They are built from variables, which is also how they are stored and passed on."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self.variables = {name: variables[name] for name in VARIABLES.values() if variables.get(name)}
        self.defines: list[str] = [_checked_define(define) for define in _split(self._get("--define"))]
        self.ccbin = self._get("--ccbin")
        self.nvcc = self._get("--nvcc")
        self.log = self._get("--log")
        self.allow_unsupported = self._is_on("--allow-unsupported")
        self.verbose = self._is_on("--verbose")
        self.fetch = self._is_on("--fetch")
        self.arch = ",".join(map(_checked_architecture, self._items("--arch")))
        self.cuda = self._get("--cuda").strip()
        parts = self.cuda.split(".", 2)
        if self.cuda and not (all(map(str.isdecimal, parts)) and len(parts[0]) <= 2):
            raise UsageError(f"{self.cuda!r} is not a CUDA version; write one such as 12 or 12.6")
        disabled = self._names("--disable", "rule", ("all", *FAULTS))
        self.disabled = frozenset(FAULTS if "all" in disabled else disabled)
        self.enabled = frozenset(self._names("--enable", "cure", FAULTS)) - self.disabled

    def disabling(self, names: Iterable[str]) -> Settings:
        return Settings({**self.variables, VARIABLES["--disable"]: ",".join(sorted(self.disabled.union(names)))})

    def _items(self, option: str) -> list[str]:
        return self._get(option).replace("\\;", " ").replace(",", " ").replace(";", " ").split()

    def _names(self, option: str, kind: str, known: Sequence[str]) -> list[str]:
        names = self._items(option)
        for name in names:
            if name not in known:
                raise UsageError(f"there is no {kind} {name}{did_you_mean(name, known)}")
        return names

    def _get(self, option: str) -> str:
        return self.variables.get(VARIABLES[option], "")

    def _is_on(self, option: str) -> bool:
        value = self._get(option).strip().lower()
        if value not in _TRUE + _FALSE:
            raise UsageError(f"{VARIABLES[option]} is {self._get(option)!r}; use 1 or 0")
        return value in _TRUE


def settings_in_force(stored: Mapping[str, str], options: Mapping[str, str]) -> Settings:
    """Combines the settings from all their sources.

    Strongest first: options, what a build folder stored, the environment. Under `run` the last two swap.
    """
    environment = {name: os.environ[name] for name in VARIABLES.values() if os.environ.get(name)}
    weaker = {**stored, **environment} if RUN_VARIABLE in os.environ else {**environment, **stored}
    return Settings({**weaker, **options})


def read_stored(folder: str, name: str = _STORED_FILE) -> dict[str, str]:
    """Reads the settings beside a generated program; empty for any other folder.

    Build folders depend on the file, so every release must read this format: `NAME=VALUE` entries, each ended by a NUL.
    The names are nvccfix's environment variables, and a reader ignores those that it does not know.
    """
    try:
        with open(os.path.join(folder, name), "rb") as file:
            entries = os.fsdecode(file.read()).split("\0")
    except (OSError, ValueError):
        return {}
    return {key: value for key, _, value in (entry.partition("=") for entry in entries) if value}


def write_stored(folder: str, variables: Mapping[str, str], name: str = _STORED_FILE, mode: int = 0o600) -> None:
    text = "".join(f"{key}={value}\0" for key, value in variables.items() if value)
    write_atomically(os.path.join(folder, name), os.fsencode(text), mode)


def join_list(items: Iterable[str]) -> str:
    """Joins items into a `;` list, in which `\\;` is a semicolon, as in CMake.

    The blank keeps a final backslash from escaping one.
    """
    return ";".join(item.replace(";", "\\;") + (" " if item.endswith("\\") else "") for item in items)


def _split(text: str) -> list[str]:
    items = (item.replace("\0", ";").strip() for item in text.replace("\\;", "\0").split(";"))
    return [item for item in items if item]


def _checked_define(define: str) -> str:
    define = define.removeprefix("-D")
    if not define.replace("(", "=").partition("=")[0].strip().isidentifier():
        raise UsageError(f"{define!r} is not a define; write NAME or NAME=VALUE")
    return define


def _checked_architecture(word: str) -> str:
    """Gives a GPU's plain name, as `86` for `8.6` or `sm_86`. A letter, as in `90a`, stays. Raises UsageError."""
    name = word.lower().removeprefix("sm_").removeprefix("sm").replace(".", "", 1)
    digits = name[:-1] if name.endswith(("a", "f")) else name
    if name != "native" and not (digits.isascii() and digits.isdigit() and 2 <= len(digits) <= 3 and int(digits) < 300):
        raise UsageError(f"{word!r} is not a GPU architecture; write one such as 86, 8.6, sm_86 or native")
    return name
