"""Windows has no exec, so the launcher stays as the compiler's parent and has to behave like it."""

from __future__ import annotations

import os
import signal
import subprocess
import sys

from nvccfix._command.trailing_backslash import mend_trailing_backslashes
from nvccfix._command.windows_line import split_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

assert sys.platform == "win32"

_EXTENDED_LIMIT_INFORMATION = 9
_BREAKAWAY_OK = 0x0800
_KILL_ON_JOB_CLOSE = 0x2000


def intended_words(words: Sequence[str]) -> list[str] | None:
    """The end of this process's command line as its author meant it, if a trailing backslash garbled `words`."""
    if not any('"' in word for word in words):
        return None
    import ctypes

    ctypes.windll.kernel32.GetCommandLineW.restype = ctypes.c_wchar_p
    line = ctypes.windll.kernel32.GetCommandLineW()
    mended = mend_trailing_backslashes(line, windows=True)
    if mended == line or split_line(line)[-len(words) :] != list(words):
        return None
    return split_line(mended)[len(split_line(line)) - len(words) :]


def run_and_wait(program: str, argv: list[str], changes: Mapping[str, str]) -> int:
    # Ctrl-C reaches the child through the console. Its exit code then becomes ours.
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, lambda *_: None)
    release = _bind_children_to_us()
    status = subprocess.call([program, *argv[1:]], env={**os.environ, **changes} if changes else None, close_fds=False)
    release()
    # sys.exit takes a signed number, and would turn 0xC0000005 into 0xFFFFFFFF.
    return status - (1 << 32) if status >= 1 << 31 else status


def _bind_children_to_us() -> Callable[[], object]:
    """If this process is killed, so is all that it started. The returned function lifts that, since servers such as
    mspdbsrv and sccache must outlive a compile that ends normally.
    """
    import ctypes

    kernel32 = ctypes.WinDLL("kernel32")
    kernel32.CreateJobObjectW.restype = ctypes.c_void_p
    job = ctypes.c_void_p(kernel32.CreateJobObjectW(None, None))

    def limit(flags: int) -> object:
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION as 32-bit words; LimitFlags follows two 64-bit times.
        information = (ctypes.c_uint32 * (36 if ctypes.sizeof(job) == 8 else 28))(0, 0, 0, 0, flags)
        return kernel32.SetInformationJobObject(
            job, _EXTENDED_LIMIT_INFORMATION, information, ctypes.sizeof(information)
        )

    limit(_BREAKAWAY_OK | _KILL_ON_JOB_CLOSE)
    kernel32.AssignProcessToJobObject(job, ctypes.c_void_p(-1))  # -1 is this process
    return lambda: limit(_BREAKAWAY_OK)
