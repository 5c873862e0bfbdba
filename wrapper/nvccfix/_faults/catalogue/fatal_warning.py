"""The project builds with `-Werror`, and gcc has a warning for it.

**Cause.** A later gcc, or a later toolkit's headers, draw warnings that the project's authors did not get.

**What to do.** Mend the line, or add `-Wno-error=NAME` for that warning.
"""

from nvccfix._base.messages import RUN
from nvccfix._faults.signature import Signature

# These come with newer compilers and libraries. Others, such as return-type, more often show a program that is wrong.
OF_AGE = ("class-memaccess", "deprecated-copy", "deprecated-declarations", "misleading-indentation")

SIGNATURES = (
    Signature(
        "k.cu:71:7: error: ‘void* memset(void*, int, size_t)’ clearing an object of non-trivial type ‘struct State’; "
        "use assignment or value-initialization instead [-Werror=class-memaccess]\n"
        "cc1plus: all warnings being treated as errors",
        r"\[-werror=(?P<symbol>[a-z][a-z0-9+-]*)=?]",
        meaning="gcc's warning -W{symbol} stops the build, because the project asks for -Werror.",
        advice="Mend that line, or add `-Wno-error={symbol}` to gcc's flags, behind `-Xcompiler` for nvcc.",
        repair=lambda e: RUN if e.facts.symbol in OF_AGE else "",
        when=lambda e: e.log.has("all warnings being treated as errors"),
        is_guess=True,
    ),
)
