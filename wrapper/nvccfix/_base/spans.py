"""When CUDA's headers and identifiers came and went.

From 11.7 on, `spans.txt` has those of the runtime, the driver and CCCL, read from NVIDIA's wheels. What is older, or
belongs to a library, is listed here, and is second-hand.
"""

from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nvccfix._base.releases import Version


class Span(NamedTuple):
    """The releases of CUDA that have a header or an identifier.

    `first` is None for a name older than the table, and `last` for one that the newest release still has.
    """

    first: Version | None
    last: Version | None

    def has(self, cuda: Version) -> bool:
        return (self.first or cuda) <= cuda <= (self.last or cuda)


_CAME_EARLIER = {
    (9, 0): "cooperative_groups.h mma.h __shfl_sync __shfl_*_sync __ballot_sync __any_sync __all_sync __syncwarp "
    "__activemask cudaLaunchCooperativeKernel",
    (10, 0): "cudaGraph_t cudaGraphExec_t cudaGraphNode_t cudaGraphLaunch cudaGraphInstantiate cudaStreamBeginCapture "
    "cudaStreamEndCapture cudaStreamIsCapturing cudaLaunchHostFunc __nanosleep nvtx3/nvToolsExt.h",
    (10, 1): "cublasLt.h cudaStreamCaptureMode* cusparseSpMV cusparseSpMM cusparseSpMatDescr_t",
    (10, 2): "cudaGraphExecUpdate cuMemCreate cuMemMap cuMemAddressReserve CUmemGenericAllocationHandle "
    "cuda/atomic cuda/std/atomic cuda/std/type_traits",
    (11, 0): "cuda_bf16.h __nv_bfloat16 __nv_bfloat162 nv_bfloat16 nv_bfloat162 __float2bfloat16 __bfloat162float "
    "CUDA_R_16BF cuda_pipeline.h cuda_awbarrier.h cuda/barrier cooperative_groups/reduce.h "
    "cooperative_groups/memcpy_async.h cub/cub.cuh __reduce_*_sync __hmax __hmin __hmax2 __hmin2 "
    "cublasComputeType_t CUBLAS_COMPUTE_* CUBLAS_TF32_TENSOR_OP_MATH cudaAccessPolicyWindow",
    (11, 1): "cuda/pipeline",
    (11, 2): "cudaMallocAsync cudaFreeAsync cudaMemPool_t cudaMemPoolCreate cudaDeviceGetDefaultMemPool "
    "cudaMemPoolSetAttribute cuMemAllocAsync cuMemFreeAsync",
    (11, 3): "cudaGetDriverEntryPoint cuGetProcAddress cudaTypedefs.h cusparseSpSV*",
    (11, 4): "cudaGraphInstantiateWithFlags",
}
_WENT = {
    Span(None, (10, 2)): "cusparse?csrmv cusparse?csrmm cusparse?csrmm2 cusparse?csrgemm cusparseXcsrgemmNnz "
    "cusparse?csr2csc cusparse?hybmv cusparseHybMat_t cusparseSolveAnalysisInfo_t",
    Span(None, (11, 8)): "cusparse?csrsv2_* cusparse?csrsm2_* cusparse?csrgemm2* csrsv2Info_t csrsm2Info_t "
    "csrgemm2Info_t cusparse?csr2dense cusparse?dense2csr CUSPARSE_MV_ALG_DEFAULT CUSPARSE_MM_ALG_DEFAULT "
    "CUSPARSE_CSRMV_ALG? CUSPARSE_COOMM_ALG? textureReference surfaceReference",
    Span(None, (12, 8)): "nvToolsExt.h nvToolsExtCuda.h nvToolsExtCudaRt.h",
    Span(None, (12, 9)): "cub::Sum cub::Max cub::Min",
}


@cache
def _generated() -> dict[str, tuple[str, Span]]:
    def version(text: str) -> Version | None:
        major, _, minor = text.partition(".")
        return (int(major), int(minor)) if minor else None

    rows = map(str.split, Path(__file__).with_suffix(".txt").read_text().splitlines()[1:])
    return {name: (kind, Span(version(first), version(last))) for kind, first, last, *names in rows for name in names}


def _is_listed(name: str, patterns: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())


def span_of(name: str) -> Span | None:
    """Gives the releases that have a name. None unless it came or went.

    The name is a header as it is included, an identifier, or one with its scope.
    """
    first, last = _generated().get(name, ("", Span(None, None)))[1]
    library, *inner = name.split("::")  # a member is listed under its library alone, such as cuda::span
    members = (_generated().get(f"{library}::{each}", ("", Span(None, None))) for each in inner)
    first = first or max((span.first for kind, span in members if kind == "member" and span.first), default=None)
    first = first or next((version for version, names in _CAME_EARLIER.items() if _is_listed(name, names)), None)
    if first or last:
        return Span(first, last)
    return next((span for span, names in _WENT.items() if _is_listed(name, names)), None)


def releases_with_cub(version: int) -> Span | None:
    """Gives the releases whose CUB has this CUB_VERSION."""
    return _generated().get(f"CUB_VERSION={version}", ("", None))[1]


def component_of_header(header: str) -> str:
    """Gives `cudart` or `cccl` for a header that some release of them has. A project's `cuda_utils.h` is neither."""
    kind = _generated().get(header, ("",))[0]
    return kind if kind in ("cudart", "cccl") else ""
