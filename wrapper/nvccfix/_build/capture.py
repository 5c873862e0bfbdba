"""Copies a build's output to a log on its way to the user. A terminal stays a terminal."""

import errno
import os
import select
import signal
import stat
import sys
import threading
from contextlib import suppress
from itertools import takewhile
from operator import eq

from nvccfix._build.logs import Log

if sys.platform != "win32":
    from nvccfix._build.process import ENDING_SIGNALS, NOTICES
    from nvccfix._build.terminal import Terminal

_CHUNK = 1 << 16
_POLL_SECONDS = 0.05
_QUIET_SECONDS = 0.25
_MOST_LATE_CHUNKS = 256  # more than a pipe or a terminal can hold
# Whoever reads a pipe waits for its end, so one is held for a job in the background only while that keeps writing.
_PIPE_PATIENCE_SECONDS = 5
_MOST_ECHOED = 1 << 20


class Echo:
    """Keeps a step's second attempt from printing again what its first did, since a script may use that as data."""

    def __init__(self) -> None:
        self._said = self._ahead = self._line = b""
        self.dropped_lines = 0

    def start_again(self) -> None:
        self._ahead, self._line = self._said, b""

    def news(self, chunk: bytes) -> bytes:
        """Passes on all from the first line that differs."""
        same = sum(1 for _ in takewhile(bool, map(eq, self._ahead, chunk)))
        self.dropped_lines += chunk.count(b"\n", 0, same)
        self._line = (self._line + chunk[:same]).rpartition(b"\n")[2]
        if same == len(chunk):
            self._ahead = self._ahead[same:]
            return b""
        news = (self._line if same < len(self._ahead) else b"") + chunk[same:]
        self._ahead = self._line = b""
        self._said += news if len(self._said) < _MOST_ECHOED else b""
        return news


class _Stream(threading.Thread):
    """Stands between the build and one of our own descriptors. `error` is why that took no more, if it did."""

    def __init__(self, target: int | None, log: Log, echo: "Echo | None" = None) -> None:
        super().__init__(daemon=True)
        self._descriptor, self._log, self._echo = target, log, echo
        self._chunks, self._is_reading, self._is_over, self._is_open = 0, True, False, True
        self.error = ""
        if sys.platform != "win32":
            self.terminal = None
            if target is not None and os.isatty(target):
                with suppress(OSError):  # some containers have no pseudo-terminals
                    self.terminal = Terminal(target)
                    self._source, self.sink = self.terminal.source, self.terminal.sink
                    return
        self._source, self.sink = os.pipe()

    def start(self) -> None:
        """Starts the thread deaf to signals. One that it took would not wake the thread that waits for the build."""
        if sys.platform == "win32":
            super().start()
        else:
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {*ENDING_SIGNALS, *NOTICES})
            try:
                super().start()
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def run(self) -> None:
        # A terminal ends with an error. So does a reader that has gone, and the build then meets a closed pipe too.
        with suppress(OSError):
            late = 0
            while late <= _MOST_LATE_CHUNKS and self._has_more():
                if not (chunk := self._read()):
                    break
                self._chunks, self._is_reading, late = self._chunks + 1, False, late + self._is_over
                self._log.write(chunk)
                self._pass_on(self._echo.news(chunk) if self._echo else chunk)
                self._is_reading = True
            else:
                return  # something that the build has left running holds the other end
        self._is_open = False
        os.close(self._source)

    def _has_more(self) -> bool:
        if sys.platform != "win32":
            while not select.select([self._source], [], [], _POLL_SECONDS)[0]:
                if self._is_over:
                    return False
                if self.terminal:
                    self.terminal.pass_keys_on()
        return True

    def _read(self) -> bytes:
        chunk = os.read(self._source, _CHUNK)
        if sys.platform != "win32" and self.terminal:
            return self.terminal.translated(chunk)
        return chunk

    def _pass_on(self, chunk: bytes) -> None:
        while chunk and self._descriptor is not None:
            try:
                chunk = chunk[os.write(self._descriptor, chunk) :]
            except BlockingIOError:
                select.select([], [self._descriptor], [])
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                    raise
                self.error, self._descriptor = os.strerror(error.errno), None

    def finish(self) -> None:
        """Waits for what has been written, but not for the end of the stream, which a server may hold for ever."""
        os.close(self.sink)
        self._is_over, seen = True, -1
        while self.is_alive() and (sys.platform != "win32" or seen != self._chunks or not self._is_reading):
            seen = self._chunks
            self.join(_QUIET_SECONDS)
        if sys.platform != "win32" and self.terminal:
            self.terminal.restore()

    def leave_behind(self) -> None:
        """Has a process of its own go on copying, so that a job in the background does not die at its next write."""
        if sys.platform == "win32" or not self._is_open:
            return
        with suppress(OSError):
            if not os.fork():
                try:
                    self._copy_to_the_end()
                finally:
                    os._exit(0)
        os.close(self._source)

    def _copy_to_the_end(self) -> None:
        if sys.platform != "win32":
            os.setsid()
        os.chdir("/")
        for descriptor in map(int, os.listdir("/dev/fd")):
            if descriptor not in (self._source, self._descriptor):
                with suppress(OSError):
                    os.close(descriptor)
        while True:
            mode = 0 if self._descriptor is None else os.fstat(self._descriptor).st_mode
            patience = _PIPE_PATIENCE_SECONDS if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) else None
            if not select.select([self._source], [], [], patience)[0] and self._descriptor is not None:
                os.close(self._descriptor)
                self._descriptor = None
            elif chunk := self._read():
                self._pass_on(chunk)
            else:
                return


class Capture:
    """Gives the build `streams` as its stdout and stderr. If `is_silent`, only the log gets what it writes."""

    def __init__(self, log: Log, is_silent: bool = False, echo: Echo | None = None) -> None:
        # One stream for both keeps their order. Windows does not tell two pipes or consoles apart.
        out, error = os.fstat(1), os.fstat(2)
        is_same = os.path.samestat(out, error) and (out.st_ino or (os.isatty(1) and os.isatty(2)))
        targets = (None,) if is_silent else (1,) if is_same else (1, 2)
        is_data = targets == (1, 2) and not os.isatty(1)
        self._copies = [_Stream(target, log, echo if is_data and target == 1 else None) for target in targets]
        if echo:
            echo.start_again()
        self.streams = self._copies[0].sink, self._copies[-1].sink

    @property
    def error(self) -> str:
        """Tells why some of the output could not be passed on."""
        return next(filter(None, (copy.error for copy in self._copies)), "")

    def __enter__(self) -> "Capture":
        if sys.platform != "win32":
            signal.signal(signal.SIGWINCH, self._resize)
        for copy in self._copies:
            copy.start()
        return self

    def _resize(self, *_: object) -> None:
        if sys.platform != "win32":
            for copy in self._copies:
                if copy.terminal:
                    copy.terminal.copy_size()

    def __exit__(self, *_: object) -> None:
        for copy in self._copies:
            copy.finish()
        for copy in self._copies:
            copy.leave_behind()
