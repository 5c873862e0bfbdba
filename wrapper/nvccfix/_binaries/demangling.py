"""Turns a C++ symbol back into its declaration."""

_LONGEST_SYMBOL = 2000  # the demangler recurses, and a damaged file may hold anything


def demangled(symbol: str) -> str:
    """Takes gcc's and Microsoft's schemes. Any other symbol stays as it is."""
    try:
        from pydemumble import demangle
    except ImportError:  # it has no wheel for some systems
        return symbol
    is_mangled = symbol.startswith(("_Z", "?")) and symbol.isascii() and len(symbol) <= _LONGEST_SYMBOL
    return (demangle(symbol) if is_mangled else "") or symbol
