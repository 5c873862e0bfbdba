"""How compilers spell a C++ standard."""

WORKING_NAMES = {"98": "03", "0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23", "2c": "26", "latest": "99"}


def year_of(standard: str) -> int | None:
    """Reads a C++ standard's year: 17 for `gnu++1z`. None for a C standard, or for one that is not known."""
    _, is_cxx, year = standard.lower().partition("++")
    year = WORKING_NAMES.get(year, year)
    return int(year) if is_cxx and year.isdecimal() else None
