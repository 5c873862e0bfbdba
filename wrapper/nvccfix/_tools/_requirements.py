"""Reads what pip or `uv pip` is asked to install."""

import os
import re
from collections.abc import Sequence

# Of both tools. Every other option is a switch.
_LONG = """
    requirement requirements constraint constraints build-constraint build-constraints override overrides target
    platform python python-version python-platform implementation abi root prefix src upgrade-strategy config-settings
    config-setting config-settings-package global-option build-option no-binary only-binary progress-bar
    root-user-action report group index-url extra-index-url find-links index default-index index-strategy wheel-dir
    log log-file proxy retries resume-retries timeout exists-action trusted-host cert client-cert cache-dir
    keyring-provider use-feature use-deprecated extra upgrade-package reinstall-package refresh-package
    no-build-isolation-package resolution prerelease exclude-newer link-mode torch-backend color directory project
    config-file allow-insecure-host uploaded-prior-to
"""
_TAKE_VALUE = frozenset([*(f"--{name}" for name in _LONG.split()), *(f"-{letter}" for letter in "rctifCwpPb")])
_EDITABLE = re.compile(r"-[a-zA-Z]*e|--editable")


def read_request(words: Sequence[str]) -> tuple[str, str]:
    """Gives the first folder among the requirements, or else the names of the packages that come from elsewhere.

    Both are empty for a file, such as requirements.txt, which belongs to the project of the working folder.
    """
    named, folders, has_file = [], [], False
    for previous, word in zip(["", *words], words, strict=False):
        is_editable = bool(_EDITABLE.fullmatch(previous)) or word.startswith("--editable=")
        word = word.removeprefix("--editable=")
        has_file |= word in ("-r", "--requirement", "--requirements") or word.startswith(("-r", "--requirement="))
        if word[:1] != "-" and previous not in _TAKE_VALUE:
            named.append(word)
            if (is_editable or re.search(r"^\.|[/\\]", word)) and os.path.isdir(path := word.partition("[")[0]):
                folders.append(path)
    if folders:
        return folders[0], ""
    return "", "" if has_file or any(map(os.path.isfile, named)) else " ".join(named)
