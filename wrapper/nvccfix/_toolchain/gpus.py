"""The GPUs in this machine, and their driver. Compiling needs neither."""

from __future__ import annotations

import sys

from nvccfix._base.programs import numbers_in, which
from nvccfix._toolchain.cache import HOUR, remember

# Drivers before 510 have no compute_cap query. Their library is asked in another process, since it may hang or crash.
_ASK_THE_LIBRARY = """
import ctypes, os
cuda = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
count, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
cuda.cuInit(0) or cuda.cuDeviceGetCount(ctypes.byref(count))
for device in range(count.value):
    cuda.cuDeviceGetAttribute(ctypes.byref(major), 75, device)
    cuda.cuDeviceGetAttribute(ctypes.byref(minor), 76, device)
    print(major.value, minor.value)
"""


class Driver:
    """This machine's NVIDIA driver.

    `cuda` is the newest release that it runs. `fault` is what nvidia-smi says of a driver that does not work.
    """

    def __init__(self, version: str = "", cuda: tuple[int, int] | None = None, fault: str = "") -> None:
        self.version = version
        self.cuda = cuda
        self.fault = fault


def local_gpus() -> list[int]:
    nvidia_smi = which("nvidia-smi")
    if not nvidia_smi:
        return []
    return remember(("gpus", nvidia_smi), (nvidia_smi,), lambda: _ask(nvidia_smi), lambda gpus: 8 * HOUR)


def _ask(nvidia_smi: str) -> list[int]:
    from nvccfix._toolchain.probe import probe

    reply = probe([nvidia_smi, "--query-gpu=compute_cap", "--format=csv,noheader"])
    if reply and "not a valid field" in reply.output:
        reply = probe([sys.executable, "-IS", "-c", _ASK_THE_LIBRARY])
    capabilities = [numbers_in(line) for line in reply.output.splitlines()] if reply and not reply.status else []
    return sorted({numbers[0] * 10 + numbers[1] for numbers in capabilities if len(numbers) == 2})


def local_driver() -> Driver | None:
    """Asks nvidia-smi about the driver.

    None where there is no nvidia-smi. It is asked afresh, since a restart often mends a driver.
    """
    import re

    from nvccfix._toolchain.probe import probe

    if not (nvidia_smi := which("nvidia-smi")):
        return None
    reply = probe([nvidia_smi])
    if not reply or reply.status:
        said = reply.output.strip().partition("\n")[0].strip().rstrip(".") if reply else ""
        return Driver(fault=said[:160] or "nvidia-smi does not answer")
    version = re.search(r"(?:Driver|KMD) Version *: *([\d.]+)", reply.output)
    cuda = re.search(r"CUDA (?:UMD )?Version *: *(\d+)\.(\d+)", reply.output)
    return Driver(version[1] if version else "", (int(cuda[1]), int(cuda[2])) if cuda else None)


def remembered_driver() -> Driver | None:
    """Gives the driver as last seen working, since nvidia-smi can take a second. A new driver replaces that program."""
    if not (nvidia_smi := which("nvidia-smi")):
        return None

    def ask() -> tuple[str, tuple[int, int] | None, str]:
        driver = local_driver() or Driver()
        return driver.version, driver.cuda, driver.fault

    return Driver(*remember(("driver", nvidia_smi), (nvidia_smi,), ask, lambda known: 0 if known[2] else 8 * HOUR))
