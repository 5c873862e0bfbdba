"""A library or extension was linked with a symbol left open, and nothing defines it when it is loaded.

**Cause.** The linker lets a shared library through with undefined symbols. A source is missing from the build, a
library from its link, or the device link that relocatable GPU code needs; or it was built for another Python.

**What to do.** `nvccfix inspect FILE` lists the symbols, demangled, with the likely cause. Add what defines them to the
link. `-Wl,--no-undefined` has the linker report them.
"""

from nvccfix._faults.signature import Signature, Weight

SIGNATURES = (
    Signature(
        "ImportError: ops.so: undefined symbol: _Z12launch_scalePfi",
        r"\.so[.\d]*: undefined symbol: <symbol>",
        meaning="Nothing that the extension was linked with defines {symbol}.",
        advice="Build it again from clean, with this Python and the libraries that it runs with. If the symbol stays "
        "undefined, `nvccfix inspect FILE` tells whose it is.",
        weight=Weight.CONSEQUENCE,
        is_guess=True,
    ),
)
