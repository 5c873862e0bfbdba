"""What nvccfix says in its own name, and the errors that stop it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# The commands that advice names.
BUILD_COMMAND = "BUILD COMMAND"
RUN = f"nvccfix run -- {BUILD_COMMAND}"
FETCH = f"nvccfix run --fetch -- {BUILD_COMMAND}"
START = "nvccfix run --fetch --retry -- PROGRAM"


class UsageError(Exception):
    """A mistake in nvccfix's own options, variables or input. The exit status is 2."""


class MissingCompiler(Exception):
    """There is no compiler to run. The exit status is 127, as in a shell."""


def say(message: str) -> None:
    """Prints one line on stderr. A closed or full stderr must not stop the compile."""
    try:
        sys.stderr.write(f"nvccfix: {' '.join(message.splitlines())}\n")
        sys.stderr.flush()
    except (OSError, AttributeError):
        pass


def did_you_mean(word: str, names: Iterable[str]) -> str:
    """Suggests the nearest of `names`, as the end of an error message. Empty if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, list(names), n=1, cutoff=0.3)
    return f"; did you mean {nearest[0]}?" if nearest else ""
