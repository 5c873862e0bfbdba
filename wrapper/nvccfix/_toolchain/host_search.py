"""What a gcc or clang finds without being told."""

from __future__ import annotations

import os

from nvccfix._base.limits import SLOW_PROBE_SECONDS
from nvccfix._base.settings import RUN_VARIABLE
from nvccfix._toolchain.cache import remember

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Marks a trial, in case the compiler's name leads to nvccfix again.
TRIAL_MACRO = "NVCCFIX_TRIAL"
# What a compiler, or the script that stands for it, may take folders from.
_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "NIX_CFLAGS_COMPILE", "SPACK_INCLUDE_DIRS")


def default_folders(compiler: str | None) -> list[str] | None:
    """Asks a compiler where it looks for headers. None if it does not tell."""

    def ask() -> list[str] | None:
        from nvccfix._toolchain.probe import probe

        reply = probe([os.path.abspath(compiler or ""), "-x", "c++", "-E", "-v", os.devnull])
        listed, end, _ = (reply.output if reply else "").partition("<...> search starts here:")[2].partition("End of")
        return [line.strip() for line in listed.splitlines() if line.strip()] if end else None

    if not compiler:
        return None
    return remember(("default_folders", compiler, *map(os.environ.get, _VARIABLES)), (compiler,), ask)


def compiles_by_itself(argv: Sequence[str], writes_dependencies: bool) -> bool:
    """Tells whether the compiler's front end accepts the command as it is. Nothing is written."""
    import subprocess

    words = [
        *argv,
        "-fsyntax-only",
        "-Wfatal-errors",
        f"-D{TRIAL_MACRO}",
        *(("-MF", os.devnull) if writes_dependencies else ()),
    ]
    environment = {name: value for name, value in os.environ.items() if name != RUN_VARIABLE}
    try:
        done = subprocess.run(
            words,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SLOW_PROBE_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return not done.returncode
