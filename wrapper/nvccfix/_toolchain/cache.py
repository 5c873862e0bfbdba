"""Answers that cost a process to get, kept until a file they depend on changes. The cache is disposable."""

from __future__ import annotations

import marshal
import os
import sys
import time

from nvccfix import __version__
from nvccfix._base.files import cache_folder, digest, read_regular_file, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    Answer = TypeVar("Answer")

HOUR = 3600
_FOREVER = 1 << 40
_NO_ANSWER_SECONDS = 60
_ENTRY_BYTES = 1 << 20
_CHECKSUM_BYTES = len(digest())

_answers: dict[object, Any] = {}


def remember(
    question: tuple[object, ...],
    depends_on: Sequence[str],
    ask: Callable[[], Answer],
    lifetime: Callable[[Answer], int] = lambda answer: _FOREVER,
    still_holds: Callable[[Answer], bool] = lambda answer: True,
) -> Answer:
    """Gives the result of `ask()`, from the cache while the files that it depends on are unchanged.

    None means "could not find out", and is kept only briefly. The question and the paths are stored as digests, so an
    entry holds nothing of the environment but its answer.
    """
    key = (question, *map(_stamp, depends_on))
    if key not in _answers or not still_holds(_answers[key]):
        _answers[key] = _load_or_ask(digest(question), digest(key, __version__), ask, lifetime, still_holds)
    answer: Answer = _answers[key]
    return answer


def _stamp(path: str) -> tuple[object, ...]:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return (path,)
    # Package managers set mtime from the archive, so an upgrade in place may show only in ctime.
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _load_or_ask(
    name: str,
    stamp: str,
    ask: Callable[[], Answer],
    lifetime: Callable[[Answer], int],
    still_holds: Callable[[Answer], bool],
) -> Answer:
    try:
        path = os.path.join(cache_folder(), name)
    except OSError:
        return ask()
    found: list[Answer] = _load(path, stamp)
    if found and still_holds(found[0]):
        return found[0]
    lock = _lock(path)
    try:
        found = _load(path, stamp)
        if found and still_holds(found[0]):
            return found[0]
        answer = ask()
        _store(path, stamp, answer, _NO_ANSWER_SECONDS if answer is None else lifetime(answer))
        return answer
    finally:
        if lock is not None:
            os.close(lock)


def _load(path: str, stamp: str) -> list[Any]:
    """Reads a stored answer, as a list of one or of none. The checksum spares marshal a damaged or stale entry."""
    try:
        content = read_regular_file(path, _ENTRY_BYTES) or b""
    except OSError:
        return []
    checksum, body = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    if checksum != digest(stamp, body).encode():
        return []
    expiry, answer = marshal.loads(body)
    return [answer] if time.time() < expiry else []


def _store(path: str, stamp: str, answer: Any, seconds: int) -> None:
    body = marshal.dumps((time.time() + seconds, answer), 2)  # a format that every Python reads
    try:
        write_atomically(path, digest(stamp, body).encode() + body, 0o600)
    except OSError:
        pass  # the next call asks again


def _lock(path: str) -> int | None:
    """Makes the parallel compiles of a first build wait for one probe, where each would otherwise start its own."""
    if sys.platform == "win32":
        return None
    import fcntl

    try:
        descriptor = os.open(path + ".lock", os.O_RDWR | os.O_CREAT, 0o600)
    except OSError:
        return None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    except OSError:
        pass  # some network file systems have no locks
    return descriptor
