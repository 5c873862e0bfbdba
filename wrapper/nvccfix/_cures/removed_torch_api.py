"""Gives an old PyTorch extension back the names and headers that PyTorch has removed.

**Symptom.** `THC/THC.h: No such file or directory`, `'AT_CHECK' was not declared`, or `no suitable conversion function
from "const at::DeprecatedTypeProperties" to "c10::ScalarType"`.

**Cause.** The extension was written for an older PyTorch.

At the first of these, nvcc and the C++ compiler get headers with the whole family: `tensor.type()` in the dispatch
macros, `AT_CHECK`, `CHECK_EQ` and their kin, and the checks, streams, allocator and BLAS of `TH/TH.h` and `THC/THC.h`.
They also come with the cure of any earlier failure, if the sources use a name that the installed PyTorch lacks.
A check that fails still raises. docs/pytorch.md lists every name.

**Holds back** from TH's own tensor types, such as `THCudaTensor`. Code that uses them was written for PyTorch 0.4 or
older, and has to be ported.
"""

import re
from pathlib import Path

from nvccfix._base.paths import headers_folder
from nvccfix._checks.problem import Problem
from nvccfix._cures._sources import source_texts
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._faults.facts import Facts
from nvccfix._recipe.needs import Headers

_NAME = "removed-torch-api"
_HEADERS = Path(headers_folder(_NAME))

# How a source shows that it uses a name, and the header in which PyTorch shows that it still has it.
_SIGNS = (
    (r'include\s*[<"]THC?/THC?\.h|\bTHC(CeilDiv|udaCheck)\b', "THC/THC.h", ""),
    (r"\bAT_CHECK\(", "c10/util/Exception.h", "define AT_CHECK"),
    (r"\bCHECK_(EQ|NE|[GL][ET])\(", "c10/util/logging_is_not_google_glog.h", "define CHECK_EQ"),
    (r"\bAT_DISPATCH_\w+\([^;{]{0,200}?\.type\(\)\s*,", "ATen/Dispatch.h", "DeprecatedTypeProperties"),
)


_NEED = Headers(
    _NAME,
    is_whole=True,
    why="supplying what PyTorch removed: .type() in dispatch macros, AT_CHECK, CHECK_EQ, TH/TH.h and THC/THC.h",
)


def _after(problem: Problem, build: Build) -> Needs:
    if not (name := problem.facts.header or problem.facts.symbol):
        return []  # no header mends what is gone from PyTorch's Python
    if _is_supplied(problem.facts):
        return [_NEED]
    raise Declined(f"nvccfix has no stand-in for {name}; port that code, or install the PyTorch that the project names")


def _alongside(build: Build) -> Needs:
    """Foresees a removed name that would cost minutes more to find by failing."""
    if not (torch := build.torch):
        return []
    signs = [sign for sign, header, name in _SIGNS if not _has(Path(torch.folder, "include", header), name)]
    return [_NEED] if any(re.search(sign, text) for text in source_texts(build) for sign in signs) else []


def _has(header: Path, name: str) -> bool:
    return header.is_file() and name.encode() in header.read_bytes()


def _is_supplied(facts: Facts) -> bool:
    if facts.header:
        return any((_HEADERS / folder / facts.header).exists() for folder in ("include", "first"))
    texts = (path.read_text("utf-8") for path in _HEADERS.rglob("*.*h"))
    names = {name for text in texts for name in re.findall(r"(?:#define|auto|struct|class) (\w+)", text)}
    return facts.symbol.rpartition("::")[2] in {*names, "DeprecatedTypeProperties"}


CURE = Cure(_after, enabled=lambda build: [_NEED], alongside=_alongside)
