"""What a project could change to do without a cure or a repair, and where."""

import os
import re
from functools import cached_property
from itertools import islice
from pathlib import Path

from nvccfix._base.components import COMPONENTS
from nvccfix._base.files import read_regular_file
from nvccfix._base.limits import MIB
from nvccfix._cures.cxx_standard import build_files
from nvccfix._recipe.last_run import RuleRepair
from nvccfix._recipe.needs import (
    ANY_LATER_RELEASE,
    NO_RELEASE,
    AnchoredIncludes,
    Assembler,
    Component,
    Headers,
    IsolatedBuild,
    LoadedLibrary,
    Need,
    OldBehaviour,
    RepairedProbes,
    SampleHeaders,
    Standard,
    Toolkit,
)

_MOST_FILES = 1000

_FIXES = {
    "arch-too-low": "name the GPUs that the code can be built for, or guard its newer parts with __CUDA_ARCH__",
    "build-isolation": "tell users to install PyTorch first, and to give pip --no-build-isolation",
    "cccl-include": "give the host compiler the toolkit's include/cccl, as CMake's CUDA::cudart does",
    "cmake-version": "ask for CMake 3.10 or later in cmake_minimum_required",
    "conda-linker": "nothing in the project; the fault is in conda's compiler_compat",
    "cuda-search-path": "give the host compiler and the linker the toolkit's include and lib folders",
    "cxx-standard": "raise the -std flag to what the libraries in use demand, or leave it to them",
    "debug-fastlink": "link with /DEBUG:FULL",
    "driver-library": "link against the toolkit's lib64/stubs, as CMake's CUDA::cuda_driver does",
    "driver": "nothing in the project; this machine's driver is older than its toolkit",
    "duplicate-option": "give the option once",
    "fatal-warning": "mend the lines that gcc warns of, or keep -Werror to the project's own CI",
    "glibc-math": "nothing in the project; this toolkit is older than the C library",
    "gnu-flag": "put -Xcompiler before the host compiler's flags",
    "gpu-arch": "let users name their GPUs, and by default take ones that the toolkit has",
    "gpu-required": "have setup.py look for a toolkit (CUDA_HOME) or for FORCE_CUDA=1, and not for a GPU",
    "host-compiler": "nothing in the project; install a host compiler that the toolkit accepts",
    "include-backslash": "write the folder with forward slashes",
    "jit-import": "use the module that cpp_extension.load returns, and do not import it by name",
    "missing-build-tool": "name ninja among the build requirements, or build without it",
    "missing-define": "add the define to nvcc's flags",
    "missing-dependency": "add the Python package's CMake folder to CMAKE_PREFIX_PATH",
    "missing-include": "#include the header of each name that a file uses",
    "msvc-flag": "put -Xcompiler before cl.exe's flags, or give them only to C++ files",
    "msvc-preprocessor": "add -Xcompiler /Zc:preprocessor",
    "name-clash": "rename the project's own name, or put it in a namespace",
    "no-cuda-toolset": "nothing in the project; install CUDA's Visual Studio Integration, or build with Ninja",
    "no-kernel-image": "let users name their GPUs, and add PTX for the newest in the list",
    "old-pybind11": "update the project's copy of pybind11, or use the installed one",
    "out-of-memory": "let users set the number of jobs, and build for fewer GPUs by default",
    "removed-cuda-api": "move from the removed names to those that took their place",
    "removed-torch-api": "use scalar_type() in dispatch macros, TORCH_CHECK for AT_CHECK, and ATen for TH and THC",
    "runtime-checks": "keep /RTC out of the flags for CUDA files that are optimized",
    "runtime-library": "give the program a run path to CUDA's libraries, or say in the README which it loads",
    "split-comma": "escape the comma, or give each of the host compiler's flags its own -Xcompiler",
    "stray-argument": "give nvcc each flag as one word, and no empty word",
    "wheel-toolkit": "nothing in the project; NVIDIA's wheel of the toolkit lacks the usual library folder and names",
    "windows-macro": "define NOMINMAX and WIN32_LEAN_AND_MEAN before <windows.h>",
    "wrong-toolkit": "take nvcc and the toolkit's folders from CUDA_HOME or PATH, and name no fixed path",
}
_FIXES_OF_PARTS = {
    "textures": "use texture objects in place of texture references",
    "warps": "use __shfl_sync and its kin, with a mask",
    "properties": "ask cudaDeviceGetAttribute for clockRate and the other removed fields of cudaDeviceProp",
    "intrinsics": "write __float_as_int and its kin with their underscores",
    "atomics": "define atomicAdd for double only where __CUDA_ARCH__ < 600",
    "cudnn": "choose convolution algorithms with cuDNN's _v7 calls",
    "waiting": "replace cudaDeviceSynchronize inside kernels with a tail launch",
    "runtime": "call cudaDevice* in place of cudaThread*, and use CUDA 13's signatures",
    "driver": "use CUDA 13's signatures of cuCtxCreate and its kin",
    "libraries": "include nvtx3/nvToolsExt.h with no library, and drop cuFFT's removed error names",
    "cub": "use the functors and iterators of libcu++ and Thrust in place of CUB's",
    "thrust": "use cuda::std in place of Thrust's removed functors and types",
}


