"""A folder that an Autoconf script has configured."""

import re
from pathlib import Path

from nvccfix._base.messages import say
from nvccfix._checks.gave_up import is_switched_off, start_of, unfound_in
from nvccfix._tools.tool import BuildCommand

_CHECK = re.compile(r"(?m)^configure:\d+: (checking .*|result: .*)")
_GENERATED = re.compile(r'(?m)^config_(?:files|headers)="([^"]*)"')


def unfound_by_configure(folder: str) -> list[str]:
    """Lists the parts of CUDA that the folder was configured without."""
    checks = "\n".join(_CHECK.findall(_log(folder)))
    return unfound_in(checks.replace("\nresult: ", "... "))


def switch_of_configure(folder: str) -> str:
    """Words the option by which the user configured the folder without CUDA, if they did."""
    command = re.search(r"(?m)^  \$ (.*)", _log(folder))
    words = (word for word in (command[1].split() if command else ()) if is_switched_off([word], {}))
    return next((f"it was configured with {word}" for word in words), "")


def configure_again(folder: str) -> list[BuildCommand]:
    """Gives the command that repeats the folder's configure step, with the options that it had."""
    if not _log(folder):
        return []
    if edited := _edited(folder):
        say(f"not configuring {folder} again, since that would overwrite your changes to {edited}")
        return []
    # The log must stay the newest, to tell an edit by.
    script = 'cd "$1" && ./config.status --recheck && ./config.status && touch config.log'
    return [BuildCommand(["sh", "-c", script, "sh", folder], message=f"configuring {folder} again, with its options")]


def _edited(folder: str) -> str:
    """Names a file of config.status that has changed since that last ran."""
    lists = _GENERATED.findall(Path(folder, "config.status").read_text("latin-1"))
    paths = (Path(folder, word.partition(":")[0]) for word in " ".join(lists).split())
    last_run = Path(folder, "config.log").stat().st_mtime_ns
    return next((path.name for path in paths if path.is_file() and path.stat().st_mtime_ns > last_run), "")


def _log(folder: str) -> str:
    log = start_of(Path(folder, "config.log")) if Path(folder, "config.status").is_file() else ""
    return log if "GNU Autoconf" in log else ""
