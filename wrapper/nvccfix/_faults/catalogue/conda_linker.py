"""conda's linker cannot find the system's or CUDA's libraries.

**Cause.** conda's Python puts its own `compiler_compat/ld` first. That linker ignores the system's search path, so it
does not find what a shared library needs in turn.

**What to do.** Put those libraries' folders on `LD_LIBRARY_PATH` for the build, or use the system's linker.
"""

from nvccfix._base.messages import RUN
from nvccfix._faults.advice import put_first
from nvccfix._faults.signature import Signature

_CONDAS = r"(compiler_compat/ld|conda[\w-]*-linux-gnu[\w/.]*?[/-]ld): "
_FOLDERS = "${CUDA_HOME:-/usr/local/cuda}/lib64:/usr/lib/x86_64-linux-gnu"

SIGNATURES = (
    Signature(
        "/opt/conda/compiler_compat/ld: libggml.so: undefined reference to `cudaGetLastError@libcudart.so.12'",
        (
            rf"{_CONDAS}(?:warning: )?<library>, needed by \S+ not found(?<!libcuda\.so\.1)",
            rf"{_CONDAS}.*undefined reference to '<symbol>[^\n]*@",
            rf"{_CONDAS}\S+\.so[.\d]*: undefined reference to",
            rf"{_CONDAS}cannot find ((/usr)?/lib(64)?/|-l(m|c|dl|rt|pthread)\b)",
            rf"{_CONDAS}.*(unable to initialize decompress status|unknown type \[0x13]|file format not recognized)",
            rf"{_CONDAS}.*(unrecognized option|unsupported gnu_property|file not recognized)",
        ),
        meaning="conda's own linker is in use, and it does not find or understand the system's libraries.",
        advice=lambda e: f"Tell it where they are: {put_first(e, 'LD_LIBRARY_PATH', _FOLDERS)}.",
        repair=RUN,
        when=lambda e: not e.says(r"libcuda\.so\.1,|to 'cu[a-z]+(_v\d)?'") or e.says("to 'cuda"),
    ),
)
