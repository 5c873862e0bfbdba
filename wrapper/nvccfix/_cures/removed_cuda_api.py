"""Supplies what CUDA 12 and 13 removed, on top of what took its place.

That is the old fields of `cudaDeviceProp`, `cudaThread*`, the old signatures of prefetch, advise, graph calls and
`cuCtxCreate`, cuFFT's error names, `nvToolsExt`, CUB's and Thrust's functors and iterators, texture references, warp
calls without a mask, and cuDNN 7's choice of a convolution's algorithm. For a name whose behaviour cannot be kept, the
build moves to a toolkit that still has it, if one is installed or `--fetch` is given.
[Old code](old-code.md) lists both kinds.
"""

import re

from nvccfix._base.releases import Version
from nvccfix._base.spans import span_of
from nvccfix._checks.problem import Problem
from nvccfix._cures._old_names import PARTS, part_of
from nvccfix._cures._sources import parts_in_force, source_texts
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._recipe.needs import Headers

_CURE = "removed-cuda-api"

_PLAINLY_GONE = {
    (12, 0): re.compile(r"(?m)^\s*(?:static\s+)?texture\s*<"),
    (13, 0): re.compile(r"\bcudaThreadSynchronize\s*\("),
}


def _after(problem: Problem, build: Build) -> Needs:
    facts = problem.facts
    name = facts.symbol or facts.header or facts.library
    part = part_of(name)
    if facts.component == "tensorrt":
        return []  # no toolkit brings back TensorRT's names, and the fault's advice says what does
    if not part and "cudnn" in name.lower():
        raise Declined(f"{name} is from an older cuDNN, and no header can bring it back; build without cuDNN or with 7")
    if part == "waiting" and part in parts_in_force(build, _CURE):
        raise Declined("from sm_90 on, a kernel cannot wait for the kernels that it starts; build only for older GPUs")
    if name and not part:
        return _older_toolkit(name, build)
    if part == "textures" and problem.circumstances.defeated_textures:
        return _older_toolkit("textureReference", build)
    return _headers(build, {part} - {""})


def _alongside(build: Build) -> Needs:
    """Gives code that is old enough for another cure's headers these too, if it plainly has a removed name."""
    cures = {need.name for need in build.recipe.every(Headers)}
    if _CURE in cures or not cures & {"missing-include", "removed-torch-api"}:
        return []
    signs = [sign for since, sign in _PLAINLY_GONE.items() if (build.cuda or (0, 0)) >= since]
    is_needed = any(sign.search(text) for text in source_texts(build) for sign in signs)
    return _headers(build, set()) if is_needed else []


def _headers(build: Build, needed: set[str]) -> Needs:
    found = needed | parts_in_force(build, _CURE)
    for text in source_texts(build):
        found |= {key for key, part in PARTS.items() if key not in found and part.sign and part.sign.search(text)}
    parts = [part for key, part in PARTS.items() if key in found]
    why = f"supplying what CUDA removed: {'; '.join(part.title for part in parts) or 'its old calls and names'}"
    caveats = "; ".join(part.caveat for part in parts if part.caveat)
    return [Headers(_CURE, tuple(sorted(found)), why=why, note=caveats)]


def _older_toolkit(name: str, build: Build) -> Needs:
    why = f"the code uses {name} in a way that no header can bring back"
    if newest := _last_release_with(name, build):
        return [build.toolkit(why, newest=newest)]
    raise Declined(f"{why}; it needs a change to the source")


def _last_release_with(name: str, build: Build) -> Version | None:
    if re.match(r"surf(ace|[123]D|Cubemap)", name):
        return 11, 8
    span = span_of(name) or span_of(f"cudaDeviceProp::{name}")
    if span and span.last:
        return span.last
    # CUDA 12.9 has everything that 13 removed.
    return (12, 9) if (build.cuda or (13, 0)) >= (13, 0) and part_of(name) != "warps" else None


CURE = Cure(_after, enabled=lambda build: _headers(build, set()), alongside=_alongside)
