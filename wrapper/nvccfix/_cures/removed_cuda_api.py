"""Supplies what CUDA 12 and 13 removed, on top of what took its place.

That is the old fields of `cudaDeviceProp`, `cudaThread*`, the old signatures of prefetch, advise, graph calls and
`cuCtxCreate`, cuFFT's error names, `nvToolsExt`, CUB's and Thrust's functors and iterators, texture references, warp
calls without a mask, and cuDNN 7's choice of a convolution's algorithm.

Headers can only imitate texture references and warp calls, so for those the build gets a toolkit that has the real
thing, if one is installed or `--fetch` is given and it [serves the GPU](toolkits.md#old-code). A name whose behaviour
cannot be kept at all always takes such a toolkit. [Old code](old-code.md) lists both kinds.
"""

import re
from dataclasses import dataclass, field

from nvccfix._base.releases import Version
from nvccfix._base.spans import span_of
from nvccfix._checks.problem import Problem
from nvccfix._cures._old_names import PARTS, part_of
from nvccfix._cures._sources import parts_in_force, source_texts
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._faults.facts import Facts
from nvccfix._recipe.needs import Headers, OldBehaviour

_CURE = "removed-cuda-api"

_PLAINLY_GONE = {
    (12, 0): re.compile(r"(?m)^\s*(?:static\s+)?texture\s*<"),
    (13, 0): re.compile(r"\bcudaThreadSynchronize\s*\("),
}
# A file that has one of these beside the old form has been ported, and keeps that form for old toolkits.
_PORTED = {
    "textures": re.compile(r"cudaTextureObject_t"),
    "warps": re.compile(r"__(?:shfl\w*|any|all|ballot)_sync|\b(?:shfl|vote)\.sync"),
}
_WARP_CALL_IN_PTX = re.compile(r"\b(shfl|vote)\.(?:up|down|bfly|idx|all|any|uni|ballot)\.")
# Compiled as for Pascal, such code would fail or, worse, be left out.
_FOR_LATER_GPUS = re.compile(
    r"CUDA_ARCH(?:__)?\)?\s*(?:[<>=]=?\s*\(?\s*(?:6[1-9]|[7-9]\d|1\d\d)0|>\s*600|[<>=]=?\s*[A-Za-z_])"
    r"|[<\"](?:mma\.h|cuda_bf16\.h|cuda_fp8\.h|cuda_pipeline\.h|cutlass/|cute/)|\b__dp[24]a"
)


@dataclass
class _Sources:
    """What a project's sources show. `unported` are those of its `parts` that it has only in the old form."""

    parts: set[str] = field(default_factory=set)
    unported: set[str] = field(default_factory=set)
    warp_calls_in_ptx: set[str] = field(default_factory=set)
    knows_later_gpus: bool = False

    @property
    def suit_pascal(self) -> bool:
        """Tells whether the warp calls are in sight, and nothing beside them would be lost under compute_60."""
        return bool("warps" in self.parts or self.warp_calls_in_ptx) and not self.knows_later_gpus


def _after(problem: Problem, build: Build) -> Needs:
    facts = problem.facts
    name = facts.symbol or facts.header or facts.library
    part = part_of(name)
    if facts.component == "tensorrt":
        return []  # no toolkit brings back TensorRT's names, and the fault's advice says what does
    if not part and "cudnn" in name.lower():
        raise Declined(f"{name} is from an older cuDNN, and no header can bring it back; build without cuDNN or with 7")
    supplied = build.seen.supplied
    has_failed = bool(part) and (part if PARTS[part].is_listed else _CURE) in supplied
    if part == "waiting" and has_failed:
        raise Declined("from sm_90 on, a kernel cannot wait for the kernels that it starts; build only for older GPUs")
    if name and (not part or (has_failed and facts.needed_cuda)):
        return _older_toolkit(name, facts, build)
    sources = _read(build)
    if name in ("shfl", "vote") and (has_failed or name in sources.warp_calls_in_ptx):
        return _real_warp_calls(name, sources, build)
    return _needs({part} - {""}, sources, build)


def _enabled(build: Build) -> Needs:
    return [headers_for(_read(build).parts | parts_in_force(build, _CURE))]


