"""The code uses something that this CUDA, or this cuDNN or TensorRT, has removed.

**Cause.** CUDA 12 dropped texture references; CUDA 13 dropped fields of `cudaDeviceProp`, the `cudaThread` calls and
parts of CUB and Thrust, and changed a few signatures. cuDNN 8 and TensorRT 8 and 10 dropped calls of their own.

**What to do.** Build with the last release that had it, or update the project.
"""

from nvccfix._base.messages import FETCH, RUN
from nvccfix._base.releases import dotted
from nvccfix._faults.advice import install_toolkit
from nvccfix._faults.facts import Facts
from nvccfix._faults.knowledge import is_among, span
from nvccfix._faults.signature import Evidence, Signature, given
from nvccfix._faults.symptoms import MISSING_HEADER, MISSING_LIBRARY, MISSING_PACKAGE, UNKNOWN_NAME, UNRESOLVED_SYMBOL

_WARP_CALLS = "__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all"
# By the last release that had them. The generated table lacks the members of namespaces, and nvcc's own built-ins.
_GONE = {
    (10, 2): "cudaPointerAttributes::memoryType cudaPointerAttributes::isManaged",
    (11, 8): "texture surface textureReference surfaceReference CUtexref *::pinned_allocator thrust::*::experimental "
    "*int_as_float float_as_*int *int2float float2int float2uint mul24 umul24 mulhi mul64hi saturate "
    "thrust/system/cuda/experimental/pinned_allocator.h math_functions.hpp",
    (12, 9): "CUFFT_INCOMPLETE_PARAMETER_LIST CUFFT_PARSE_ERROR CUFFT_LICENSE_ERROR cudaEventElapsedTime_v2 "
    "cudaGraph*_v[23] cudaStream*Capture*_v[23] cudaMem*_v2 *::this_multi_grid "
    "*cub::*InputIterator *cub::DiscardOutputIterator *cub::Sum *cub::Max *cub::Min *cub::Equality *cub::Inequality "
    "*cub::Difference *cub::Division *cub::CTA_SYNC* *cub::LaneId *cub::LaneMask* *cub::WarpId *cub::WARP_* *cub::If "
    "*cub::Equals *cub::Int2Type *cub::FpLimits *cub::DivideAndRoundUp *cub::GridBarrier *cub::DeviceSpmv "
    "CUB_MAX CUB_MIN CUB_QUOTIENT_* CUB_ROUND_*_NEAREST thrust::*ary_function thrust::*ary_negate thrust::not[12] "
    "thrust::identity thrust::optional thrust::nullopt thrust::null_type thrust::void_t thrust::async thrust::future "
    "nppGetStreamContext",
}
_WITH_A_SHIM = (
    "cudaDeviceProp::* cudaThread* texture textureReference cudaBindTexture* cudaUnbindTexture cudaGetTexture* CUFFT_* "
    "*cub::Sum *cub::M?? *cub::*Iterator thrust::*ary_function thrust::identity *int_as_float float_as_*int *mul24 "
    "saturate cub/iterator/[cd]* cub/iterator/transform* thrust/optional.h thrust/limits.h *pinned_allocator* "
    "*_functions.h* cuda_*_types.h"
)
CUDNN_ALGORITHM_NAMES = (
    "CUDNN_CONVOLUTION_*_SPECIFY_WORKSPACE_LIMIT CUDNN_CONVOLUTION_*_PREFER_FASTEST CUDNN_CONVOLUTION_*_NO_WORKSPACE "
    "cudnnGetConvolution*Algorithm cudnnConvolution*Preference_t"
)
_OF_CUDNN = (
    f"{CUDNN_ALGORITHM_NAMES} cudnnSetRNNDescriptor cudnnSetRNNDescriptor_v[56] "
    "cudnnRNNForwardInference* cudnnRNNForwardTraining* cudnnRNNBackwardData cudnnRNNBackwardWeights "
    "cudnnGetRNNWorkspaceSize cudnnGetRNNParamsSize cudnnGetRNNLinLayer* cudnnGetRNNTrainingReserveSize"
)
_OF_TENSORRT = (
    "*I[A-Z]*::destroy *::setMaxWorkspaceSize *::setMaxBatchSize *::getMaxBatchSize *::buildCudaEngine *::enqueueV2 "
    "*::buildEngineWithConfig *ICudaEngine::getBinding* *ICudaEngine::getNbBindings *ICudaEngine::bindingIsInput "
    "*IExecutionContext::enqueue *IExecutionContext::?etBindingDimensions *INetworkDefinition::addConvolution "
    "*INetworkDefinition::addFullyConnected *INetworkDefinition::addPooling *Layer::setStride *Layer::setPadding "
    "*IBuilder::createNetwork *INetworkDefinition::addDeconvolution "
    "*DimsCHW *DimsNCHW *IPluginFactory *::setFp16Mode NvCaffeParser.h NvUffParser.h"
)


