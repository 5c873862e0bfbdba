"""A shared library is not found, or is the wrong version, when the program starts.

**Cause.** The binary was built for another CUDA version, or the library's folder is not on the loader's path, or an
older copy comes first.

**What to do.** Install the version that the finding names, and put its folder on `LD_LIBRARY_PATH`, or PATH on Windows.
"""

from nvccfix._base.components import majors_with
from nvccfix._base.messages import START
from nvccfix._faults.advice import on_path
from nvccfix._faults.knowledge import is_among, title_of
from nvccfix._faults.package_advice import (
    fitting_torch,
    look_at_files,
    matching_libraries,
    own_libraries,
    supply_library,
)
from nvccfix._faults.packages import failing_package
from nvccfix._faults.signature import Evidence, Signature, Weight
from nvccfix._faults.symptoms import UNDEFINED_SYMBOL, UNLOADABLE_LIBRARY

_REDISTRIBUTABLE = "the current Visual C++ Redistributable: `winget install Microsoft.VCRedist.2015+.x64`"
# Where a library's name does not tell who ships it.
_SOURCES = {
    "msvcp1* vcruntime* vcomp* concrt*": f"Install {_REDISTRIBUTABLE}.",
    "zlibwapi.dll": "cuDNN 8 needs zlib's 64-bit zlibwapi.dll. Put it on PATH, or use cuDNN 8.9.4 or later.",
    "libgl.so*": "Install it: `apt install libgl1`.",
    "libgomp.so*": "Install it: `apt install libgomp1`.",
    "libmpi*": "Install it: `apt install libopenmpi-dev`.",
    "libpython*": "Run it with the Python version in that name. In conda, add its folder: "
    "`export LD_LIBRARY_PATH=$CONDA_PREFIX/lib`.",
}


def _find_it(evidence: Evidence) -> str:
    library = evidence.facts.library
    if is_among(library, "libc10* libtorch* c10*.dll torch*.dll"):
        no_cuda = f" If that does not help, this PyTorch has no CUDA. {fitting_torch(evidence)}"
        return f"Import torch before the extension.{no_cuda if 'cuda' in library else ''}"
    if evidence.facts.component:
        return supply_library(evidence)
    if source := next((text for names, text in _SOURCES.items() if is_among(library.lower(), names)), ""):
        return source
    if evidence.says("one of its dependencies"):
        return _find_the_dll(evidence)
    if evidence.says(r"(load|open) (the )?(shared |dynamic )?library\W+\S*[/\\]") and not evidence.says("no such file"):
        return own_libraries(evidence) or look_at_files(evidence, "tells what keeps it from loading")
    return own_libraries(evidence) or f"Install it, or add its folder: {on_path(evidence, 'FOLDER')}."


def _find_the_dll(evidence: Evidence) -> str:
    """Advises where Windows does not say which DLL it lacks."""
    package, look = failing_package(evidence), look_at_files(evidence, "names the DLL")
    if evidence.says(r"fbgemm\.dll"):
        upgrade = "PyTorch 2.4.0 needs a libomp140.x86_64.dll that Windows lacks, and later releases do not."
        return f"{upgrade} {fitting_torch(evidence)}"
    if package and package.name in ("torch", "triton"):
        return f"Install {_REDISTRIBUTABLE}. If it still fails, {look}"
    if own := own_libraries(evidence):
        return f"{own} {look}"
    usual = "the PyTorch and CUDA that you have, and import torch first" if evidence.log.uses_torch else "your CUDA"
    folder = on_path(evidence, "FOLDER")
    return (
        f"{look} Most often, take the build for {usual}, or add the toolkit's `bin` (`bin\\x64` from CUDA 13 on): "
        f"{folder}."
    )


def _replace_the_copy(evidence: Evidence) -> str:
    look = look_at_files(evidence, "shows which copy is loaded")
    if evidence.says(r"\b182\b") and evidence.log.uses_conda:
        return (
            f"It is most often an old OpenMP library of conda's: `conda install --force-reinstall intel-openmp`. {look}"
        )
    if evidence.says(r"\b1114\b|initiali[sz]ation routine|0xc0000142"):
        return (
            f"Install {_REDISTRIBUTABLE}. Import this package first, since others such as PyQt load an old copy of "
            f"that."
        )
    return f"Install it again, and take folders with other copies of it off the loader's path. {look}"


