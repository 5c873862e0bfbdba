"""Runs a compiler as its parent, so that a run learns how the call ended. Signals and streams pass through."""

from __future__ import annotations

import os
import sys

from nvccfix._launch.execute import execute
from nvccfix._launch.watched import shows_errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Mapping
else:
    import _signal as signal  # `signal` would import `enum`

assert sys.platform != "win32"

_SIGNALS = (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP)
_KEPT_BYTES = 1 << 15
_PATIENCE_SECONDS = 0.2


def run_as_parent(program: str, argv: list[str], changes: Mapping[str, str], keeps_errors: bool) -> tuple[int, bytes]:
    """Gives the exit status, or minus the signal, and the start of the errors if the run's log would miss them."""
    is_copied = keeps_errors and _is_read_by_a_program()
    source, sink = os.pipe() if is_copied else (-1, -1)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    if not (child := os.fork()):
        try:
            for stream in _error_streams() if is_copied else ():
                os.dup2(sink, stream)
            if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            os._exit(execute(program, argv, changes))
        finally:
            os._exit(126)
    caught = [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    handlers = [signal.signal(number, lambda number, _: os.kill(child, number)) for number in caught]
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    errors = b""
    if is_copied:
        os.close(sink)
        errors = _pass_on(source, child)
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)  # its number stays its own until the handlers are gone
    for number, handler in zip(caught, handlers, strict=True):
        signal.signal(number, handler)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), errors


def _is_read_by_a_program() -> bool:
    try:
        return not os.isatty(2) and not shows_errors() and not os.path.samestat(os.fstat(2), os.stat(os.devnull))
    except OSError:
        return False


def _error_streams() -> tuple[int, ...]:
    """Lists stdout too where both go to one place, which keeps their order."""
    try:
        return (1, 2) if os.path.samestat(os.fstat(1), os.fstat(2)) else (2,)
    except OSError:
        return (2,)


def _pass_on(source: int, child: int) -> bytes:
    """Copies until the compiler has ended. A server that it started may hold the pipe for ever."""
    import select

    kept = b""
    try:
        while True:
            if not select.select([source], [], [], _PATIENCE_SECONDS)[0]:
                if os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT | os.WNOHANG):
                    break
            elif chunk := os.read(source, _KEPT_BYTES):
                kept += chunk[: _KEPT_BYTES - len(kept)]
                while chunk:
                    select.select([], [2], [])
                    chunk = chunk[os.write(2, chunk) :]
            else:
                break
    except OSError:
        pass  # the reader has gone, and now the compiler finds that too
    os.close(source)
    return kept
