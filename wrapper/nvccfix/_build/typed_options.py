"""Keeps the user's own options in the commands that `run` advises."""

import re
import sys
from collections.abc import Sequence

from nvccfix._command.quoting import quote_shell

_ADVISED_RUN = re.compile(r"nvccfix run(?: [^`\s]+)*?(?= -- )")


def with_typed_options(text: str, command: Sequence[str]) -> str:
    """Adds the options typed before `command` to each `nvccfix run` in `text`, but for those that it sets itself."""
    typed: list[list[str]] = []
    for word in sys.argv[2 : -len(command)] if sys.argv[1:2] == ["run"] else ():
        if word.startswith("-") or not typed:
            typed.append([])
        typed[-1].append(word)

    def completed(advised: re.Match[str]) -> str:
        left_out = {"--", "--forget", *(word.partition("=")[0] for word in advised[0].split())}
        kept = (word for option in typed if option[0].partition("=")[0] not in left_out for word in option)
        return " ".join([advised[0], *map(quote_shell, kept)])

    return _ADVISED_RUN.sub(completed, text)
