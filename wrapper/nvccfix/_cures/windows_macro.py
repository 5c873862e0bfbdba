"""Keeps the macros `small`, `min` and `max` of the Windows headers out of other people's code.

`small` is undefined again. In C++, `min` and `max` become functions, so `std::max(a, b)` and
`numeric_limits<T>::max()` compile, and so does code that relied on the macros. A file that defines `NOMINMAX` gets
neither. See [old code](old-code.md).
"""

from nvccfix._cures.cure import Cure
from nvccfix._recipe.needs import Headers

_NEED = Headers("windows-macro", is_whole=True, why="keeping the Windows macros small, min and max out of the code")

CURE = Cure(lambda problem, build: [_NEED], enabled=lambda build: [_NEED])
