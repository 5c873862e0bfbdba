"""A compiled extension does not fit the installed PyTorch.

**Cause.** It was built for another PyTorch version or C++ ABI: a prebuilt wheel, pip's cache, or an isolated build.

**What to do.** Install its release for this PyTorch, or build it again against this one. `nvccfix doctor` names each
package that does not fit, with the command for it.
"""

import re

from nvccfix._faults.package_advice import match_pytorch
from nvccfix._faults.packages import failing_package
from nvccfix._faults.signature import Evidence, Signature
from nvccfix._faults.symptoms import UNDEFINED_SYMBOL

_OF_TORCH = r"_Z\w{0,6}?(2at|3c10|4c10d|5torch|6caffe2)|_Z\w*(N2at6Tensor|N3c10)|_Z\d+_*THC|(THP|aoti_torch|torch_)"


def _is_an_extensions(evidence: Evidence) -> bool:
    """Tells whether the fault may be a PyTorch extension's.

    That rules out NVIDIA's own libraries, and packages that do not build on PyTorch.
    """
    package = failing_package(evidence)
    is_apart = package and re.search(
        "cupy|onnx|tensorrt|tensorflow|llama|numba|paddle|warp|ctranslate|cv2|jax", package.signs
    )
    return not is_apart and not evidence.says(
        r"loading '[^']*[/\\](cu|nv)\w+64_[\d_]+\.dll|dependency resolver|incompatible\.$"
    )


SIGNATURES = (
    Signature(
        "ImportError: flash_attn_2_cuda.so: undefined symbol: _ZN3c104cuda9SetDeviceEi",
        UNDEFINED_SYMBOL,
        meaning="The extension was built for another PyTorch than the installed one.",
        advice=match_pytorch,
        when=lambda e: re.match(_OF_TORCH, e.facts.symbol),
    ),
    Signature(
        "ImportError: DLL load failed while importing _C: The specified procedure could not be found.",
        (
            r"dll load failed[^\n]*: (the specified procedure|cannot find 指定的程序|die angegebene prozedur)",
            r"\[winerror 127]",
            r"lib(torch_cuda_(cu|cpp))\.so: cannot open shared",
            r"operator torch\w+::\w+ does not exist",
            r"could not load this library: \S*(torch|_c\b)",
            r"incompatible torch version",
            r"(requires|was built for|compiled against) (py)?torch\W{1,3}[12]\.\d.*\b(but|you have|found)\b",
            r"failed to load image python extension: (?!.*(jpeg|png))",
            r"module 'torchvision' has no attribute 'extension",
            r"couldn't load custom c\+\+ ops",
            r"xformers was built for:",
            r"referenced unknown base type '(torch|c10|at)::",
            r"entry point \S*@(c10|at|torch)@@\S* could not be located",
            r"(py)?torch version mismatch",
            r"(compiled|built) (with|against|for) a different (version of (py)?torch|(py)?torch version)",
            r"xformers can't load c\+\+/cuda extensions",
            r"compiled with different cuda (major )?versions",
            r"undefined reference to '(c10|at|torch)::.*(__cxx11|abi:cxx11|std::string)",
        ),
        meaning="The extension was most likely built for another PyTorch than the installed one.",
        advice=match_pytorch,
        when=_is_an_extensions,
    ),
)
