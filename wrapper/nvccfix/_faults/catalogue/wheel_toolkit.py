"""How a log shows what the rule `wheel-toolkit` repairs."""

from nvccfix._base.messages import RUN
from nvccfix._faults.signature import Evidence, Signature
from nvccfix._faults.symptoms import MISSING_LIBRARY


def _is_nvccs_own_link(evidence: Evidence) -> bool:
    """Tells whether it is nvcc's own link that misses the runtime.

    Under `run` the rule has mended those. In a conda environment the static runtime is more often not installed.
    """
    log = evidence.log
    is_conda = log.uses_conda and not log.has("site-packages/nvidia")
    is_runtime = evidence.facts.library in ("cudadevrt", "cudart_static")
    return is_runtime and log.has("find -lcudadevrt", "library -lcudadevrt") and not log.under_run and not is_conda


SIGNATURES = (
    Signature(
        "/usr/bin/ld: cannot find -lcudadevrt: No such file or directory",
        MISSING_LIBRARY,
        meaning="nvcc's own link cannot find CUDA's runtime. NVIDIA's wheel has it in `lib`, while nvcc looks in "
        "`lib64`.",
        advice="Add the toolkit's `lib` folder to LIBRARY_PATH.",
        repair=RUN,
        when=_is_nvccs_own_link,
    ),
)
