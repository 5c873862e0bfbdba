"""Which of a cure's headers one compile gets, so that a file that compiled without them compiles as before."""

from __future__ import annotations

import os
import re

from nvccfix._base.paths import headers_folder
from nvccfix._rules import _shim_switches as switches
from nvccfix._rules._own_code import OwnCode
from nvccfix._rules._standards import toolkit_folders
from nvccfix._toolchain.gnu import locate
from nvccfix._toolchain.host_search import compiles_by_itself, default_folders
from nvccfix._toolchain.machine import LocalToolchain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

    from nvccfix._command.host_command import HostCommand
    from nvccfix._command.model import Command
    from nvccfix._toolchain.machine import Toolchain

# A header that lies beside the real ones of each folder of wrappers. Without it, `__has_include` would find only ours.
_LANDMARKS = {
    "removed-cuda-api/first": "cuda_runtime_api.h",
    "removed-cuda-api/first-cub": "cub/version.cuh",
    "removed-cuda-api/first-cublas": "cublas_api.h",
    "removed-cuda-api/first-cudnn": "cudnn_version.h",
    "removed-cuda-api/first-cufft": "cufftXt.h",
    "removed-cuda-api/first-cusolver": "cusolver_common.h",
    "removed-cuda-api/first-profiler": "cuda_profiler_api.h",
    "removed-cuda-api/first-pytorch": "ATen/cuda/CUDAContextLight.h",
    "removed-cuda-api/first-thrust": "thrust/version.h",
    "removed-torch-api/first": "ATen/Dispatch.h",
    "missing-include/first-thrust": "thrust/version.h",
    "name-clash/first": "stdlib.h",
}
# With one of these, the compiler searches folders that nvccfix does not know.
_MOVES_THE_SEARCH = re.compile(
    r"--sysroot|--include|--target|--gcc-|--cuda|--config|-isysroot|-iprefix|-iwithprefix|-cxx-isystem|-target|-specs"
    r"|-Wp,.*-[Ii]|-Xpreprocessor|-Xclang"
)
_SEARCH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH")
_HELD_BACK = (
    "held back the standard headers, since they would come before the file's own settings of the library; add the "
    "#include that it lacks"
)
_NO_HOST_CODE = "imitated texture references are bound by the file's own host code, so the driver cannot find them"


class Compile:
    """One compile, of nvcc or of the host compiler.

    early:       the folders of `-I`.
    folders:     all that the command or its variables name.
    unnamed:     gives those that the compiler adds by itself, or None if they are not known.
    """

    is_cuda = False
    has_host_code = True
    is_only_text = False  # its preprocessed text is the result, and is not for a compiler
    architectures: Sequence[int] = ()
    works_unaided: Callable[[], bool] | None = None

    def __init__(
        self,
        sources: Sequence[str],
        forced: Sequence[str],
        early: Sequence[str],
        late: Sequence[str],
        unnamed: Callable[[], list[str] | None],
        toolchain: Toolchain,
    ) -> None:
        def theirs(paths: Sequence[str]) -> list[str]:
            return [path for path in paths if path and not path.startswith(headers_folder(""))]

        self.early = theirs(early)
        self.folders = [*self.early, *theirs(late)]
        self.unnamed = unnamed
        self.toolchain = toolchain
        self.code = OwnCode(sources, theirs(forced), self.folders, toolchain)

    def may_find(self, header: str) -> bool:
        if any(self.toolchain.exists(f"{folder}/{header}") for folder in self.folders):
            return True
        unnamed = self.unnamed()
        return unnamed is None or bool(self.toolchain.folders_with(header, unnamed))


class Given:
    """What a compile gets of one cure. `wrappers` tell for each folder how many of the command's `-I` go before it."""

    def __init__(
        self,
        wrappers: Mapping[str, int],
        last: str = "",
        forced: str = "",
        defines: Sequence[str] = (),
        caveat: str = "",
    ) -> None:
        self.wrappers = wrappers
        self.last = last
        self.forced = forced
        self.defines = defines
        self.caveat = caveat
        self.is_empty = not (wrappers or last or forced or defines)

    def without(self, present: Collection[str]) -> Given:
        wrappers = {folder: place for folder, place in self.wrappers.items() if folder not in present}
        last, forced = (path if path not in present else "" for path in (self.last, self.forced))
        return Given(wrappers, last, forced, [each for each in self.defines if each not in present], self.caveat)


def nvcc_compile(command: Command, toolchain: Toolchain) -> Compile:
    words = command.host_words()
    own = toolkit_folders(toolchain.toolkit(command.nvcc))

    def unnamed() -> list[str] | None:
        if not own or any(
            word.startswith(("-I", "/I", "-i", "/external")) or _MOVES_THE_SEARCH.match(word) for word in words
        ):
            return None
        if command.windows:  # vcvars adds no folder that matters here
            return [*own, *filter(None, (command.variable("INCLUDE") or "").split(";"))]
        found = default_folders(locate(command.host_compiler))
        return None if found is None else [*own, *found]

    sources = command.sources()
    late = [*command.paths("-isystem"), *_from_variables(command.variable)]
    compile = Compile(sources, command.paths("-include"), command.paths("-I"), late, unnamed, toolchain)
    compile.is_cuda = any(command.language(source) == "cu" for source in sources)
    compile.has_host_code = not command.has("-ptx", "-cubin", "-fatbin", "-optix-ir")
    named = re.findall(r"arch=\D*(\d+)", " ".join(each.value for each in command.find("-gencode")))
    if command.value("-arch").startswith("all"):
        named += toolchain.toolkit(command.nvcc).architectures()
    named += re.findall(r"\d+", command.value("-arch"))
    compile.architectures = sorted({10 * int(name.rstrip("af")) for name in named})
    return compile


