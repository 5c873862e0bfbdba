"""Words a refused download for the user."""

from nvccfix._base.messages import BUILD_COMMAND
from nvccfix._command.quoting import quote_shell
from nvccfix._cures.cure import Build, Declined
from nvccfix._toolchain.fetch.errors import FetchError


def not_fetched(problem: str, error: FetchError, build: Build) -> Declined:
    command = error.command.replace(BUILD_COMMAND, " ".join(map(quote_shell, build.command)))
    return Declined(f"{problem}; {error.reason}" + (f": {command}" if command else ""))
