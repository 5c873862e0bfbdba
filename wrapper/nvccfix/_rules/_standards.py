"""Which C++ standard a compile must be raised to, for PyTorch or for CCCL (Thrust, CUB and libcu++)."""

from __future__ import annotations

import os
import re

from nvccfix._command.standards import year_of
from nvccfix._toolchain.toolkit import CudaToolkit, InstalledToolkit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence

    from nvccfix._toolchain.machine import Toolchain

# A year such as 17, which every compile of the build gets at least; or WHERE_SAFE. Without it, a compile is raised
# whenever it needs that.
VARIABLE = "NVCCFIX_CXX_STANDARD"
# Only a compile that needs it and that cannot come to disagree with the others.
WHERE_SAFE = "safe"

TORCH, CCCL = "PyTorch", "CCCL"
# Where each library refuses an old standard. Before CUDA 13, CCCL only warned.
_GATES = {TORCH: "ATen/ATen.h", CCCL: "thrust/detail/config/cpp_dialect.h"}
_REFUSAL = re.compile(rb"(?m)^\s*#\s*error\b.*?C\+\+ ?(\d\d)")
_CCCL_OPT_OUT = "CCCL_IGNORE_DEPRECATED_CPP_DIALECT"

_PREFIXES = {
    TORCH: ("ATen/", "c10/", "torch/", "TH/", "THC/"),
    CCCL: ("thrust/", "cub/", "cuda/", "cooperative_groups"),
}
# Those that lead to a tensor. PyTorch's small headers, and its stable interface, still work as C++17.
TORCH_CORE = re.compile(
    r"torch/(extension|torch|all|script|types|python|library|serialize/tensor)\.h|TH/TH\.h|THC/THC\.h"
    r"|ATen/(ATen|Tensor|core/Tensor|TensorUtils|Context|Functions|cuda/CUDAContext)\.h|c10/cuda/CUDA(Stream|Guard)\.h"
)

