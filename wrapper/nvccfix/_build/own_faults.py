"""Prepares for what would fail in a script itself, where no step could be tried again."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from nvccfix._base.paths import PACKAGE
from nvccfix._checks.gave_up import start_of
from nvccfix._cures.cure import Build
from nvccfix._launch.cured import FIRST, extended
from nvccfix._toolchain.python import installed_torch
from nvccfix._tools._python_builder import python_in

_STARTUP = os.path.join(PACKAGE, "_cures", "startup")
_CALLS_NVCC = re.compile(r"""(?m)^[^#\n]*(?<![\w/\\.${-])nvcc[\s"']""")
_LOOKS_FOR_NVCC = re.compile(
    r"\b(?:which|command|type|hash|where|find\w*|if|elif)\W+(?:-\w+ +)?nvcc\b|\bnvcc\W+(?:version|V)\b.*(?:[&>]|\|\|)"
)


def asking_variables(build: Build, launcher: Sequence[str], environment: Mapping[str, str]) -> dict[str, str]:
    """Gives the variables by which a Python asks for a cure, if the program's Python or its folder's has PyTorch."""
    pythons = (python_in(os.path.join(build.folder, name)) for name in (".venv", "venv"))
    if not any(map(installed_torch, filter(None, (build.python, *pythons)))):
        return {}
    return {
        "PYTHONPATH": extended(environment.get("PYTHONPATH", ""), [_STARTUP], FIRST),
        "NVCCFIX_RUN_ASK": json.dumps([*launcher, "--lacks"]),
        "NVCCFIX_WATCH_STARTUP": _STARTUP,  # for a script that sets a PYTHONPATH of its own: watch.c
    }


def takes_nvcc_for_granted(command: Sequence[str]) -> bool:
    """Tells whether a script calls a plain nvcc, and never asks whether there is one."""
    texts = (start_of(path) for path in map(Path, command[:3]) if os.path.isfile(path))
    text = "\n".join([*command, *(text for text in texts if "\0" not in text)])
    return bool(_CALLS_NVCC.search(text)) and not _LOOKS_FOR_NVCC.search(text)
