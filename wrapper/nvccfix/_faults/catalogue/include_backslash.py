"""How a log shows what the rule `include-backslash` repairs."""

from nvccfix._base.messages import RUN
from nvccfix._faults.signature import Evidence, Signature, Weight, run_if_nvcc
from nvccfix._faults.symptoms import MISSING_HEADER

_AS_CMAKE_CODE = "A path with backslashes was read as CMake code, where a backslash starts an escape."
_SLASHES = "Write the path with slashes. `nvccfix check --fix .` does so in the project's own CMake files."
_TRAILING = "Remove the backslash at the end of the path."


def _run_if_findcuda(evidence: Evidence) -> str:
    """Promises `run` for the paths that FindCUDA pastes into its scripts. It reaches no other CMake code."""
    return RUN if evidence.log.has(r"_generated_", r"findcuda") else ""


SIGNATURES = (
    Signature(
        "Invalid character escape '\\P'.",
        r"invalid character escape",
        meaning=_AS_CMAKE_CODE,
        advice=_SLASHES,
        repair=_run_if_findcuda,
    ),
    Signature(
        "Invalid escape sequence \\N",
        r"invalid escape sequence \\",
        meaning=_AS_CMAKE_CODE,
        advice=_SLASHES,
        repair=_run_if_findcuda,
        when=lambda e: not e.says("syntax|deprecation"),  # Python has a warning with the same words
        weight=Weight.HINT,
    ),
    Signature(
        "nvcc fatal   : Stray '\"' character in command line",
        r"stray [']{3} character",
        meaning="A quote is never closed, most often because a folder's trailing backslash escapes it.",
        advice=_TRAILING,
        repair=RUN,
    ),
    Signature(
        "sh: 1: Syntax error: Unterminated quoted string",
        (r"^sh: 1: syntax error: unterminated quoted string", r"^sh: -c: line \d: unexpected eof while looking"),
        meaning="nvcc pastes paths into a shell command, where a trailing backslash escapes the closing quote.",
        advice=_TRAILING,
        repair=run_if_nvcc,
    ),
    Signature(
        "k.cu:1:10: fatal error: v.h: No such file or directory",
        MISSING_HEADER,
        meaning="On Linux a backslash does not separate folders, so the header's folder is not on the include path.",
        advice="Write the path with slashes.",
        repair=RUN,
        when=lambda e: not e.facts.component,
        needs_command=True,
    ),
)
