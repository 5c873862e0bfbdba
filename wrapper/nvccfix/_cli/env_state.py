"""Keeps, in one variable of the shell, what `nvccfix env` has changed there, so that it can be undone.

Open shells depend on its form, which must last: JSON that maps each name to its values before and after, deflated
and in base64. That makes it short, and free of whatever a shell might mistake.
"""

import os
import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from nvccfix._base.limits import MIB
from nvccfix._base.messages import UsageError
from nvccfix._base.settings import WATCH_FOR_VARIABLE, WATCH_VARIABLE
from nvccfix._launch.execute import restore_locale

STATE_VARIABLE = "NVCCFIX_SHELL"

Changes = Mapping[str, tuple[str | None, str]]

# Their items are divided by blanks.
_FLAGS = ("CL", "_CL_", "_LINK_", "CMAKE_ARGS", "XLA_FLAGS")
# Every command of nvccfix starts by changing these for itself.
_OF_THE_WATCH = ("LD_PRELOAD", "ASAN_OPTIONS", WATCH_FOR_VARIABLE)


def state_text(changes: Changes) -> str:
    import base64
    import json
    import zlib

    return base64.urlsafe_b64encode(zlib.compress(json.dumps(changes, sort_keys=True).encode())).decode()


def shells_own_values() -> dict[str, str | None]:
    """Gives each changed variable as it would be without nvccfix. What the user has done to it since then stays."""
    if not (text := os.environ.get(STATE_VARIABLE)):
        return {}
    current = {**os.environ, **_as_inherited()}
    own = {
        name: _without_ours(name, current.get(name, os.environ.get(name)), before, after)
        for name, (before, after) in _changes(text).items()
    }
    return {**own, STATE_VARIABLE: None}


def undo_here() -> dict[str, str | None]:
    """Takes the shell's cures out of this process's environment, and gives the values that it has set."""
    own = shells_own_values()
    for name, value in own.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    if WATCH_VARIABLE in own:  # this process has the library, which would put back a variable that is missing
        os.environ[WATCH_FOR_VARIABLE] = ""
    return own


def leave_shell() -> None:
    """Goes on as if started from a shell with no cures. Only a new process is rid of the preloaded library."""
    if WATCH_VARIABLE in undo_here():
        restore_locale()
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def _changes(text: str) -> Changes:
    import base64
    import json
    import zlib

    with suppress(ValueError, TypeError, AttributeError, zlib.error):
        stored = json.loads(zlib.decompressobj().decompress(base64.urlsafe_b64decode(text), MIB))
        changes = {name: (before, after) for name, (before, after) in stored.items()}
        if all(name.isidentifier() and "\0" not in (before or "") + after for name, (before, after) in changes.items()):
            return changes
    raise UsageError(f"{STATE_VARIABLE} is damaged, so this shell's own settings are not known; start a new shell")


def _as_inherited() -> dict[str, str]:
    with suppress(OSError), open("/proc/self/environ", "rb") as file:
        entries = (os.fsdecode(entry).partition("=") for entry in file.read().split(b"\0"))
        return {name: value for name, _, value in entries if name in _OF_THE_WATCH}
    return {}


def _without_ours(name: str, current: str | None, before: str | None, after: str) -> str | None:
    if current is None:
        return None
    if current == after or name.startswith("NVCCFIX_"):
        return before
    separator = " " if name in _FLAGS else os.pathsep
    items = current.split(separator)
    for item in (Counter(after.split(separator)) - Counter((before or "").split(separator))).elements():
        with suppress(ValueError):
            items.remove(item)
    return separator.join(items) if items else before
