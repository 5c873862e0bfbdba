"""Whether the C library's <math.h> contradicts a toolkit's own declarations."""

from collections.abc import Sequence

from nvccfix._base.limits import SLOW_PROBE_SECONDS
from nvccfix._toolchain.probe import probe

_CLASH = "exception specification is incompatible"
# Stops the preprocessor only for a C library that has the functions.
_IS_NEW = """#include <math.h>
#if __GLIBC__ * 1000 + __GLIBC_MINOR__ >= 2041
#error glibc-has-sinpi
#endif
"""


def clashes(nvcc: str, compiler: str, options: Sequence[str] = ()) -> bool | None:
    """Tells whether glibc's <math.h> makes an empty CUDA file fail. None if that cannot be found out."""
    if not options:  # the host compiler alone answers for most machines, and far sooner
        reply = probe([compiler, "-E", "test.c", "-o", "test.i"], files={"test.c": _IS_NEW})
        if reply and "glibc-has-sinpi" not in reply.output:
            return False
    words = [nvcc, "-ccbin", compiler, "-allow-unsupported-compiler", *options, "-cuda", "test.cu", "-o", "test.ii"]
    reply = probe(words, files={"test.cu": ""}, seconds=SLOW_PROBE_SECONDS)
    return None if reply is None else _CLASH in reply.output