def _start_cudnn(evidence: Evidence) -> str:
    return f"{matching_libraries(evidence)} A GPU with no free memory, or an old driver, has the same effect."


def _status(*codes: int) -> list[str]:
    """Spells the status with which Windows ends a program in the three ways that tools print it."""
    return [rf"{number}\b" for code in codes for number in (f"{code:#x}", code, code - (1 << 32))]


def _is_cudas(evidence: Evidence) -> bool:
    return evidence.facts.component not in ("", "driver") and not evidence.facts.symbol.startswith(
        "__cudaRegisterLinkedBinary"
    )


SIGNATURES = (
    Signature(
        "ImportError: libcudart.so.11.0: cannot open shared object file: No such file or directory",
        UNLOADABLE_LIBRARY,
        meaning="The loader cannot find {library}.",
        advice=_find_it,
        repair=lambda e: START if e.facts.component and max(majors_with(e.facts.library), default=0) >= 11 else "",
        when=lambda e: (
            e.facts.component not in ("driver", "nvml")
            and not e.says("torch_extensions|undefined symbol|' not found \\(req")
        ),
        weight=Weight.CONSEQUENCE,
        is_guess=True,
    ),
    Signature(
        "ImportError: libcusparse.so.12: undefined symbol: __nvJitLinkAddData_12_1, version libnvJitLink.so.12",
        UNDEFINED_SYMBOL,
        meaning=lambda e: f"The copy of {title_of(e.facts)} that was loaded is too old, or none was linked.",
        advice=matching_libraries,
        when=lambda e: _is_cudas(e) and not e.says(r"\bld(\.lld)?: error"),
    ),
    Signature(
        "ImportError: DLL load failed while importing _C: The specified module could not be found.",
        (
            r"dll load failed",
            r"\[winerror 126]",
            r"could not find module .*or one of its dependencies",
            r"(loadlibrary\w*|\.dll)\b.*\b(error|code)\W{1,3}126\b",
            r"the specified module could not be found",
            r"error loading \S+ or one of its dependencies",
            r"can't find dependent libraries",  # Java
            r"dllnotfoundexception",
            *_status(0xC0000135),
        ),
        meaning="A DLL that this module needs is not found. It is most often that of another CUDA version.",
        advice=_find_the_dll,
        is_guess=True,
    ),
    Signature(
        "RuntimeError: cuDNN version incompatibility: PyTorch was compiled against (8, 9, 2) but found runtime version",
        (
            r"cudnn version (incompatibility|mismatch)",
            r"loaded runtime cudnn library",
            r"unable to load any of \{libcu",
            r"cudnn_status_(sublibrary_\w+|version_mismatch)",
            r"version 'lib(cu|nv|npp)[\w.]+' not found",
            r"unable to dynamically load the '(cublas|nvrtc|cudnn|curand)",
            r"failed to create (cuda|tensorrt)executionprovider",
            r"cannot dlopen some gpu libraries",
            r"failed to open (lib)?nvrtc-builtins",
            r"nvrtc: error: failed to load builtins",
            r"nvrtc_error_builtin_operation_failure",
            r"(nvjitlink|nvrtc|cublas|nccl) version mismatch",
            r"needs? (a )?newer version of (nvjitlink|nvrtc|cublas|cudnn)",
            r"not compatible with this version of tensorrt",
            r"library (cudart|cublas|nvrtc) is not initialized",
            r"no libcudart\.so",
            r"libdevice not found at",
            r"cuda setup failed despite",
            r"\[winerror 127].*[/\\](cu|nv)\w+64_[\d_]+\.dll",
            r"libnvvm cannot be found",
            r"failed to initialize nvidia rtc",
            r"find libdevice directory",
            r"(cannot|could not|couldn't|unable to|failed to) load (the )?(cudnn|cublas|cusparse|cusolver|cufft|"
            r"cupti|nvrtc)"
            r"(?![\w-]|\.\w)",
            r"(cannot|could not) load symbol (cudnn|cublas)",
            r"found (cuda|cu[a-z]+) version \d+, but \w+ was built against",
            r"error compiling program: builtins",
            r"cuda_path is set but cuda wasn't able to be loaded",
            r"failed to load library \S*onnxruntime_providers",
            r"cuda is not linked properly",
            r"cudageterror\w+ symbol not found",
            r"outdated (cuda|cu[a-z]+) installation found",
            r"unable to use cuda because of the following issues",
            r"(cudnn|cublas|cuda runtime|nvrtc|cufft)( shared| dynamic)? librar(y|ies) (is |are |was |were )?not "
            r"(found|loaded)"
            r"(?=~(traceback|ld_library_path|dlopen))",
            r"third-party dynamic library .*is not configured correctly",
            r"(was )?(linked|compiled|built) (against|with) (cudnn|cublas\S*|tensorrt|nccl) \S+ but (loaded|found|is "
            r"running)",
            r"cuda (runtime )?(path|libraries) could not be (detected|found|loaded)(?=~cupy)",
            r"failed to import cupy",
            r"dynamiclibnotfounderror",
            r"cannot find (the )?libdevice",
            r"missing libdevice file",
            r"cuda setup: (problem|error|setup failed|something unexpected)",
            r"could not load bitsandbytes native library",
        ),
        meaning="One of CUDA's libraries is missing at run time, or is another version than the package was "
        "built with.",
        advice=matching_libraries,
    ),
    Signature(
        "XlaRuntimeError: FAILED_PRECONDITION: DNN library initialization failed.",
        (
            r"dnn library (initialization failed|is not found)",
            r"(could not|failed to|unable to) create (cudnn|cublas|cusolver\w*|cusparse|cufft) (handle|instance|plan)",
            r"error before creating cudnn handle",
            r"(cudnn|cublas|cusolver|cusparse)_status_not_initialized",
            r"(cublas|cusolver\w*|cudnn|gpusolverdn|gpublas)create\b.*(failed|error)",
            r"failed to get convolution algorithm",
            r"(get|find) was unable to find an engine",
            r"(unable to|failed to) (get|initialize) (blas|cudnn|cublas)",
            r"without blas support",
            r"cusolver internal error",
            r"failed to load the native tensorflow runtime",
            r"cupy is not correctly installed",
            r"could not load libtorchcodec",
            r"unsatisfiedlinkerror: no \w*cud\w+ in",
        ),
        meaning="cuDNN or another of CUDA's libraries did not start. Most often it is not the version that the "
        "program was built with.",
        advice=_start_cudnn,
        when=lambda e: not e.is_near("alloc_failed|out.of.memory"),
        weight=Weight.CONSEQUENCE,
        is_guess=True,
    ),
    Signature(
        "OSError: [WinError 193] %1 is not a valid Win32 application",
        (
            r"\[winerror (127|182|193|1114)]",
            r"(loadlibrary\w*|\.dll)\b.*\b(error|code)\W{1,3}(127|182|193|1114)\b",
            r"initiali[sz]ation routine failed",
            r"is not a valid win32 application",
            r"the operating system cannot run %1",
            r"the specified procedure could not be found",
            r"\.so[.\d]*: (invalid elf header|file too short|elf load command)",
            *_status(0xC000007B, 0xC0000139, 0xC0000142),
            r"\.dll is either not designed to run",
            r"procedure entry point \S+ could not be located",
            r"wrong elf class",
        ),
        meaning="A library was found, but is damaged, of another version, or for another kind of processor.",
        advice=_replace_the_copy,
        is_guess=True,
    ),
    Signature(
        "ImportError: libtorch_cpu.so: undefined symbol: iJIT_NotifyEvent",
        r"undefined symbol: ijit_",
        meaning="This PyTorch from conda does not work with MKL 2024.1 or later.",
        advice="Install an older one: `conda install mkl=2024.0`.",
    ),
)
