"""Reads the options that several build tools share."""

import re
from collections.abc import Sequence

_JOBS = re.compile(r"(?:-j|--jobs|--parallel)=?(\d*)")
_UNLIMITED = 1000


def option_value(words: Sequence[str], *names: str) -> str:
    """Finds the last value of an option, written `-C X`, `-CX`, `--name X` or `--name=X`."""
    found = ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        for name in names:
            if word == name:
                found = following
            elif word.startswith(f"{name}=" if name.startswith("--") else name):
                found = word[len(name) :].removeprefix("=")
    return found


def without_jobs(words: Sequence[str]) -> tuple[list[str], int]:
    """Splits words into the others, and the number of jobs that they ask for, or 0."""
    rest, jobs, follows_option = [], 0, False
    for word in words:
        if follows_option and word.isdecimal():
            jobs, follows_option = int(word) or _UNLIMITED, False
        elif option := _JOBS.fullmatch(word):
            jobs, follows_option = int(option[1] or 0) or _UNLIMITED, not option[1]
        else:
            rest.append(word)
            follows_option = False
    return rest, jobs
