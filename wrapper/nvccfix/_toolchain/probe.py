"""Runs a program to learn from it: in a private folder, with no input, and never for long."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nvccfix._base.limits import PROBE_SECONDS

_STEERING_VARIABLES = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "NVCCFIX_LOG", "NVCCFIX_RUN")

_hung_programs: set[str] = set()


class Reply(NamedTuple):
    status: int
    output: str


def probe(
    words: Sequence[str],
    *,
    files: Mapping[str, str] | None = None,
    environment: Mapping[str, str] | None = None,
    seconds: float = PROBE_SECONDS,
    encoding: str = "oem" if sys.platform == "win32" else "utf-8",
) -> Reply | None:
    """Runs a program in a folder of its own, and gives its status and output.

    None if the program cannot start or does not finish. `files` are written to its working folder first.
    """
    if words[0] in _hung_programs:
        return None
    try:
        with tempfile.TemporaryDirectory(prefix="nvccfix-", ignore_cleanup_errors=True) as folder:
            for name, text in (files or {}).items():
                with open(os.path.join(folder, name), "w", encoding="utf-8") as file:
                    file.write(text)
            # A file, not a pipe: a grandchild that outlives a timeout would keep a pipe open.
            with open(os.path.join(folder, "output"), "w+b") as output:
                status = _run(words, folder, environment or _neutral_environment(), output.fileno(), seconds)
                output.seek(0)
                return Reply(status, output.read().decode(encoding, "replace"))
    except subprocess.TimeoutExpired:
        _hung_programs.add(words[0])
        return None
    except OSError:
        return None


def _neutral_environment() -> dict[str, str]:
    """Gives an environment with English messages, and none of the variables that belong to one build."""
    environment = {name: value for name, value in os.environ.items() if name not in _STEERING_VARIABLES}
    path = os.pathsep.join(os.path.abspath(folder) for folder in os.get_exec_path() if folder not in ("", "."))
    return {**environment, "LC_ALL": "C", "PATH": path}


def _run(words: Sequence[str], folder: str, environment: Mapping[str, str], output: int, seconds: float) -> int:
    with subprocess.Popen(
        words,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
    ) as process:
        try:
            return process.wait(seconds)
        except BaseException:
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
            raise
