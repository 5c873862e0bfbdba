"""Hands words to a cmake that pip starts, through `CMAKE_ARGS`.

scikit-build-core reads that variable as a shell would, and many setup.py files split it at blanks and know no quotes.
So words that would need quotes travel in a script, from a folder whose own path needs none.
"""

import atexit
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from nvccfix._base.messages import say
from nvccfix._base.programs import WINDOWS

_NEEDS_QUOTES = re.compile(r"""[\s"'\\;]""")


def with_cmake_words(value: str, words: Sequence[str]) -> str:
    """Adds words to a value of CMAKE_ARGS, through a script if they would need quotes.

    `value` is the user's. Each of `words` is whole: `-DNAME=VALUE` or `-CFILE`.
    """
    if any(map(_NEEDS_QUOTES.search, words)):
        folder = _plain_folder()
        if not folder:
            say("every temporary folder has a blank in its path, so CMAKE_ARGS is not set; point TMP at one with none")
            return value
        script = folder / "words.cmake"
        script.write_bytes(os.fsencode("".join(map(_as_command, words))))
        words = [f"-C{script.as_posix()}"]
    return " ".join([value, *words]).strip()


def needs_quotes(word: str) -> bool:
    return bool(_NEEDS_QUOTES.search(word))


def _plain_folder() -> Path | None:
    """Makes a temporary folder whose path needs no quotes.

    Every user can make a folder of their own in the system's, which unlike theirs is not named after them.
    """
    shared = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "Temp") if WINDOWS else "/tmp"
    for parent in (tempfile.gettempdir(), shared):
        if not _NEEDS_QUOTES.search(Path(parent).as_posix()) and os.path.isdir(parent):
            folder = Path(parent, f"nvccfix-{os.urandom(8).hex()}")
            try:
                folder.mkdir(0o700)  # mkdtemp tries for ever where Windows denies access
            except OSError:
                continue
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            return folder
    return None


def _as_command(word: str) -> str:
    if word.startswith("-C"):
        return f"include({bracketed(word[2:])})\n"
    name, _, value = word.removeprefix("-D").partition("=")
    name, _, kind = name.partition(":")
    return f'set({bracketed(name)} {bracketed(value)} CACHE {kind or "STRING"} "" FORCE)\n'


def bracketed(text: str) -> str:
    """Quotes text as a CMake argument in which no character is special."""
    equals = "="
    while f"]{equals}" in text:
        equals += "="
    return f"[{equals}[{text}]{equals}]"
