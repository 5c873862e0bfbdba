"""Turns a C++ symbol back into its declaration."""

import sys

_LONGEST_SYMBOL = 2000  # the demangler recurses, and a damaged file may hold anything


def demangled(symbol: str) -> str:
    """Turns a symbol in gcc's or Microsoft's scheme into its declaration. Any other symbol stays as it is."""
    if not symbol.startswith(("_Z", "?")) or not symbol.isascii() or len(symbol) > _LONGEST_SYMBOL:
        return symbol
    try:
        if sys.version_info >= (3, 11):
            from pycxxfilt import demangle
        else:
            from pydemumble import demangle
        return demangle(symbol) or symbol
    except (ImportError, ValueError):  # some systems get neither, for want of a wheel
        return symbol
