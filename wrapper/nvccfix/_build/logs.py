"""The copy of an attempt's output, which only its owner can read and which never fills a disk."""

import shutil
import tempfile
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from nvccfix._base import limits
from nvccfix._base.files import cache_folder

_UNFINISHED = ".part"
_SHARE_OF_FREE_SPACE = 0.1
_TAIL_BYTES = limits.MIB


class Log:
    """The file that gets an attempt's output.

    Past its share of the free space, it keeps only the end of what follows.
    """

    def __init__(self, scratch: str) -> None:
        try:
            descriptor, name = _new_file(cache_folder())
        except OSError:
            descriptor, name = _new_file(scratch)
        self.path = Path(name)
        self._file = open(descriptor, "wb", buffering=0)  # noqa: SIM115
        self._room = int(shutil.disk_usage(self.path.parent).free * _SHARE_OF_FREE_SPACE)
        self._tail: deque[bytes] = deque()
        self._tail_bytes = 0
        self._lock = threading.Lock()

    def write(self, chunk: bytes) -> None:
        with self._lock, suppress(OSError, ValueError):  # a full disk must not stop the build
            self._room -= len(chunk)
            if self._room >= 0:
                self._file.write(chunk)
                return
            self._tail.append(chunk)
            self._tail_bytes += len(chunk)
            while self._tail_bytes > _TAIL_BYTES:
                self._tail_bytes -= len(self._tail.popleft())

    def close(self) -> None:
        with self._lock, self._file, suppress(OSError):
            self._file.write(b"".join(self._tail))


def _new_file(folder: str) -> tuple[int, str]:
    return tempfile.mkstemp(_UNFINISHED, time.strftime("%Y%m%d-%H%M%S-"), folder)


def save_log(written: Path, scratch: str) -> Path:
    """Gives a failed attempt's log its lasting name, and removes the oldest logs."""
    with suppress(OSError):
        if written.is_relative_to(scratch):  # there is no cache folder, and this one is about to go
            return written.rename(Path(scratch).with_name(f"nvccfix-{written.stem}.log"))
        (folder := written.with_name("logs")).mkdir(exist_ok=True)
        for old in sorted(folder.glob("*.log"))[: 1 - limits.KEPT_LOGS]:
            old.unlink(missing_ok=True)
        for left in written.parent.glob(f"*{_UNFINISHED}"):  # by a run that was killed
            if time.time() - left.stat().st_mtime > 7 * 24 * 3600:
                left.unlink(missing_ok=True)
        return written.rename(folder / f"{written.stem}.log")
    return written
