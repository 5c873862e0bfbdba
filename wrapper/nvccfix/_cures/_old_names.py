"""Which part of removed-cuda-api's headers supplies which old name."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from nvccfix._base.releases import Version
from nvccfix._faults.catalogue.removed_cuda_api import CUDNN_ALGORITHM_NAMES


@dataclass(frozen=True)
class HeaderPart:
    """One part of the compatibility headers, which supplies a group of old names.

    title:       for the user, after "supplying".
    names:       patterns of its names without their scope, and of its headers, divided by blanks.
    sign:        what shows in a source that it needs the part.
    is_listed:   a build with a list of parts gets it only if it is on the list. The others always come.
    imitates:    the last CUDA that had the real thing, where the headers can only imitate it.
    rebuilds:    an object compiled without the headers, or without the part, may be wrong beside one with it.
    caveat:      what the user must be told.
    """

    title: str
    names: str
    sign: re.Pattern[str] | None = None
    is_listed: bool = False
    imitates: Version | None = None
    rebuilds: bool = False
    caveat: str = ""


_FIELDS = (
    "clockRate memoryClockRate deviceOverlap kernelExecTimeoutEnabled computeMode singleToDoublePrecisionPerfRatio "
    "maxTexture1DLinear cooperativeMultiDeviceLaunch"
)
_INTRINSICS = (
    "float_as_int float_as_uint int_as_float uint_as_float float2int float2uint int2float uint2float mul24 umul24 "
    "saturate"
)

PARTS = {
    "textures": HeaderPart(
        "texture references",
        "texture textureReference cudaBindTexture* cudaUnbindTexture cudaGetTextureAlignmentOffset "
        "cudaGetTextureReference tex1D* tex2D tex2D[LG]* tex3D* texCubemap*",
        re.compile(r"\btexture\s*<|\bcudaBindTexture"),
        is_listed=True,
        imitates=(11, 8),
        rebuilds=True,  # an older object frees an array without telling the reference that is bound to it
        caveat="texture references are imitated with texture objects, and each binding waits for the GPU",
    ),
    "warps": HeaderPart(
        "warp calls without a mask",
        "__shfl __shfl_up __shfl_down __shfl_xor __any __all __ballot shfl vote",
        re.compile(r"\b__(?:shfl(?:_up|_down|_xor)?|any|all|ballot)\s*\("),
        imitates=(12, 9),  # with -gencode arch=compute_60,code=sm_NN
        caveat="code written for GPUs before Volta may rely on the threads of a warp running in step, which they no "
        "longer do; check its results",
    ),
    "properties": HeaderPart(
        "the old fields of cudaDeviceProp",
        f"cudaDeviceProp {_FIELDS}",
        re.compile(rf"(?:\.|->)\s*(?:{'|'.join(_FIELDS.split())})\b"),
        is_listed=True,
        rebuilds=True,  # an older object fills the struct without them
    ),
    "intrinsics": HeaderPart(
        "intrinsics without underscores",
        _INTRINSICS,
        re.compile(rf"\b(?:{'|'.join(_INTRINSICS.split())})\s*\("),
        is_listed=True,
    ),
    "atomics": HeaderPart(
        "room for the project's own atomicAdd",
        "atomicAdd",
        re.compile(r"\bdouble\s+atomicAdd\s*\(\s*double\b"),
        is_listed=True,
    ),
    "cudnn": HeaderPart("cuDNN 7's choice of algorithms", CUDNN_ALGORITHM_NAMES, is_listed=True),
    "waiting": HeaderPart(
        "a kernel's wait for the kernels that it starts",
        "cudaDeviceSynchronize",
        is_listed=True,
        rebuilds=True,  # kernels that start kernels in the old way and in the new cannot call each other
        caveat="a kernel waits for the kernels that it starts, so the result will NOT run on sm_90 or later",
    ),
    "runtime": HeaderPart(
        "the runtime's old calls",
        "cudaThread* cudaMemPrefetchAsync* cudaMemAdvise* cudaMemLocation cudaStreamGetCaptureInfo* "
        "cudaStreamUpdateCaptureDependencies* cudaGraphGetEdges* cudaGraphAddNode* cudaGraph*Dependencies* "
        "cudaGraphNodeGetDependentNodes* cudaGraphEdgeData cudaEventElapsedTime_v2 "
        "cudaDevAttrMaxTimelineSemaphoreInteropSupported "
        "cuda_surface_types.h cuda_texture_types.h math_functions.hpp surface_functions.h texture_fetch_functions.h",
    ),
    "driver": HeaderPart(
        "the driver's old calls",
        "cuCtxCreate cuCtxCreate_v4 CUctxCreateParams cuMemPrefetchAsync* cuMemAdvise* CUmemLocation "
        "cuGraphGetEdges* cuGraphAddNode* cuGraph*Dependencies* cuGraphNodeGetDependentNodes* CUgraphEdgeData "
        "cuGetProcAddress cuGetProcAddress_v2",
    ),
    "libraries": HeaderPart(
        "the old names of CUDA's libraries",
        "CUFFT_INCOMPLETE_PARAMETER_LIST CUFFT_PARSE_ERROR CUFFT_LICENSE_ERROR *nvToolsExt* __cxa_guard_*",
    ),
    "cub": HeaderPart(
        "CUB's old names",
        "Sum Difference Division Equality Inequality Max Min Int2Type Equals If FpLimits DivideAndRoundUp LaneId "
        "WarpId LaneMask[LG][te] CTA_SYNC* WARP_SYNC WARP_ANY WARP_ALL WARP_BALLOT CUB_MAX CUB_MIN CUB_QUOTIENT_* "
        "CUB_ROUND_*_NEAREST ConstantInputIterator CountingInputIterator TransformInputIterator DiscardOutputIterator "
        "cub/iterator/constant_input_iterator.cuh cub/iterator/counting_input_iterator.cuh "
        "cub/iterator/discard_output_iterator.cuh cub/iterator/transform_input_iterator.cuh",
    ),
    "thrust": HeaderPart(
        "Thrust's old names",
        "unary_function binary_function identity unary_negate binary_negate not1 not2 optional nullopt "
        "pinned_allocator thrust/limits.h thrust/optional.h thrust/system/cuda/experimental/pinned_allocator.h",
    ),
}


def part_of(name: str) -> str:
    """Finds the part that supplies a symbol, a header or a library; empty if none does."""
    bare = name.rpartition("::")[2]
    return next((key for key, part in PARTS.items() if any(fnmatchcase(bare, each) for each in part.names.split())), "")