def lasting_fix(name: str) -> str:
    return _FIXES.get(name, f"see `nvccfix rules {name}`")


def lasting_fix_of_need(need: Need) -> str:
    match need:
        case Toolkit() if need.newest != ANY_LATER_RELEASE:
            return "port the code to a later CUDA, or say in the README which release it takes"
        case Toolkit() if need.oldest != NO_RELEASE:
            return "guard the newer names with CUDART_VERSION, or say in the README which release it takes"
        case Toolkit() if need.pytorch:
            return "say in the README that the toolkit must be of PyTorch's major release"
        case Component() if need.unlinked:
            return f"link {' '.join(f'-l{name}' for name in need.unlinked)}"
        case Component() if need.cure == "missing-cuda-library":
            title = COMPONENTS[need.name].title if need.name else "CUDA's libraries"
            return f"say in the README that the build takes {title}, which not every toolkit has"
        case Headers(name="removed-cuda-api") | OldBehaviour() if fixes := [
            *filter(None, map(_FIXES_OF_PARTS.get, need.parts))
        ]:
            return "; ".join(fixes)
        case Standard() if need.year:
            return f"compile as C++{need.year} or later"
        case SampleHeaders():
            return "keep a copy of the helper headers of NVIDIA's samples in the project"
        case AnchoredIncludes():
            return "give the extension's include folders by their full paths in setup.py"
        case IsolatedBuild():
            return "move setup_requires to the build requirements in pyproject.toml"
        case LoadedLibrary():
            return f"give the program a run path to {need.name}, or say in the README that it loads that"
        case Assembler():
            return "require a Triton or JAX whose ptxas knows newer GPUs"
        case RepairedProbes():
            return f"have the build's probe of nvcc use flags that it accepts; see `nvccfix rules {need.cure}`"
    return lasting_fix(need.cure)


class BuildFiles:
    """A project's Makefiles, CMake files and scripts."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def place_of(self, repair: RuleRepair) -> str:
        """Finds the file and line of a word at fault, or of its GPU; nothing if neither is written there."""
        texts = [*repair.words, *(word[2:] for word in repair.words if word.startswith("-I") and word[2:])]
        gpus = re.findall(r"(?:sm|compute)_(\d+)(\d)", " ".join(repair.words))
        patterns = [
            *(rf"(?<![\w-]){re.escape(text)}(?!\w)" for text in texts),
            *(rf"(?i)(arch|sm|compute).*(?<![\d.]){major}\.?{minor}(?![\d.])" for major, minor in gpus),
        ]
        places = (place for pattern in map(re.compile, patterns) for place, line in self._lines if pattern.search(line))
        return next(places, "")

    @cached_property
    def _lines(self) -> list[tuple[str, str]]:
        lines = []
        for path in islice(build_files(self._folder), _MOST_FILES):
            try:
                text = (read_regular_file(path, MIB) or b"").decode("utf-8", "replace")
            except OSError:
                continue
            name = Path(os.path.relpath(path, self._folder)).as_posix()
            numbered = enumerate(text.split("\n"), 1)
            lines += [
                (f"{name}:{number}", line[:1000]) for number, line in numbered if not line.lstrip().startswith("#")
            ]
        return lines
