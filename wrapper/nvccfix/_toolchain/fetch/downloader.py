"""Runs pip, uv or a worker: shows its progress, and says why it failed."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from nvccfix._base.messages import say
from nvccfix._toolchain.fetch.errors import NOT_OFFERED, REFUSED, WRONG_HASH, FetchError, Unavailable, Unreachable
from nvccfix._toolchain.fetch.sizes import in_words, size_of

PROGRESS_FILE = "progress"

_SECONDS_BETWEEN_LINES = 10
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@|(?<=/t/)[\w-]{8,}")
# The first pattern that a line matches decides, since pip ends every failure of the network with "no matching".
_FAILURES = (
    (r"No space left|not enough space|quota exceeded", FetchError, "the disk is full"),
    (rf"NOT MATCH THE (?:known )?HASH|(?:hash|checksum|sha256|md5) mismatch|{WRONG_HASH}", FetchError, WRONG_HASH),
    (
        r"certificate.verify|peer certificate|SSL\w*Error",
        Unreachable,
        "the server's certificate is not trusted (SSL_CERT_FILE names yours)",
    ),
    (
        r"Connect\w*Error|ProxyError|connection error|error sending request|Failed to fetch|timed out"
        r"|connection (?:broken|refused)|\b(?:401|403|407|50\d) (?:Client|Server|Unauthorized|Forbidden)",
        Unreachable,
        "it cannot be reached",
    ),
    (rf"No matching distribution|No solution found|Cannot solve|{NOT_OFFERED}", Unavailable, NOT_OFFERED),
)


def certificates(preferred: str = "") -> str:
    """Finds the file or folder of certificates that the user named. Empty if there is none."""
    named = [preferred, *(os.environ.get(name, "") for name in _CERTIFICATE_VARIABLES)]
    return next(map(os.path.abspath, filter(os.path.exists, named)), "")


def download(words: Sequence[str], workspace: str, title: str, variables: Mapping[str, str]) -> None:
    """Runs a program that downloads, and shows its progress.

    It runs in the workspace, since Python and uv would otherwise read modules and settings of the user's project.
    """
    scratch = Path(workspace, "tmp")
    scratch.mkdir(exist_ok=True)
    environment = {**os.environ, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)), "PYTHONUTF8": "1"}
    with subprocess.Popen(
        words,
        cwd=workspace,
        env={**environment, **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,  # a file would lose the very message that says that the disk is full
        stderr=subprocess.STDOUT,
    ) as process:
        try:
            output = _wait_showing_progress(process, workspace, title)
        finally:
            process.kill()
            process.wait()
    if process.returncode:
        raise _failure(output.decode("utf-8", "replace"), process.returncode)


def _wait_showing_progress(process: subprocess.Popen[bytes], workspace: str, title: str) -> bytes:
    """Waits for a download and gives its output.

    Its progress is one line that is redrawn on a terminal, and a line now and then in a log.
    """
    on_terminal, shown, said_at = sys.stderr.isatty(), "", time.monotonic()
    try:
        while (output := _output_if_done(process)) is None:
            if on_terminal:
                shown = f"nvccfix: {title}: {_progress(workspace)}".ljust(len(shown))
                print(shown, end="\r", file=sys.stderr, flush=True)
            elif time.monotonic() > said_at + _SECONDS_BETWEEN_LINES:
                say(f"{title}: {_progress(workspace)}")
                said_at = time.monotonic()
    finally:
        if shown:
            print(" " * len(shown), end="\r", file=sys.stderr, flush=True)
    return output


def _output_if_done(process: subprocess.Popen[bytes]) -> bytes | None:
    try:
        return process.communicate(timeout=0.5)[0]
    except subprocess.TimeoutExpired:
        return None


def _progress(workspace: str) -> str:
    """Words how far a download has come.

    A worker counts its bytes. pip and uv tell only a terminal, so their files are measured.
    """
    try:
        done, total = map(int, Path(workspace, PROGRESS_FILE).read_text().split())
    except (OSError, ValueError):
        return f"{in_words(size_of(workspace))} written"
    return f"{in_words(done)} of {in_words(total)}"


def _failure(log: str, status: int) -> FetchError:
    lines = [line.strip() for line in _CREDENTIALS.sub("", log).splitlines() if line.strip()]
    if lines and lines[-1].startswith(REFUSED):
        return FetchError(lines[-1].removeprefix(REFUSED)[:300])
    for pattern, kind, reason in _FAILURES:
        if line := next((line for line in reversed(lines) if re.search(pattern, line, re.IGNORECASE)), None):
            return kind(f"{reason}: {line[-300:]}" if kind is Unreachable else reason)
    return Unreachable(lines[-1][-300:].rstrip(".") if lines else f"the download ended with status {status}")
