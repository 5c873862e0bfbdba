"""Keeps the warnings that a cure has named from being errors, for nvcc's host compiler and for gcc itself."""

from __future__ import annotations

from nvccfix._base.programs import program_name
from nvccfix._command.model import Argument
from nvccfix._rules.finding import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nvccfix._command.model import Command
    from nvccfix._rules.finding import Context

CURE, VARIABLE = "fatal-warning", "NVCCFIX_RUN_WARNINGS"


def tolerating_flags(names: str | None, compiler: str, words: Sequence[str]) -> list[str]:
    """Gives the flags that a host compiler's `words` need, so that the warnings in `names` are no errors."""
    if not names or "-Werror" not in words or "clang" in program_name(compiler):  # clang refuses gcc's names
        return []
    flags = (f"-Wno-error={name}" for name in names.split(",") if f"-Werror={name}" not in words)
    return [flag for flag in flags if flag not in words]


def finding_for(flags: Sequence[str], added: Sequence[Argument] = ()) -> Finding:
    finding = Finding(f"added {' '.join(flags)}", added=list(added))
    finding.rule = CURE
    return finding


def tolerate_warnings(command: Command, context: Context) -> list[Finding]:
    """Adds those flags to an nvcc command."""
    if command.windows or not command.sources():
        return []
    flags = tolerating_flags(command.variable(VARIABLE), command.host_compiler or "", command.host_words())
    return [finding_for(flags, [Argument.for_host(flags, windows=False)])] if flags else []