def _is_gone(evidence: Evidence) -> Facts | None:
    facts, name = evidence.facts, evidence.facts.symbol or evidence.facts.header
    if is_among(name, _WARP_CALLS):
        return facts
    last = span(facts).last or next((last for last, names in _GONE.items() if is_among(name, names)), None)
    if name in ("texture", "surface") and not evidence.says(r"template|\.cuh?\b"):
        return None
    is_anothers = facts.header.startswith("CL/") or name.startswith("__")
    if not last or is_anothers or (facts.cuda and facts.cuda <= last):
        return None
    return evidence.given(needed_cuda=last)


def _meaning(evidence: Evidence) -> str:
    facts = evidence.facts
    name = facts.header or facts.symbol or facts.library
    if facts.needed_cuda:
        return f"The code uses {name} in a form that CUDA {dotted(facts.needed_cuda)} was the last to have."
    return f"The code uses {name} without a mask, which GPUs from sm_70 on do not have."


def _advice(evidence: Evidence) -> str:
    if evidence.facts.needed_cuda:
        return install_toolkit(evidence, "or earlier")
    return "Use the `_sync` form, with the mask 0xffffffff."


def _repair(evidence: Evidence) -> str:
    """Gives the command that repairs a removed name, if there is one.

    What no header can bring back takes an older toolkit, and none before 11.4 can be fetched.
    """
    facts, name = evidence.facts, evidence.facts.symbol or evidence.facts.header
    has_shim = facts.component == "nvtx" or any(is_among(name, names) for names in (_WARP_CALLS, _WITH_A_SHIM))
    return RUN if has_shim else FETCH if facts.needed_cuda and facts.needed_cuda >= (11, 4) else ""


def _refusal(evidence: Evidence) -> str:
    construct = " ".join(evidence.captured.get("construct", "").split())
    return f"nvccfix's headers cannot imitate this use of {evidence.facts.symbol}: {construct}."


# nvcc does not name a missing template, but shows the line that uses it.
_IN_THE_ECHO = (
    r"error: (?:(?:qualified|type) name is not allowed|expected an expression)\n.*?"
    r"(?P<symbol>cub::(?:\w+putiterator|if|equals|int2type|fplimits)|thrust::(?:identity|optional))\s?[<]"
)