def host_compile(command: HostCommand, argv: Sequence[str], environment: Mapping[str, str]) -> Compile:
    def unnamed() -> list[str] | None:
        is_moved = any(_MOVES_THE_SEARCH.match(name) for name, _ in command.options)
        is_cuda = "cuda" in command.inputs.values() or any(source.endswith(".cu") for source in command.sources())
        return None if is_moved or is_cuda else default_folders(locate(argv[0]))

    late = [*command.values("-iquote", "-isystem", "-idirafter"), *_from_variables(environment.get)]
    compile = Compile(
        command.sources(), command.values("-include"), command.values("-I"), late, unnamed, LocalToolchain()
    )
    # ccache and distcc set these while they preprocess for a compile.
    is_for_compiler = any(map(environment.get, ("CCACHE_DISABLE", "_DISTCC_SAFEGUARD"))) or any(
        output.endswith((".i", ".ii")) for output in command.values("-o")
    )
    compile.is_only_text = bool(command.values("-E")) and not is_for_compiler
    is_aided = any(path.startswith(headers_folder("")) for path in command.values("-include"))
    if not is_aided and not command.values("-E", "-M", "-MM") and all(map(os.path.isfile, command.sources())):
        compile.works_unaided = lambda: compiles_by_itself(argv, bool(command.values("-MD", "-MMD")))
    return compile


def _from_variables(variable: Callable[[str], str | None]) -> list[str]:
    return [folder for name in _SEARCH_VARIABLES for folder in (variable(name) or "").split(os.pathsep)]


def fit(cure: str, whole: Given, compile: Compile) -> Given:
    last = whole.last if _wants_stand_ins(whole.last, compile.code) else ""
    if compile.is_only_text:
        return Given({}, last)
    wrappers = dict(_wrappers(cure, whole.wrappers, compile))
    defines, caveat = [], ""
    if cure == "removed-cuda-api" and wrappers:
        defines = list(switches.for_removed_cuda_api(compile.code, compile.architectures))
        if not compile.has_host_code and switches.has_texture_references(compile.code):
            caveat = _NO_HOST_CODE if "NVCCFIX_OWN_texture" not in defines else ""
    elif cure == "name-clash":
        defines = list(switches.for_name_clash(compile.code))
    elif cure == "missing-include":
        defines = list(switches.for_missing_include(compile.code, compile.is_cuda))
        is_held_back = "NVCCFIX_OWN_LIBRARY_SETTINGS" in defines
        may_clash = is_held_back or switches.may_clash_with_forced_headers(compile.code)
        if may_clash and compile.works_unaided and compile.works_unaided():
            return Given({})
        caveat = _HELD_BACK if is_held_back else ""
    return Given(wrappers, last, whole.forced, [*whole.defines, *defines], caveat)


def _wants_stand_ins(folder: str, code: OwnCode) -> bool:
    """Tells whether a compile gets the headers in `folder`, which stand in for removed ones.

    It does not if it asks whether one of them exists, and includes none of them unasked.
    """

    def ours(names: set[str]) -> set[str]:
        return {name for name in names if os.path.isfile(os.path.join(folder, name)) and not os.path.isabs(name)}

    asked = ours(switches.headers_asked_about(code)) if folder else set()
    return not asked or bool(ours(switches.headers_included(code)) - asked)


def _wrappers(cure: str, folders: Collection[str], compile: Compile) -> Iterator[tuple[str, int]]:
    """Yields each folder of wrappers that a compile needs, and how many of its `-I` go before that.

    A project's own header of a wrapped name stays in front: behind a wrapper, `-MMD` would leave it out.
    """
    exists = compile.toolchain.exists
    for folder in folders:
        landmark = _LANDMARKS.get(f"{cure}/{os.path.basename(folder)}")
        if not landmark:
            yield folder, 0
        elif compile.may_find(landmark):
            names = [name for name in os.listdir(folder) if name.endswith(".h")]
            place = 0
            for position, theirs in enumerate(compile.early, 1):
                if exists(f"{theirs}/{landmark}"):
                    break
                place = position if any(exists(f"{theirs}/{name}") for name in names) else place
            yield folder, place


def in_search_order(wrappers: Mapping[str, int], compile: Compile) -> list[str]:
    """Lists the `-I` folders to put before the command's own. A compiler ignores the second mention of a folder."""
    theirs = compile.early[: max(wrappers.values(), default=0)]
    places = [*((place, 0, folder) for folder, place in wrappers.items()), *((n, 1, f) for n, f in enumerate(theirs))]
    return [folder for _, _, folder in sorted(places, key=lambda each: each[:2])]
