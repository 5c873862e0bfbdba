"""The code uses something that came in a later CUDA than the one in use.

**Cause.** An old toolkit, or an old nvcc from the distribution that hides a newer one.

**What to do.** Install the release that the finding names, and point the build at it.
"""

import re

from nvccfix._base.components import COMPONENTS
from nvccfix._base.messages import FETCH
from nvccfix._base.releases import dotted
from nvccfix._faults.advice import install_toolkit
from nvccfix._faults.facts import Facts
from nvccfix._faults.knowledge import is_among, span
from nvccfix._faults.signature import Evidence, Signature, Weight
from nvccfix._faults.symptoms import MISSING_HEADER, MISSING_LIBRARY, UNKNOWN_NAME

# Families that releases keep adding to. A member that the compiler does not know is newer than the toolkit.
_GROWING = (
    "cudaGraph* cudaDevAttr* cudaMemPool* cudaMemAlloc* cudaStreamCapture* cudaStream*Capture* cudaLaunch*Attr* "
    "cudaLaunchKernelEx* cudaLaunchConfig* cudaFuncAttribute* cudaHostRegister?* cudaError?*[a-z] cudaUserObject* "
    "cudaStreamAttr* cudaAccess* cudaFuncSetAttribute CU_[DMFJTLP]* CUDA_R_* CUDA_C_* CUDA_ERROR_* CUtensorMap* "
    "cuTensorMap* CUmem* cuMem[A-Z]* CUlaunch* CUBLASLT_* cublasLt* CUBLAS_[GCTPDM]* cublas*Ex cublasGetStatus* "
    "cublasSetWorkspace* CUSPARSE_SP* cusparseSp* cusparseDn* cusparseCreate[CD]* cusolverDnX* CUDNN_ATTR_* "
    "CUDNN_BACKEND_* cudnnBackend* CUDNN_DATA_* CUDNN_POINTWISE_* ncclBfloat16 ncclAvg ncclComm[A-Z]* ncclSend "
    "ncclRecv "
    "ncclConfig_t ncclFloat8* nvrtcGet* NVML_* __nv_fp[468]* __nv_cvt_* __nv_bfloat* nv_bfloat* *bfloat162* "
    "__grid_constant__ __builtin_assume __cvta_generic_to_* cooperative_groups::* cg::reduce cg::this_cluster "
    "cudaDeviceProp::* CUDNN_*_ALGO_* CUDNN_TENSOR_OP_* CUDNN_FMA_MATH cudnn*_v[78] cudnnMathType_t cuda::std::* "
    "cuda::ptx* "
    "nvinfer1::* __*_sync __nv_is_extended_* __half2_raw __half_raw __shfl*_sync"
)
_ALWAYS_THERE = "cudaError_t cudaErrorCheck cudaErrorChk cudaErrorHandle* CU_DEVICE_ATTRIBUTE CU_PI"
# nvcc does not name a missing template or class, but shows the line that uses it.
_IN_THE_ECHO = (
    r"error: (?:(?:qualified|type) name is not allowed|name followed by '::' must be a class or namespace name)\n"
    r"(?:.*[^\w:])?(?P<symbol>(?:cuda|cub|thrust)::[\w:]+)\s?[<(]"
)
_NVCC_OPTIONS = {
    "generate-dependencies-with-compile": (10, 2),
    "forward-unknown-to-host-compiler": (10, 2),
    "extended-lambda": (10, 1),
    "allow-unsupported-compiler": (11, 0),
    "threads": (11, 2),
    "diag-suppress": (11, 2),
    "list-gpu-arch": (11, 1),
    "list-gpu-code": (11, 1),
    "split-compile": (12, 1),
    "compress-mode": (12, 8),
    "static-global-template-stub": (12, 8),
}


def _came_later(evidence: Evidence) -> Facts | None:
    facts = evidence.facts
    first, cuda = span(facts).first, facts.cuda or evidence.log.cuda_of_headers
    if not first or (cuda and cuda >= first):
        return None
    # With no version to go by, a library's header is more often not installed than too new.
    is_plausible = facts.symbol or facts.component == "cudart" or first >= (11, 1) or facts.header == "cuda/barrier"
    is_part_missing = facts.header and facts.component not in ("cudart", "cccl")
    return evidence.given(needed_cuda=first) if cuda or (is_plausible and not is_part_missing) else None


def _is_of_a_growing_family(evidence: Evidence) -> bool:
    facts = evidence.facts
    # The table has every name of the runtime that came since 11.7.
    is_ruled_out = facts.component in ("cudart", "driver", "") and facts.cuda and facts.cuda >= (11, 7)
    is_known = any(span(facts)) or is_among(facts.symbol, _ALWAYS_THERE)
    return is_among(facts.symbol, _GROWING) and not is_known and not is_ruled_out


def _is_a_newer_option(evidence: Evidence) -> Facts | None:
    option = re.search(r"option '?-*([\w-]+)", evidence.line)
    first = _NVCC_OPTIONS.get(option[1]) if option else None
    return evidence.given(needed_cuda=first) if first else None