SIGNATURES = (
    Signature(
        'k.cu(4): error: static assertion failed with "nvccfix: surface cannot be imitated here (a surface reference); '
        'the last CUDA that builds it is 11.8"',
        r"nvccfix: (?P<symbol>\w+) cannot be imitated here \((?P<construct>[^()]*)\); the last cuda that builds it is "
        r"<needed_cuda>",
        meaning=_refusal,
        advice=_advice,
        repair=FETCH,
    ),
    Signature(
        'k.cu(4): error: class "cudaDeviceProp" has no member "clockRate"',
        (_IN_THE_ECHO, *UNKNOWN_NAME, *MISSING_HEADER, *UNRESOLVED_SYMBOL, *MISSING_LIBRARY, *MISSING_PACKAGE),
        meaning=_meaning,
        advice=_advice,
        repair=_repair,
        when=_is_gone,
    ),
    Signature(
        "ptxas k.ptx, line 9; error   : Instruction 'shfl' without '.sync' is not supported on .target sm_70 and "
        "higher",
        r"instruction '(?P<symbol>shfl|vote)' without '\.sync' is not supported",
        meaning=_meaning,
        advice=_advice,
        repair=RUN,
    ),
    Signature(
        'k.cu(3): error: no suitable constructor exists to convert from "int" to "cudaMemLocation"',
        (
            r"error.*(?:int|cudevice)\b.* to '(?P<symbol>(?:cuda|cu)memlocation)",
            r"error.*incompatible type for argument \d of '(?P<symbol>cu(?:da)?mem(?:advise|prefetchasync))",
            r"error.*(?P<symbol>cuctxcreate(?:params|_v4))",
            r"error.*too few arguments.*(?P<symbol>cudamemprefetchasync|cudagraph(?:get\w+|add(?:node|dependencies)))",
            r"too few arguments in function call\n.*(?P<symbol>cuctxcreate|cu(?:da)?(?:memprefetchasync|graph\w+|"
            r"stream\w+capture\w+))",
            r"error.*(?P<symbol>cu(?:da)?graphedgedata)",
            r"too few arguments in function call\n.*(?P<symbol>cugetprocaddress)",
        ),
        meaning=_meaning,
        advice=_advice,
        repair=RUN,
        when=given(needed_cuda=(12, 9)),
    ),
    Signature(
        'error: calling a __host__ function("cudaDeviceSynchronize") from a __global__ function("k") is not allowed',
        r"calling a __host__ function\('(?P<symbol>cudadevicesynchronize)",
        meaning="The code waits for child kernels on the device, which CUDA 12 removed.",
        advice="For GPUs before sm_90, add `-DCUDA_FORCE_CDP1_IF_SUPPORTED`.",
        repair=RUN,
        when=given(needed_cuda=(11, 8)),
    ),
    Signature(
        "CMake Error at cuda.cmake:70 (message):\n  Failed to find nvToolsExt",
        (r"failed to find (?P<library>nvtoolsext)", r"(?P<library>cuda::nvtoolsext)' but the target"),
        meaning="The build wants the nvToolsExt library, which newer toolkits lack: NVTX 3 is only headers.",
        advice="Install a newer PyTorch or project, or use CUDA 12.4 or earlier (11.8 on Windows).",
    ),
    Signature(
        "error: ‘CUDNN_CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT’ undeclared (first use in this function)",
        UNKNOWN_NAME,
        meaning="The code uses calls that this cuDNN has removed.",
        advice="Update the project, build it without cuDNN, or install the cuDNN major version that its README names.",
        repair=lambda e: RUN if is_among(e.facts.symbol, CUDNN_ALGORITHM_NAMES) else "",
        when=lambda e: is_among(e.facts.symbol, _OF_CUDNN),
    ),
    Signature(
        "error: ‘class nvinfer1::ICudaEngine’ has no member named ‘getBindingIndex’",
        (*UNKNOWN_NAME, *MISSING_HEADER),
        meaning="The code uses calls that this TensorRT has removed.",
        advice="Update the project, or install the TensorRT major version that its README names.",
        when=lambda e: is_among(e.facts.symbol or e.facts.header, _OF_TENSORRT) and e.given(component="tensorrt"),
    ),
    Signature(
        'error: exception specification for virtual function "nvinfer1::YoloLayerPlugin::getNbOutputs" is incompatible',
        r"(exception specification for virtual function|looser (throw specifier|exception specification)).*nvinfer1::",
        meaning="The plugin was written for TensorRT 7. From 8 on, the functions that it overrides are `noexcept`.",
        advice="Update the project, or install the TensorRT major version that its README names.",
        when=given(component="tensorrt", symbol="nvinfer1::IPluginV2"),
    ),
    Signature(
        "error: too few arguments to function ‘cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolution",
        r"too (?:few|many) arguments to function '(?:\w+ )?(?P<symbol>(?:cudnn|cublas|cusparse|cuda|cu)[a-z]\w+)",
        meaning="The code calls {symbol} with the arguments of another version of the library.",
        advice="Update the project, or install the version that its README names.",
        when=lambda e: e.facts.component,
        is_guess=True,
    ),
    Signature(
        'error: function "atomicAdd(double *, double)" has already been defined',
        r"function '(?P<symbol>atomicadd|__hmax\w*|__hmin\w*)\([^\n]*' has already been defined",
        meaning="The code was written for an older CUDA, and defines its own {symbol}, which this one has.",
        advice="Remove the project's definition, or put it under a test of `__CUDA_ARCH__`.",
        repair=lambda e: RUN if e.says(r"atomicadd\(double") else "",
    ),
    Signature(
        "tmpxft_0000209a_00000000-6_k.cudafe1.cpp:(.text+0xed): undefined reference to `__cxa_guard_acquire'",
        r"undefined reference to '(?P<symbol>__cxa_guard_acquire)",
        meaning="From CUDA 13 on, the code that launches a kernel needs the C++ library, and plain gcc does not "
        "link it.",
        advice="Add `-lstdc++` to the link.",
        repair=RUN,
        when=lambda e: e.is_near("cudafe1|__device_stub__") and e.given(needed_cuda=(12, 9)),
    ),
    Signature(
        'k.cu(4): error: a reference of type "int &" cannot be initialized with a value of type '
        '"nvccfix::texture_setting<int, int>"',
        (
            r"error.*nvccfix::(typed_texture|texture_setting|this_file|slot)",
            r"error: no operator~operand types are.*nvccfix::texture_setting",
            r"error: expression must have a constant value\n(?:.*nvccfix::fetched|\s*\), &$)",
            r"error.*texturereference::texturereference",
        ),
        meaning="The code uses a texture reference in a way that nvccfix's stand-in for one cannot follow.",
        advice=_advice,
        repair=FETCH,
        when=given(symbol="textureReference", needed_cuda=(11, 8)),
    ),
    Signature(
        'k.cu(3): error: cannot determine which instance of function template "cudaThreadExit" is intended',
        (
            r"which instance of (?:function template|overloaded function) '(?P<symbol>cuda(?:thread|mem|stream)\w+)",
            r"error: (?:address of overloaded function|unable to deduce 'auto).*\n.*\b(?P<symbol>cudathread\w+)",
            r"error.*no member (?:named )?'nvccfix_(?P<symbol>cu\w+)",
        ),
        meaning="The code calls {symbol} through a pointer, which nvccfix's headers cannot follow.",
        advice=_advice,
        repair=FETCH,
        when=given(needed_cuda=(12, 9)),
    ),
)
