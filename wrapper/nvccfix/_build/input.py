"""The standard input, which one attempt may use up, so that a second would build from nothing."""

import os
import stat
import sys
from contextlib import suppress

# A writer that has filled the pipe, as `yes` does, has more to give.
_FULL_PIPE = 60_000


class Input:
    """The standard input as it was before the first attempt."""

    def __init__(self) -> None:
        self._waiting, self._position = _waiting_bytes(), _position()

    def is_used_up(self) -> bool:
        return _waiting_bytes() < self._waiting < _FULL_PIPE

    def rewind(self) -> None:
        if self._position is not None:
            os.lseek(0, self._position, os.SEEK_SET)


def _position() -> int | None:
    with suppress(OSError):
        return os.lseek(0, 0, os.SEEK_CUR) if stat.S_ISREG(os.fstat(0).st_mode) else None
    return None


def _waiting_bytes() -> int:
    """Counts what has been written to a pipe on the standard input, and not yet read."""
    if sys.platform != "win32":
        import fcntl
        import termios

        with suppress(OSError):
            if stat.S_ISFIFO(os.fstat(0).st_mode):
                return int.from_bytes(fcntl.ioctl(0, termios.FIONREAD, bytes(4)), sys.byteorder)
    return 0
