"""How a toolkit lies on the disk, for those who build a folder in its likeness."""

import os

from nvccfix._toolchain.conda import is_environment
from nvccfix._toolchain.toolkit import InstalledToolkit

# Such a folder's bin goes first on PATH, so it gets only NVIDIA's own: the real one may be /usr/bin, or hold a gcc.
NVIDIA_TOOLS = (
    *("bin2c", "crt", "cudafe++", "fatbinary", "nvlink", "ptxas", "tileiras", "__nvcc_device_query", "x64", "x86_64"),
    *("cuobjdump", "cu++filt", "nvdisasm", "nvprune", "compute-sanitizer", "cuda-gdb", "cuda-memcheck"),
    *("ncu", "nsys", "nvprof"),
)


def toolkit_root(nvcc: str) -> str | None:
    """Gives the folder that a build would take for CUDA_HOME."""
    above = os.path.dirname(os.path.dirname(nvcc))
    return above if os.path.exists(os.path.join(above, "include", "cuda_runtime.h")) else InstalledToolkit(nvcc).root


def is_shared_root(root: str) -> bool:
    """Tells whether other software is installed there too.

    On Windows, conda's prefix is the environment's `Library`.
    """
    environment = os.path.dirname(root) if os.path.basename(root) == "Library" else root
    return root in ("/", "/usr", "/usr/local") or is_environment(environment)
