"""A link would mix objects from before a cure with objects from after it.

**Cause.** Another toolkit, a raised standard and the old fields of `cudaDeviceProp` each change what a type means.
`run` makes such an object out of date, so that its own rule builds it again. This one has no rule that `run` reaches:
it belongs to an ExternalProject, a script made it, or it came prebuilt.

**What to do.** Remove the file, or clean the part of the project that makes it. If it shares no type with the rest,
`--disable stale-object` links it as it is.
"""

from nvccfix._faults.signature import Signature

SIGNATURES = (
    Signature(
        "error: not linking dep/libdep.a, which was not compiled under the same cures as the rest",
        r"not compiled under the same cures as the rest",
        meaning="Linking this file with the others could give a wrong program, and the build does not make it again.",
        advice="Remove it or clean the part of the project that makes it, and build under `nvccfix run`. If it shares "
        "no type with the rest, add `--disable stale-object`.",
    ),
)
