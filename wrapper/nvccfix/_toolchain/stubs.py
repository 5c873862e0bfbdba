"""Makes the stubs that stand in for the driver's libraries at link time, from the toolkit's own headers."""

import errno
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from nvccfix._base.limits import SLOW_PROBE_SECONDS
from nvccfix._base.programs import which
from nvccfix._toolchain.probe import probe


class Stub(NamedTuple):
    """What it takes to make the stub of one of the driver's libraries.

    `status` is the code by which the real library's users learn that they loaded a stub.
    """

    headers: tuple[str, ...]
    declaration: str
    status: int


STUBS = {
    "libcuda.so": Stub(
        ("cuda.h", "cudaGL.h", "cudaEGL.h", "cudaVDPAU.h", "cudaProfiler.h"), r"(?:CUDAAPI|#\s*define\s+cu\w+)", 34
    ),
    "libnvidia-ml.so": Stub(("nvml.h",), r"(?:DECLDIR(?:\s+char\s*\*)?|#\s*define\s+nvml\w+)", 9),
}


def functions_in(text: str, stub: Stub) -> set[str]:
    """Lists the functions that a header declares, under every name that a macro can select: `cuMemcpyHtoD_v2_ptds`."""
    names = set(re.findall(rf"{stub.declaration}[ \t]*\s((?:cu|nvml)[A-Z]\w*)", text))
    for ending, name in re.findall(r"__CUDA_API_(PTDS|PTSZ)\((cu\w+)\)", text):
        names |= {name, f"{name}_{ending.lower()}"}
    return names


def make_stub(name: str, headers: Iterable[str], path: str) -> None:
    """Compiles a stub of a driver's library, with the functions that its headers declare.

    Leaves nothing with no header or no C compiler. It defines the symbols, or `--as-needed` would drop it.
    """
    stub = STUBS[name]
    functions = functions_in("\n".join(Path(header).read_text("latin-1") for header in headers), stub)
    compiler = which("gcc") or which("cc") or which("clang")
    if not functions or not compiler:
        return
    if not os.access(os.path.dirname(path), os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    aliases = "".join(f'int {function}(void) __attribute__((alias("refuse")));\n' for function in sorted(functions))
    source = f"static int refuse(void) {{ return {stub.status}; }}\n{aliases}"
    temporary = f"{path}.{os.urandom(6).hex()}.tmp"
    words = [compiler, "-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{name}.1", "stub.c", "-o", temporary]
    reply = probe(words, files={"stub.c": source}, seconds=SLOW_PROBE_SECONDS)
    if reply and not reply.status:
        os.replace(temporary, path)