def _alongside(build: Build) -> Needs:
    """Gives code that is old enough for another cure's headers these too, if it plainly has a removed name."""
    cures = {need.name for need in build.recipe.every(Headers)}
    if _CURE in cures or build.recipe.find(OldBehaviour) or not cures & {"missing-include", "removed-torch-api"}:
        return []
    signs = [sign for since, sign in _PLAINLY_GONE.items() if (build.cuda or (0, 0)) >= since]
    is_needed = any(sign.search(text) for text in source_texts(build) for sign in signs)
    return _needs(set(), _read(build), build) if is_needed else []


def _read(build: Build) -> _Sources:
    sources = _Sources()
    for text in source_texts(build):
        unseen = (key for key in PARTS if key not in sources.parts or key in _PORTED.keys() - sources.unported)
        parts = {key for key in unseen if (sign := PARTS[key].sign) and sign.search(text)}
        sources.parts |= parts
        sources.unported |= {key for key in parts & _PORTED.keys() if not _PORTED[key].search(text)}
        if "asm" in text and not _PORTED["warps"].search(text):
            sources.warp_calls_in_ptx.update(_WARP_CALL_IN_PTX.findall(text))
        sources.knows_later_gpus = sources.knows_later_gpus or bool(_FOR_LATER_GPUS.search(text))
    return sources


def _needs(shown: set[str], sources: _Sources, build: Build) -> Needs:
    """Chooses between the compatibility headers and the old behaviour itself.

    `shown` are the parts that the log asks for. The headers come as such only where nothing has to be imitated.
    """
    parts = shown | sources.parts | parts_in_force(build, _CURE)
    real = (shown & _PORTED.keys() | sources.unported) - (set() if sources.suit_pascal else {"warps"})
    if _CURE in build.settings.enabled or not (real or build.recipe.find(OldBehaviour)):
        return [headers_for(parts)]
    is_on_old_toolkit = build.recipe.find(OldBehaviour) and (build.cuda or (13, 0)) < (13, 0)
    if is_on_old_toolkit and shown - real:  # it lacks this as well
        return [headers_for(shown | parts_in_force(build, _CURE))]
    return [_old_behaviour(parts, real, build)]


def _old_behaviour(parts: set[str], real: set[str], build: Build, cannot_be_imitated: bool = False) -> OldBehaviour:
    own = build.toolkit("")
    return OldBehaviour(
        tuple(sorted(parts | real)), tuple(sorted(real)), cannot_be_imitated, own.instead_of, own.pytorch
    )


def _real_warp_calls(name: str, sources: _Sources, build: Build) -> Needs:
    if sources.suit_pascal:
        return [_old_behaviour(sources.parts, {"warps", *sources.unported}, build, cannot_be_imitated=True)]
    why = f"the code uses {name} without .sync in PTX, which no header reaches"
    if (build.cuda or (0, 0)) > (12, 9):
        return [build.toolkit(why, newest=(12, 9))]  # enough if the project's list has only GPUs before Volta
    raise Declined(f"{why}, and code for later GPUs might be lost under compute_60; change it to {name}.sync")


def headers_for(names: set[str]) -> Headers:
    """Makes the need of these parts of the headers, with all that the user must be told of them."""
    parts = [part for key, part in PARTS.items() if key in names]
    why = f"supplying what CUDA removed: {'; '.join(part.title for part in parts) or 'its old calls and names'}"
    caveats = "; ".join(part.caveat for part in parts if part.caveat)
    return Headers(_CURE, tuple(sorted(names)), why=why, note=caveats)


def _older_toolkit(name: str, facts: Facts, build: Build) -> Needs:
    why = f"the code uses {name} in a way that no header can bring back"
    if newest := facts.needed_cuda or _last_release_with(name, build):
        return [build.toolkit(why, newest=newest)]
    raise Declined(f"{why}; it needs a change to the source")


def _last_release_with(name: str, build: Build) -> Version | None:
    if re.match(r"surf(ace|[123]D|Cubemap)", name):
        return 11, 8
    span = span_of(name) or span_of(f"cudaDeviceProp::{name}")
    if span and span.last:
        return span.last
    # CUDA 12.9 has everything that 13 removed.
    return (12, 9) if (build.cuda or (13, 0)) >= (13, 0) else None


CURE = Cure(_after, enabled=_enabled, alongside=_alongside)
