"""The code needs a newer GPU architecture than the build names.

**Cause.** nvcc's default is old (sm_52 before CUDA 13), or the project's list holds a GPU that its code cannot serve.

**What to do.** Build only for your own GPU. If that one is too old, the code cannot run on it.
"""

from nvccfix._command.architectures import number_of
from nvccfix._faults.advice import name_the_gpu
from nvccfix._faults.facts import Facts
from nvccfix._faults.knowledge import is_among, span
from nvccfix._faults.signature import Evidence, Signature, given
from nvccfix._faults.symptoms import UNKNOWN_NAME

# The first architecture with each intrinsic.
_INTRINSICS = {
    "35": "__ldg __funnelshift_*",
    "53": "__hadd __hsub __hmul __hdiv __hfma* __hneg* __h[a-z][a-z][a-z]2* __h2div __h[gl][te] __heq __hne __hisnan "
    "__hisinf hexp hlog hsqrt hrsqrt hrcp h2exp h2log h2sqrt h2rcp hsin hcos",
    "60": "atomic*_block atomic*_system",
    "61": "__dp4a __dp2a*",
    "70": "__nanosleep __match_*_sync nvcuda nvcuda::wmma wmma",
    "80": "__reduce_*_sync __hmax* __hmin* __bfloat1622float2 __float2bfloat162_rn __floats2bfloat162_rn "
    "__bfloat162bfloat162 __halves2bfloat162 __low2bfloat16 __high2bfloat16 make_bfloat162",
}


def _is_an_intrinsic(evidence: Evidence) -> Facts | None:
    first = next((first for first, names in _INTRINSICS.items() if is_among(evidence.facts.symbol, names)), "")
    cuda = evidence.facts.cuda
    is_in_toolkit = not cuda or span(evidence.facts).has(cuda)
    return evidence.given(architecture=first) if first and is_in_toolkit else None


def _meaning(evidence: Evidence) -> str:
    needed = f"sm_{evidence.facts.architecture} or later" if evidence.facts.architecture else "a newer architecture"
    return f"The code needs {needed}, and the build names an older one."


def _advice(evidence: Evidence) -> str:
    needed, gpu = number_of(evidence.facts.architecture or "0"), evidence.log.gpu
    is_running = evidence.says(r"gpus|devices|runtimeerror|valueerror") or evidence.log.has(r"[/\\]triton[/\\]")
    if is_running or (gpu and int(gpu) < needed):
        which = f"Your GPU is sm_{gpu}" if gpu else "Your GPU is older"
        return f"{which}, and no build helps. Switch off the feature that needs this code, or use a newer GPU."
    return name_the_gpu(evidence, at_least=needed)


SIGNATURES = (
    Signature(
        'k.cu(40): error: identifier "__hdiv" is undefined',
        UNKNOWN_NAME,
        meaning=_meaning,
        advice=_advice,
        when=_is_an_intrinsic,
    ),
    Signature(
        "ptxas k.ptx, line 28; error   : Feature 'cp.async' requires .target sm_80 or higher",
        (
            r"requires \.target sm_<architecture>",
            r"(?<!'\.sync' is )not supported on \.target 'sm_",
            r"only supported (?:for|on) (?:sm|compute)_<architecture>",
            r"only allowed (?:on|for) (?:the )?compute_<architecture>",
            r"error.*requires? (?:at least )?(?:compute capability|sm_?)\s?(?:>=\s?)?<architecture>",
            r"no instance of overloaded function 'atomic(?:add|cas)' matches(?!~\((?:long|int64|c10::|size_t))",
            r"__grid_constant__ annotation is only allowed for architecture compute_<architecture>",
            r"compute capability (?:below|less than|<) <architecture> (?:are|is) not supported",
            r"only supported on gpus with compute capability of at least <architecture>",
            r"no instance of overloaded function '__h(?:add|sub|mul|fma|max|min)\w*' matches",
            r"only supports (?:ampere|hopper|turing) gpus or newer",
            r"error: .*\b(?:requires?|only supports?) (?:an? )?(?:gpus? with )?(?:sm ?[7-9]\d|ampere|hopper)\b",
            r"not supported for the current gpu\. minimum capability: <architecture>",
            r"type fp8e4nv not supported in this architecture",
            r"fp8e4nv data type is not supported on cuda arch . <architecture>",
            r"triton only supports devices of cuda capability >= <architecture>",
            r"more than one conversion function from '(?:const )?(?:__nv_bfloat16|nv_bfloat16)' to",
            r"no suitable user-defined conversion from '(?:__)?nv_bfloat162?' to '(?:const )?__half",
        ),
        meaning=_meaning,
        advice=_advice,
        when=lambda e: not e.is_near(r"without\s'\.sync"),
    ),
    Signature(
        "k.cu(3): error: name must be a namespace name\n  using namespace nvcuda;",
        r"name (must be a namespace name|followed by '::' must be a class or namespace name)~\b(nvcuda|wmma)\b",
        meaning=_meaning,
        advice=_advice,
        when=given(architecture="70"),
    ),
)
