"""A folder that an Autoconf script has configured."""

import re
from pathlib import Path

from nvccfix._checks.gave_up import is_switched_off, start_of, unfound_in
from nvccfix._tools.tool import Command

_CHECK = re.compile(r"(?m)^configure:\d+: (checking .*|result: .*)")


def unfound_by_configure(folder: str) -> list[str]:
    """Lists the parts of CUDA that the folder was configured without."""
    checks = "\n".join(_CHECK.findall(_log(folder)))
    return unfound_in(checks.replace("\nresult: ", "... "))


def switch_of_configure(folder: str) -> str:
    """Words the option by which the user configured the folder without CUDA, if they did."""
    command = re.search(r"(?m)^  \$ (.*)", _log(folder))
    words = (word for word in (command[1].split() if command else ()) if is_switched_off([word], {}))
    return next((f"it was configured with {word}" for word in words), "")


def configure_again(folder: str) -> list[Command]:
    """Gives the command that repeats the folder's configure step, with the options that it had."""
    script = 'cd "$1" && ./config.status --recheck && ./config.status'
    return [Command(["sh", "-c", script, "sh", folder])] if _log(folder) else []


def _log(folder: str) -> str:
    log = start_of(Path(folder, "config.log")) if Path(folder, "config.status").is_file() else ""
    return log if "GNU Autoconf" in log else ""