def _came_in(evidence: Evidence) -> str:
    facts = evidence.facts
    this = f", and this is {dotted(facts.cuda)}" if facts.cuda else ""
    return f"{facts.header or facts.symbol or facts.library} came in CUDA {dotted(facts.needed_cuda or ())}{this}."


def _upgrade(evidence: Evidence) -> str:
    component = COMPONENTS.get(evidence.facts.component)
    if component and not component.in_toolkit:
        return f"Install a newer {component.title}."
    return install_toolkit(evidence, "or later")


def _fetch_if_to_be_had(evidence: Evidence) -> str:
    return FETCH if evidence.facts.needed_cuda else ""


SIGNATURES = (
    Signature(
        "fatal error: cuda_fp8.h: No such file or directory",
        (*MISSING_HEADER, *UNKNOWN_NAME, *MISSING_LIBRARY, _IN_THE_ECHO),
        meaning=_came_in,
        advice=_upgrade,
        repair=FETCH,
        when=_came_later,
    ),
    Signature(
        'ggml-cuda.cu(11665): error: identifier "cudaHostRegisterReadOnly" is undefined',
        UNKNOWN_NAME,
        meaning="The headers in use lack {symbol}, so they are most likely older than the code.",
        advice=_upgrade,
        when=_is_of_a_growing_family,
        is_guess=True,
    ),
    Signature(
        "fastdiv.cuh(39): error: qualified name is not allowed\n    cuda::fast_mod_div<uint32_t> impl_;",
        r"error: (?:qualified|type) name is not allowed\n(?:.*\s)?(?P<symbol>cuda::[\w:]+)\s?[<]",
        meaning="The libcu++ in use lacks {symbol}, so it is most likely older than the code.",
        advice=lambda e: (
            f"If the project carries its own CCCL, put that first on the include path. Otherwise: {_upgrade(e)}"
        ),
        is_guess=True,
    ),
    Signature(
        "nvcc fatal   : Unknown option '--threads'",
        r"nvcc fatal: unknown option",
        meaning="This option of nvcc came in CUDA {needed_cuda}.",
        advice=_upgrade,
        repair=FETCH,
        when=_is_a_newer_option,
    ),
    Signature(
        "RuntimeError: FlashAttention is only supported on CUDA 11.7 and above.",
        (
            r"only supported (?:on|with|for) cuda <needed_cuda>",
            r"cuda versions? (?:below|before|older than|less than|<) <needed_cuda>(?:\.\d)? (?:are|is) (?:not |un)supp",
            r"(?:requires?|needs?) (?:at least )?cuda(?: toolkit)?(?: version)? (?:>=\s?)?<needed_cuda>(?:\.\d)?"
            r"(?:\+| (?:and|or) (?:above|later|newer|higher|greater))",
            r"(?:requires?|needs?) (?:at least cuda|cuda(?: toolkit)?(?: version)?\s?>=)\s?<needed_cuda>",
            r"cuda(?: toolkit)?(?: version)? (?:>=\s?)?<needed_cuda>(?:\.\d)?(?:\+| (?:and|or) \w+)? (?:is )?required",
            r"cuda(?: toolkit)? version (?:must|should) be (?:at least|>=|greater than)\s?<needed_cuda>",
            r"could not find cuda(?:toolkit)?: found unsuitable version '<cuda>[\d.]*', but required is at least "
            r"'<needed_cuda>",
            r"cuda(?: toolkit)?(?: version)? (?:[\d.]+ )?is too old",
            r"minimum (?:required |supported )?(?:cuda|nvcc)(?: toolkit)? version(?: required)?(?: is|:) <needed_cuda>",
            r"(?:requires?|needs?) nvcc(?: version)?\s?>=\s?<needed_cuda>",
            r"nvcc(?: version)? (?:must|should) be (?:at least|>=)\s?<needed_cuda>",
        ),
        meaning=lambda e: (
            f"The project asks for {f'CUDA {dotted(v)}' if (v := e.facts.needed_cuda) else 'a newer CUDA'}."
        ),
        advice=_upgrade,
        repair=_fetch_if_to_be_had,
        when=lambda e: not e.says("driver|nvidia-container"),
        weight=Weight.HINT,
    ),
    Signature(
        "ptxas k.ptx, line 9; error   : Feature 'cvt.e4m3x2.f32' requires PTX ISA .version 7.8 or later",
        (
            r"ptx, line \d+; (error|fatal): (unknown modifier|not a name of any known instruction)",
            r"(needs|requires) cudnn v?[\d.]+ (and|or) ",
            r"error.*cudnn (version )?(is too old|>=|must be at least)",
            r"requires ptx isa \.version",
            r"a __device__ variable cannot be marked constexpr",
            r"ptx \.version [\d.]+ does not support \.target",
        ),
        meaning="The code uses a feature that this toolkit, or this cuDNN, does not have yet.",
        advice=_upgrade,
    ),
)
