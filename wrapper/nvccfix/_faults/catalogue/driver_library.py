"""The linker cannot find libcuda or NVML, which come with the driver.

**Cause.** A container or build machine has no driver. The toolkit has stubs to link with, in a folder that is not
searched.

**What to do.** Add the toolkit's `lib64/stubs` to `LIBRARY_PATH`, and never to `LD_LIBRARY_PATH`.
"""

from nvccfix._base.components import COMPONENTS
from nvccfix._base.messages import RUN
from nvccfix._faults.advice import in_toolkit, put_first, search_folder
from nvccfix._faults.knowledge import title_of
from nvccfix._faults.signature import Evidence, Signature, on_linux
from nvccfix._faults.symptoms import MISSING_LIBRARY, MISSING_PACKAGE, UNDEFINED_SYMBOL, UNRESOLVED_SYMBOL


def _is_the_drivers(evidence: Evidence) -> bool:
    return evidence.facts.component in ("driver", "nvml")


def _use_the_stub(evidence: Evidence) -> str:
    if evidence.log.windows:
        return f"Add the toolkit's import libraries: {search_folder(evidence, for_headers=False)}."
    return f"Link with the toolkit's stub: {put_first(evidence, 'LIBRARY_PATH', in_toolkit(evidence, 'lib64/stubs'))}."


SIGNATURES = (
    Signature(
        "/usr/bin/ld: cannot find -lcuda: No such file or directory",
        (*MISSING_LIBRARY, *MISSING_PACKAGE),
        meaning=lambda e: f"The link needs {title_of(e.facts)}, which comes with the driver.",
        advice=_use_the_stub,
        repair=on_linux(RUN),
        when=_is_the_drivers,
    ),
    Signature(
        "/usr/bin/ld: libggml-cuda.so: undefined reference to `cuMemCreate'",
        (*UNRESOLVED_SYMBOL, r"(?P<library>lib(?:cuda|nvidia-ml)\.so\.1), needed by \S+ not found"),
        meaning=lambda e: (
            f"The link needs {title_of(e.facts)}, which it leaves out or cannot find by its run-time name."
        ),
        advice=lambda e: (
            "Add `cuda.lib` (or `nvml.lib`) to the link."
            if e.log.windows
            else f"Add `-L{in_toolkit(e, 'lib64/stubs')} -l{COMPONENTS[e.facts.component].libraries[0]}` to the end "
            "of the link line."
        ),
        repair=on_linux(RUN),
        when=_is_the_drivers,
    ),
    Signature(
        "AssertionError: libcuda.so cannot found!",
        r"(?P<library>libcuda\.so) cannot found",
        meaning="Triton links each kernel's launcher with the driver's library, and the loader's cache does not list "
        "it.",
        advice="If `nvidia-smi` works here, run `ldconfig` as root with the folder of libcuda.so.1, which is "
        "/usr/lib64-nvidia on Colab, or name that folder in TRITON_LIBCUDA_PATH. A container needs `--gpus all`.",
    ),
    Signature(
        "OSError: koboldcpp_cublas.so: undefined symbol: cuMemCreate",
        UNDEFINED_SYMBOL,
        meaning="The library was linked without libcuda, or the driver is too old to have {symbol}.",
        advice="Add `-lcuda` to its link line. If that is there, update the driver.",
        when=lambda e: e.facts.component == "driver",
    ),
)
