"""A C++ file cannot find Thrust, CUB or libcu++.

**Cause.** CUDA 13 moved them to `include/cccl`. nvcc adds that folder itself, and the host compiler does not.

**What to do.** Add the toolkit's `include/cccl` to the C++ include path, or link the CMake target `CCCL::CCCL`.
"""

from nvccfix._base.messages import RUN
from nvccfix._faults.advice import in_toolkit, put_first
from nvccfix._faults.knowledge import span
from nvccfix._faults.signature import Evidence, Signature
from nvccfix._faults.symptoms import MISSING_HEADER


def _has_moved(evidence: Evidence) -> bool:
    facts, log = evidence.facts, evidence.log
    if facts.component != "cccl":
        return False
    if log.toolkit:
        return bool(log.toolkit.header("cccl", facts.header))
    # PyTorch's complex.h includes Thrust only under nvcc.
    is_under_nvcc = evidence.is_near(r"\.cu[:(]|nvcc |c10.util.complex\.h")
    if cuda := facts.cuda or log.cuda_of_headers:
        return cuda >= (13, 0) and span(facts).has(cuda) and not is_under_nvcc
    first, last = span(facts)
    return not (is_under_nvcc or last or (first and first >= (11, 1)) or facts.header == "nv/target")


def _advice(evidence: Evidence) -> str:
    if evidence.log.windows:
        command = put_first(evidence, "INCLUDE", r"%CUDA_PATH%\include\cccl")
    else:
        command = put_first(evidence, "CPATH", in_toolkit(evidence, "include/cccl"))
    return f"Add the folder for C++ files: {command}."


SIGNATURES = (
    Signature(
        "fatal error: thrust/sort.h: No such file or directory",
        MISSING_HEADER,
        meaning=lambda e: (
            "CUDA 13 moved Thrust, CUB and libcu++ to include/cccl, where only nvcc looks by itself."
            if e.facts.cuda or e.log.cuda_of_headers
            else "The host compiler does not find Thrust, CUB or libcu++. From CUDA 13 on they are in include/cccl; "
            "before that, in include."
        ),
        advice=_advice,
        repair=RUN,
        when=_has_moved,
    ),
)
