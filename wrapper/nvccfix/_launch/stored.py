"""The settings file beside a generated stand-in or launcher.

Build folders depend on it, so every release must read this format: `NAME=VALUE` entries in UTF-8, each ended by a NUL.
Names are nvccfix's environment variables; a reader ignores those it does not know.
"""

from __future__ import annotations

import os

from nvccfix._files import write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_FILE_NAME = "nvccfix.settings"

# Set while `nvccfix run` is at work. It names the file in which each call notes its findings.
RUN_VARIABLE = "NVCCFIX_RUN"


def read_stored(folder: str) -> dict[str, str]:
    """Empty for a folder that nvccfix did not generate."""
    try:
        with open(os.path.join(folder, _FILE_NAME), "rb") as file:
            entries = os.fsdecode(file.read()).split("\0")
    except (OSError, ValueError):
        return {}
    return {name: value for name, _, value in (entry.partition("=") for entry in entries) if value}


def write_stored(folder: str, variables: Mapping[str, str]) -> None:
    text = "".join(f"{name}={value}\0" for name, value in variables.items())
    write_atomically(os.path.join(folder, _FILE_NAME), os.fsencode(text), 0o600)
