"""The standard input, which one attempt may use up, so that a second would build from nothing."""

import os
import select
import stat
import sys
from contextlib import suppress

# A writer that has filled the pipe, as `yes` does, has more to give.
_FULL_PIPE = 60_000


class Input:
    """The standard input as it was before the first attempt."""

    def __init__(self) -> None:
        self._had_writer = _has_writer()
        self._waiting, self._position = _waiting_bytes(), _position()

    def is_used_up(self) -> bool:
        """Tells whether a pipe has been read. One that has come to its end meanwhile may have been."""
        waiting = _waiting_bytes()
        has_ended = not waiting and not _has_writer() and (self._had_writer or self._waiting > 0)
        return has_ended or waiting < self._waiting < _FULL_PIPE

    def rewind(self) -> None:
        if self._position is not None:
            os.lseek(0, self._position, os.SEEK_SET)


def _position() -> int | None:
    with suppress(OSError):
        return os.lseek(0, 0, os.SEEK_CUR) if stat.S_ISREG(os.fstat(0).st_mode) else None
    return None


def _has_writer() -> bool:
    """Tells whether the standard input is a pipe to which more may be written."""
    if sys.platform != "win32":
        with suppress(OSError):
            poll = select.poll()
            poll.register(0, select.POLLHUP)
            return stat.S_ISFIFO(os.fstat(0).st_mode) and not poll.poll(0)
    return False


def _waiting_bytes() -> int:
    """Counts what has been written to a pipe on the standard input, and not yet read."""
    if sys.platform != "win32":
        import fcntl
        import termios

        with suppress(OSError):
            if stat.S_ISFIFO(os.fstat(0).st_mode):
                return int.from_bytes(fcntl.ioctl(0, termios.FIONREAD, bytes(4)), sys.byteorder)
    return 0
