"""Reaches nvcc on Linux, wherever it is, through a library that is preloaded into the build."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from nvccfix._base import limits
from nvccfix._base.files import cache_folder, digest, write_atomically
from nvccfix._base.programs import which
from nvccfix._base.settings import WATCH_FOR_VARIABLE, WATCH_VARIABLE
from nvccfix._launch.watched import LIBRARY_NAME, SANITIZER_OPTION
from nvccfix._toolchain.probe import probe

_SOURCE = Path(__file__).with_name("watch.c")
# Linked against no C library, it asks for no symbol version, so it loads into conda's and Nix's programs too.
_FLAGS = ("-x", "c", "-O1", "-shared", "-fPIC", "-nostdlib", "-fno-stack-protector", "-U_FORTIFY_SOURCE")
_SEPARATORS = frozenset(" :$")  # LD_PRELOAD has no quoting


class CannotWatch(Exception):
    pass


def find_library(scratch: str) -> str:
    """Gives the path of the library to preload, and compiles it on first use. Raises CannotWatch.

    It is copied to `scratch` where the cache's path cannot be preloaded.
    """
    if sys.platform != "linux":
        raise CannotWatch("this is not Linux")
    name = f"{digest(_SOURCE.read_bytes(), _FLAGS, os.uname().machine)}-{LIBRARY_NAME}"
    copy = os.path.join(scratch, name)
    try:
        cached = os.path.join(cache_folder(), name)
    except OSError:
        cached = copy
    if _loads(cached):
        return cached
    if os.path.exists(cached):
        write_atomically(copy, Path(cached).read_bytes())
        if _loads(copy):
            return copy
    _compile(copy)
    try:
        write_atomically(cached, Path(copy).read_bytes())
    except OSError:
        pass  # the next run compiles it again
    if library := next(filter(_loads, (cached, copy)), None):
        return library
    raise CannotWatch(f"no library can be preloaded from {os.path.dirname(cached)} or {scratch}")


def lasting_library(folder: str) -> str:
    """Gives a copy in `folder`, since the cache may be cleared while a shell still preloads it."""
    found = find_library(folder)
    copy = os.path.join(folder, os.path.basename(found))
    write_atomically(copy, Path(found).read_bytes())
    if not _loads(copy):
        raise CannotWatch(f"no library can be preloaded from {folder}")
    return copy


def _compile(library: str) -> None:
    for compiler in filter(None, map(which, ("/usr/bin/cc", "cc", "gcc", "clang", "g++"))):
        words = [compiler, *_FLAGS, str(_SOURCE), "-o", library, "-ldl"]
        if (reply := probe(words, seconds=limits.SLOW_PROBE_SECONDS)) and not reply.status:
            return
    raise CannotWatch("there is no working C compiler")


def _loads(library: str) -> bool:
    """Tells whether a library can be preloaded, by trying it.

    The loader only warns of a library that is damaged or lies in a `noexec` folder.
    """
    if not os.path.exists(library) or not _SEPARATORS.isdisjoint(library):
        return False
    reply = probe(["/bin/sh", "-c", ":"], environment={"LD_PRELOAD": library})
    return reply is not None and not reply.status and not reply.output


def watching(library: str, launcher: str, kinds: list[str], environment: Mapping[str, str]) -> dict[str, str]:
    """Gives the variables that have the `kinds` of program in watch.c caught."""
    added = {"LD_PRELOAD": library, "ASAN_OPTIONS": SANITIZER_OPTION}
    lists = {name: ":".join(filter(None, (environment.get(name), item))) for name, item in added.items()}
    return {**lists, WATCH_VARIABLE: launcher, WATCH_FOR_VARIABLE: " ".join(kinds)}
