"""A pseudo-terminal that stands in for the user's, so that a build keeps its colours, its pagers and its menus.

It is nobody's controlling terminal, so Ctrl-C, Ctrl-Z and prompts still go through the real one.
"""

import fcntl
import os
import select
import sys
import termios
from contextlib import suppress
from typing import Any

assert sys.platform != "win32"

_OUTPUT_MODES, _LOCAL_MODES = 1, 3


class Terminal:
    """A pseudo-terminal between the build and the user's terminal.

    The build writes to `sink`, and what it writes comes out of `source`.
    """

    def __init__(self, real: int) -> None:
        self._real = real
        self.source, self.sink = os.openpty()
        self._real_modes: list[Any] | None = None
        self._had_keys = False
        with suppress(termios.error):
            termios.tcsetattr(self.sink, termios.TCSANOW, termios.tcgetattr(real))
        self._usual = termios.tcgetattr(self.sink)
        self._modes = self._usual
        self.copy_size()

    def copy_size(self) -> None:
        with suppress(OSError):
            fcntl.ioctl(self.source, termios.TIOCSWINSZ, fcntl.ioctl(self._real, termios.TIOCGWINSZ, bytes(8)))

    def translated(self, chunk: bytes) -> bytes:
        """Takes out the carriage returns that the real terminal will put in again."""
        self._follow_modes()
        adds_returns = self._usual[_OUTPUT_MODES] & termios.OPOST and self._usual[_OUTPUT_MODES] & termios.ONLCR
        return chunk.replace(b"\r\n", b"\n") if adds_returns and not self._real_modes else chunk

    def pass_keys_on(self) -> None:
        """Hands over keys that nobody has read since the last call: some programs read where they write."""
        self._follow_modes()
        with suppress(OSError):
            has_keys = bool(select.select([self._real], [], [], 0)[0] and (self._real_modes or self._is_being_read()))
            if has_keys and self._had_keys:
                os.write(self.source, os.read(self._real, 1024))
                has_keys = False
            self._had_keys = has_keys

    def _is_being_read(self) -> bool:
        """Tells whether a program is waiting for keys on our terminal, while the run is in the foreground.

        Linux lets one process read a terminal at a time, and turns away a second that will not wait.
        """
        ours = os.open(os.ttyname(self.sink), os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            os.read(ours, 0)
        except BlockingIOError:
            return os.tcgetpgrp(self._real) == os.getpgrp()
        finally:
            os.close(ours)
        return False

    def restore(self) -> None:
        if self._real_modes:
            with suppress(termios.error):
                termios.tcsetattr(self._real, termios.TCSANOW, self._real_modes)
            self._real_modes = None

    def _follow_modes(self) -> None:
        """Gives the real terminal the modes that a program has set on ours, since the keys arrive there."""
        with suppress(termios.error):
            modes = termios.tcgetattr(self.source)
            if modes == self._modes:
                return
            self._modes = modes
            if modes[_LOCAL_MODES] == self._usual[_LOCAL_MODES]:
                self.restore()
                return
            self._real_modes = self._real_modes or termios.tcgetattr(self._real)
            raw_output = [modes[0], modes[_OUTPUT_MODES] & ~termios.OPOST, *modes[2:]]
            termios.tcsetattr(self._real, termios.TCSANOW, raw_output)
