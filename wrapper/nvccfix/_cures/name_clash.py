"""Keeps C++20's `lerp` in `std`, and NVTX out of Thrust and CUB, as they were before.

A profile then lacks the ranges around Thrust's and CUB's algorithms. The cure also comes with that of an earlier
failure, if a PyTorch extension defines a `lerp`.

**Holds back** from a file that says `using namespace std`, whose calls of `lerp` stay ambiguous.
"""

import re

from nvccfix._base.programs import WINDOWS
from nvccfix._cures._sources import source_texts
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import Headers

_OWN_LERP = re.compile(r"\b(float|double)\s+lerp\s*\(\s*(const\s+)?\1\b")
_NEED = Headers("name-clash", is_whole=True, why="keeping C++20's lerp and Thrust's NVTX away from the project's own")


def _alongside(build: Build) -> Needs:
    """Foresees a clash that would cost minutes to find by failing."""
    return [_NEED] if not WINDOWS and build.torch and any(map(_OWN_LERP.search, source_texts(build))) else []


CURE = Cure(lambda problem, build: [_NEED], enabled=lambda build: [_NEED], alongside=_alongside)
