"""Links with the system's linker in place of the one in conda's `compiler_compat`.

conda's Python has every extension built with `-B .../compiler_compat`. The `ld` there does not search the system's
folders for the libraries that other libraries need, and an old one cannot read a new system's. The usual advice is to
delete it; nvccfix passes it over for this build and leaves the environment as it is.

conda's own compilers must keep their linker, which goes with their C library. It is told to leave to the loader what
shared libraries need.
"""

from nvccfix._base.programs import WINDOWS
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import SystemLinker


def _enabled(build: Build) -> Needs:
    why = "linking with the system's ld, or else letting conda's leave to the loader what shared libraries need"
    return [] if WINDOWS else [SystemLinker(why=why)]


CURE = Cure(lambda problem, build: _enabled(build), enabled=_enabled)
