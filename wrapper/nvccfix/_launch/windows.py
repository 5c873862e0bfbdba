"""Windows has no exec, so the launcher stays as the compiler's parent and has to behave like it."""

from __future__ import annotations

import ctypes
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
_CREATE_SUSPENDED = 4
_PROCESS_ALL_ACCESS = 0x1FFFFF
_ENDED_BY_CTRL_C = 0xC000013A

_kernel32 = ctypes.WinDLL("kernel32")
_kernel32.GetCommandLineW.restype = ctypes.c_wchar_p
_kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = ctypes.c_void_p


def intended_words(words: Sequence[str]) -> list[str] | None:
    """Gives the end of this process's command line as its author meant it, if a trailing backslash garbled `words`."""
    if not any('"' in word for word in words):
        return None
    line = _kernel32.GetCommandLineW()
    mended = mend_trailing_backslashes(line, windows=True)
    if mended == line or split_line(line)[-len(words) :] != list(words):
        return None
    return split_line(mended)[len(split_line(line)) - len(words) :]


def run_and_wait(
    program: str,
    argv: list[str],
    changes: Mapping[str, str],
    streams: tuple[int | None, int | None] = (None, None),
    on_interrupt: Callable[[], None] | None = None,
) -> int:
    """Runs a program as a child that dies with this process, and gives its exit status.

    `streams` are descriptors for the child's stdout and stderr.
    """
    # Ctrl-C reaches the child through the console. Its exit code then becomes ours. The child does not inherit SIG_IGN,
    # and unlike a handler it lasts through Python's shutdown, when the event may only just be arriving.
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, (lambda *_: on_interrupt()) if on_interrupt else signal.SIG_IGN)
    # Names have no case here, and os.environ holds them in capitals.
    environment = {**os.environ, **{name.upper(): value for name, value in changes.items()}} if changes else None
    # Suspended, so that it starts nothing before it is in the job.
    child = subprocess.Popen(
        [program, *argv[1:]],
        stdout=streams[0],
        stderr=streams[1],
        env=environment,
        close_fds=False,
        creationflags=_CREATE_SUSPENDED,
    )
    job = ctypes.c_void_p(_kernel32.CreateJobObjectW(None, None))
    handle = ctypes.c_void_p(_kernel32.OpenProcess(_PROCESS_ALL_ACCESS, False, child.pid))
    _set_limits(job, _BREAKAWAY_OK | _KILL_ON_JOB_CLOSE)  # if this process is killed, so is all that it started
    _kernel32.AssignProcessToJobObject(job, handle)
    ctypes.WinDLL("ntdll").NtResumeProcess(handle)
    status = child.wait()
    if on_interrupt and status == _ENDED_BY_CTRL_C:  # a quick child may be gone before the event reaches us
        on_interrupt()
    _set_limits(job, _BREAKAWAY_OK)  # servers such as mspdbsrv and sccache must outlive a compile that ends normally
    # sys.exit takes a signed number, and would turn 0xC0000005 into 0xFFFFFFFF.
    return status - (1 << 32) if status >= 1 << 31 else status


def _set_limits(job: ctypes.c_void_p, flags: int) -> None:
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION as 32-bit words; LimitFlags follows two 64-bit times.
    information = (ctypes.c_uint32 * (36 if ctypes.sizeof(job) == 8 else 28))(0, 0, 0, 0, flags)
    _kernel32.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, information, ctypes.sizeof(information))
