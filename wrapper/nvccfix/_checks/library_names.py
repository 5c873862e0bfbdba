"""Whose a library or a symbol is, by its name."""

import os
import re
from functools import cache

from nvccfix._base import components
from nvccfix._base.components import COMPONENTS, CudaComponent, by_library, by_symbol

_HASH = re.compile(r"[-.][0-9a-f]{8,}(?=\.(so|dll))")  # what auditwheel and delvewheel add to a bundled copy
_TORCH_LIBRARY = re.compile(r"(lib)?(c10(_\w+)?|torch(_(cpu|cuda|python|hip|xpu|global_deps)\w*)?)\.(so|dll)", re.I)
_DRIVER_LIBRARY = re.compile(
    r"lib(cuda|nvcuvid|nvoptix|nvidia-[\w-]+)\.so[.\d]*|(nvcuda|nvml|nvcuvid|nvEncodeAPI64|nvapi64|nvofapi64)\.dll",
    re.I,
)
_RUNTIME_LIBRARY = re.compile(r"lib(stdc\+\+|gcc_s|gomp|c|m)\.so|(msvcp|vcruntime|vcomp|concrt)140", re.I)
_TORCH_SYMBOL = re.compile(
    r"_Z(T[VISHW]|GV|Z)?N[KRO]*(2at|3c10|4c10d|5torch|6caffe2|8pybind116detail11type_casterIN(2at|3c10))"
    r"|(_Z\d+)?_?(THP|THC)|aoti_torch_|torch_"
)
_STANDARD_SYMBOL = re.compile(r"_Z(T[VIST])?N?K?S[tsiod]|__cxa_")


def is_torch_library(name: str) -> bool:
    return bool(_TORCH_LIBRARY.fullmatch(name))


def is_driver_library(name: str) -> bool:
    return bool(_DRIVER_LIBRARY.fullmatch(name))


def is_compilers_library(name: str) -> bool:
    """Tells whether a library is one of the C and C++ runtimes."""
    return bool(_RUNTIME_LIBRARY.match(name))


@cache
def cuda_component(name: str) -> CudaComponent | None:
    """Finds a library's component. Also takes a path, and a copy that a wheel bundles under another name."""
    name = os.path.basename(name)
    return by_library(_HASH.sub("", name)) or (COMPONENTS["driver"] if is_driver_library(name) else None)


def cuda_major(names: tuple[str, ...]) -> int | None:
    """Reads CUDA's major release from the runtime or cuBLAS among these. Other libraries have numbers of their own."""
    numbers = (re.match(r"(?:lib)?(?:cudart|cublas)(?:\.so\.|64_)(1\d|[89])", _HASH.sub("", name)) for name in names)
    return next((int(number[1]) for number in numbers if number), None)


def majors_with_original(library: str) -> tuple[int, ...]:
    """Gives the major releases of CUDA that have a library, or the original of a wheel's renamed copy.

    Empty if all do, or it is not known.
    """
    return components.majors_with(_HASH.sub("", library))


def is_torch_symbol(symbol: str) -> bool:
    return bool(_TORCH_SYMBOL.match(symbol))


def is_standard_symbol(symbol: str) -> bool:
    """Tells whether a symbol is one of libstdc++'s."""
    return bool(_STANDARD_SYMBOL.match(symbol))


def is_python_symbol(symbol: str) -> bool:
    return symbol.startswith(("Py", "_Py"))


def is_device_link_symbol(symbol: str) -> bool:
    return symbol.startswith(("__cudaRegisterLinkedBinary", "__fatbinwrap"))


def component_of_symbol(symbol: str) -> CudaComponent | None:
    return None if symbol.startswith(("_Z", "?")) or is_device_link_symbol(symbol) else by_symbol(symbol)