_MOST_FILES = 400
_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH")
_SYSTEM_FOLDERS = ("/usr/local/include", "/usr/include")
# These libraries keep each type's layout under every standard, whatever their headers ask.
_KEEPS_ITS_LAYOUTS = re.compile(rb"part of the GNU C Library|Copyright \S+ NVIDIA Corporation\.  All rights")
_COMMENT = re.compile(rb'"(?:\\.|[^"\\\n])*"|(//[^\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(\w+)[ \t]*([^\r\n]*)")
_INCLUDED = re.compile(rb'[<"]([^>"]+)')
_PRESENCE_TEST = re.compile(rb"(?:ifn?def\s+|defined\s*\(?\s*)__cplusplus")
_STANDARD_TEST = re.compile(rb"\b(?:__cplusplus|_MSVC_LANG|__cpp_\w+|_HAS_CXX\d\d)\b")


class RequiredStandard:
    """A standard for one compile. It is not safe if a file there asks which it gets, so that types may depend on it."""

    def __init__(self, year: int, reason: str, is_safe: bool = True) -> None:
        self.year = year
        self.reason = reason
        self.is_safe = is_safe

    def message(self, old: int) -> str:
        return f"raised C++{old:02} to C++{self.year}, {self.reason}"

    def refusal(self) -> str:
        return f"every file must move to C++{self.year}, {self.reason}, since this one's types may depend on it"


def floor_of(setting: str | None) -> int:
    return year_of(f"c++{setting}") or 0


def demand_of(library: str, folders: Sequence[str], toolchain: Toolchain) -> int:
    """Finds the oldest standard that the first copy of the library in `folders` accepts; 0 if it sets none."""
    for folder in toolchain.folders_with(_GATES[library], list(folders))[:1]:
        if found := _REFUSAL.search(toolchain.read(f"{folder}/{_GATES[library]}") or b""):
            return int(found[1])
    return 0


def toolkit_folders(toolkit: CudaToolkit) -> list[str]:
    """Lists the include folders that nvcc searches by itself."""
    if not isinstance(toolkit, InstalledToolkit) or not (header := toolkit.header("cuda_runtime.h")):
        return []
    return [os.path.dirname(header), os.path.join(os.path.dirname(header), "cccl")]


def find_need(
    year: int,
    setting: str | None,
    sources: Sequence[str],
    folders: Sequence[str],
    macros: Collection[str],
    toolchain: Toolchain,
    variable: Callable[[str], str | None],
) -> RequiredStandard | None:
    """Finds the standard for a compile that now gets C++`year`, if it is sure to fail or the build has moved on."""
    floor = floor_of(setting)
    libraries = [library for library in _GATES if library != CCCL or _CCCL_OPT_OUT not in macros]
    demands = {library: demand_of(library, folders, toolchain) for library in libraries}
    if max(demands.values()) > max(year, floor):
        listed = (each for name in _SEARCH_PATHS for each in (variable(name) or "").split(os.pathsep) if each)
        reach = _Reach(sources, [*folders, *listed, *_SYSTEM_FOLDERS], macros, toolchain)
        for library in sorted(demands, key=demands.__getitem__, reverse=True):
            if demands[library] > max(year, floor) and reach.needs(library, year):
                is_safe = setting != WHERE_SAFE or not reach.asks_standard
                return RequiredStandard(demands[library], f"which this {library} needs", is_safe)
    return RequiredStandard(floor, "as in the rest of the build") if floor > year else None


class _Reach:
    """The libraries' headers that the sources are sure to include, through the project's own."""

    def __init__(
        self, sources: Sequence[str], folders: Sequence[str], macros: Collection[str], toolchain: Toolchain
    ) -> None:
        self.headers: dict[str, set[str]] = {library: set() for library in _GATES}
        self.asks_standard = False
        homes = {library: toolchain.folders_with(gate, list(folders)) for library, gate in _GATES.items()}
        foreign = tuple(folder for found in homes.values() for folder in found)
        queue = [(source, True) for source in sources]
        seen, here = set(queue), os.path.join(os.getcwd(), "")
        for path, is_sure in queue:
            whole = toolchain.read(path) or b""
            if (
                path not in sources
                and not os.path.abspath(path).startswith(here)
                and _KEEPS_ITS_LAYOUTS.search(whole[:999])
            ):
                continue
            text = _COMMENT.sub(lambda found: b" " if found[1] else found[0], whole)
            self.asks_standard |= bool(_STANDARD_TEST.search(_PRESENCE_TEST.sub(b"", text)))
            if _CCCL_OPT_OUT.encode() in text:
                homes[CCCL] = []
            for name, is_plain in _includes(text, macros):
                search = (os.path.dirname(path) or ".", *folders)
                home = next((folder for folder in search if toolchain.exists(f"{folder}/{name}")), None)
                library = next((each for each in _GATES if name.startswith(_PREFIXES[each]) and homes[each]), None)
                if library and _belongs(name, home, homes[library]):
                    self.headers[library].update([name] if is_sure and is_plain else [])
                elif (
                    home and home not in foreign and not toolchain.exists(f"{home}/../nvvm") and "/targets/" not in home
                ):
                    entry = (os.path.normpath(f"{home}/{name}"), is_sure and is_plain)
                    self.asks_standard |= len(queue) >= _MOST_FILES  # what was not read may ask
                    if entry not in seen and len(queue) < _MOST_FILES:
                        seen.add(entry)
                        queue.append(entry)

    def needs(self, library: str, year: int) -> bool:
        if library == TORCH and year >= 17:
            return any(map(TORCH_CORE.fullmatch, self.headers[library]))
        return bool(self.headers[library])


def _belongs(name: str, home: str | None, homes: list[str]) -> bool:
    """Tells whether a header that was found in `home` belongs to the library in `homes`.

    Projects have folders called `cuda` too. PyTorch's C++ interface and CUDA's groups lie apart from their gates.
    """
    if home is None:
        return name.startswith(("TH/", "THC/"))
    return home in homes or (name.startswith(("torch/", "cooperative_groups")) and _is_near(home, homes))


def _is_near(folder: str, others: list[str]) -> bool:
    first, *rest = (os.path.join(os.path.realpath(each), "") for each in (folder, *others))
    return any(first.startswith(other) or other == os.path.join(first, "cccl", "") for other in rest)


def _includes(text: bytes, macros: Collection[str]) -> Iterator[tuple[str, bool]]:
    """Yields each included name, and whether no condition can hide it.

    An include guard cannot, nor can a macro in force.
    """
    directives = _DIRECTIVE.findall(text)
    are_true: list[bool] = []
    for position, (word, rest) in enumerate(directives):
        name = os.fsdecode(rest).strip()
        if word.startswith(b"if"):
            following = directives[1] if position == 0 and len(directives) > 1 else (b"", b"")
            is_guard = word == b"ifndef" and following[0] == b"define" and following[1].split()[:1] == rest.split()
            are_true.append((is_guard and name not in macros) or (word == b"ifdef" and name in macros))
        elif word.startswith(b"el") and are_true:
            are_true[-1] = False
        elif word == b"endif":
            del are_true[-1:]
        elif word == b"include" and (included := _INCLUDED.match(rest)):
            yield os.fsdecode(included[1]), all(are_true)
