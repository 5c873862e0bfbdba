"""The variables by which nvccfix steers an installer's Python, and the notes that come back."""

import os
import re

# Modules, with commas. A build that cannot import one gets the packages of LENDERS behind its own.
LENT = "_NVCCFIX_INSTALLING_LENT"
LENDERS = "_NVCCFIX_INSTALLING_LENDERS"
# Set if a build requirement on PyTorch is to be met with the installed one.
STANDS_IN = "_NVCCFIX_INSTALLING_STANDS_IN"
# Names the conditions, so that pip keeps the wheels that are built under them apart.
WHEEL_KEY = "_NVCCFIX_INSTALLING_WHEEL_KEY"
# The start of the config settings that do the same for uv, and that no backend may see.
UV_SETTING = "_NVCCFIX_INSTALLING_UV_SETTING"
# A JSON object of variables that were changed for uv alone, with the values that a backend gets back.
RESTORED = "_NVCCFIX_INSTALLING_RESTORED"
# A file that takes one JSON object a line.
NOTES = "_NVCCFIX_INSTALLING_NOTES"

STARTUP = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def note(**facts: str) -> None:
    import json

    try:
        with open(os.environ[NOTES], "a") as file:
            file.write(json.dumps(facts) + "\n")
    except (KeyError, OSError):
        pass  # nobody is listening


def text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def torch_version(folder: str) -> str:
    """Reads the version of the PyTorch in a folder of packages, with its build, as in `2.5.1+cu124`."""
    found = re.search(r"(?m)^__version__\b[^=]*= *['\"]([^'\"]+)", text_of(os.path.join(folder, "torch", "version.py")))
    return found.group(1) if found else ""
