"""No toolkit is found, it is not the one that PyTorch needs, or parts of two are mixed.

**Cause.** nvcc is not on PATH or is started through a link, an old nvcc from the distribution hides a newer toolkit, or
the toolkit's major version is not the one that PyTorch was built with.

**What to do.** `nvccfix doctor` lists each toolkit and which one wins. Point the build at one, in a fresh build folder.
"""

from nvccfix._base.messages import FETCH, RUN
from nvccfix._base.releases import dotted
from nvccfix._faults.advice import install_toolkit, toolkit_advice
from nvccfix._faults.signature import Evidence, Signature, Weight, given
from nvccfix._faults.symptoms import missing_program


def _only_one(evidence: Evidence) -> str:
    return f"`nvccfix doctor` lists the toolkits. Point the build at one of them: {toolkit_advice(evidence)}."


def _match_pytorch(evidence: Evidence) -> str:
    cuda, needed = evidence.facts.cuda, evidence.facts.needed_cuda
    if not cuda or not needed:
        return f"Build with the CUDA that PyTorch was built with. {_only_one(evidence)}"
    either = f"Install CUDA {dotted(needed)}, or the PyTorch that was built for CUDA {dotted(cuda)}."
    return f"{either} To choose a toolkit: {toolkit_advice(evidence)}."


_NOT_FOUND = "The build finds no nvcc: no toolkit is installed, or it is not where the build looks."

SIGNATURES = (
    Signature(
        "ptxas fatal   : Value 'sm_30' is not defined for option 'gpu-name'",
        r"is not defined for option 'gpu-name",
        when=lambda e: not e.says(r"sm_(89|9\d|1\d\d)") and not e.log.has(r"triton"),
        meaning="nvcc is running another toolkit's ptxas, which lacks the architecture: two toolkits are mixed.",
        advice=_only_one,
        repair=RUN,
    ),
    Signature(
        "ptxas fatal   : Unsupported .version 8.4; current version is '8.1'",
        (r"unsupported \.version", r"nvlink fatal: input file.*newer than toolkit"),
        when=lambda e: not e.says("application ptx input"),
        meaning="Code from a newer toolkit has reached an older ptxas or nvlink: two toolkits are mixed.",
        advice=_only_one,
        repair=RUN,
    ),
    Signature(
        "The detected CUDA version (12.0) mismatches the version that was used to compile PyTorch (11.8).",
        (
            r"version \(<cuda>\) mismatches the version that was used to compile\s?pytorch \(<needed_cuda>",
            # Some releases of PyTorch leave `%s` in the message and print the versions after it.
            r"mismatches the version that was used~'<cuda>', '<needed_cuda>",
            r"mismatches the version that",
            r"installed cuda version <cuda> does not match the version torch was compiled with <needed_cuda>",
            r"does not match the version used to compile pytorch(~compiled with cuda <needed_cuda>)?",
            r"cuda extensions are being compiled with a version of cuda that does not",
            r"does not match the version torch was compiled",
        ),
        meaning="The toolkit's version is not the one that the installed PyTorch was built with.",
        advice=_match_pytorch,
        # PyTorch takes any toolkit of its own major release, and none before 11 can be fetched.
        repair=lambda e: FETCH if (e.facts.needed_cuda or (11, 0)) >= (11, 0) else "",
    ),
    Signature(
        "No CMAKE_CUDA_COMPILER could be found.",
        (
            r"no cmake_cuda_compiler could be found",
            r"the cmake_cuda_compiler: ",
            r"cmake_cuda_compiler-notfound",
            r"cmake_cuda_compiler not set, after",
            r"could not find (the )?compiler (set|specified) in (the )?environment variable cudacxx",
            r"specify cuda_toolkit_root_dir",
            r"could not find cuda(toolkit)? \(missing:[^)]*(nvcc|root_dir|bin_dir)",
            r"could not find cudatoolkit \((?!missing: cuda_cudart)",
            r"package configuration file provided by 'cuda\b",
            r"\d\] :/\S+/bin/nvcc -",
            r"runtimeerror: unknown runtime environment",  # vLLM
            r"command '/[^'\n]*:/[^'\n]*nvcc' failed",  # CUDA_HOME was set like PATH
            r"(could not|cannot|unable to|failed to) (find|locate|detect) cuda(\.|!|$)",
            r"error.*(set|specify|define) (the )?'(cuda_home|cuda_path|cuda_root|cudatoolkit_root)",
            r"(cuda_home|cuda_path)' (environment variable )?(must be|needs to be|is not) (set|defined)",
            r"your installed caffe2 version uses cuda but i cannot find the cuda",
            r"unknown compiler\(s\): \[\['nvcc",
            r"could not find suitable cuda compiler",
            r"cuda_home environment variable (is )?not set",
            r"cuda_home (does not exist|is none|is not set|not found|not set)",
            r"cannot find cuda_home",
            r"the nvcc binary could not be located",
            r"the cuda (nvcc|lib64|include|home) path could not be located",
            r"name 'bare_metal_version' is not defined",
            r"(cuda_home|cuda_dir|bare_metal_version)~unsupported operand type\(s\) for \+: 'nonetype",
            r"your cuda environment is invalid",
            r"invalid path to cuda",
            r"failed to (find|auto-detect) cuda (headers|root|path)",
            r"cuda path could not be detected",
            r"keyerror: '(cuda_home|cuda_path|cuda_root)\b",
            r"join\(cuda_home~expected str, bytes or os\.pathlike object, not nonetype",
            r"(^|execute ')(/[\w/.-]*)?:/[\w/.:-]*/bin/nvcc[ ']",
            r"error.*cuda (path|root|installation|toolkit) (could not be|was not|not) (found|detected)",
            r"(could not|unable to|cannot|failed to|couldn't) (find|locate) (a |the )?(valid )?cuda (toolkit|"
            r"install|root)",
        ),
        meaning=_NOT_FOUND,
        advice=install_toolkit,
        repair=FETCH,
    ),
    Signature(
        "NotImplementedError: Cuda is not availabel",
        r"notimplementederror: cuda is not availab",
        meaning="setup.py finds no toolkit, or PyTorch sees no GPU.",
        advice=install_toolkit,
        is_guess=True,
    ),
    Signature(
        "AssertionError: CUDA not found",
        (
            r"(error|exception): (cuda|cuda.sdk) (is |was )?not (found|installed|detected)",
            r"cuda (sdk )?toolkit (installation )?(was |is )?not (detected|installed)",
        ),
        # Programs that are already built say this too, so no repair is promised.
        meaning="The project finds no CUDA. It most likely means the toolkit, and otherwise the driver.",
        advice=install_toolkit,
        weight=Weight.PROBE,
        is_guess=True,
    ),
    Signature(
        "/bin/sh: 1: nvcc: not found",
        (
            *missing_program("nvcc"),
            r"(could not|failed to|cannot|unable to|couldn't|can't) (find|locate|execute|run|invoke) (the )?'nvcc",
            r"nvcc'( compiler| executable)? (was |is )?not (found|available|in path)",
            r"failed to find tool~nvcc",
            r"cuda_toolkit_root_dir not found or specified",
            r"error invoking 'nvcc",
            r"^(error: )?cuda (toolkit|compiler) (was )?not found",
            r"no cuda (toolkit|compiler|installation) (was )?(found|detected)",
            r"checking for (nvcc|cuda)(?!\w|\.h).{0,80}\.\.\.\s?(no$|not found|cuda not)",
        ),
        meaning=_NOT_FOUND,
        advice=install_toolkit,
        repair=FETCH,
        weight=Weight.PROBE,
    ),
    Signature(
        "c k.cu -Xcompiler -fPIC\n/bin/sh: 1: c: not found",
        # make takes the first dash of a command for "ignore errors".
        missing_program(r"[ico]|o[0-3]|ccbin|gencode|m64|xcompiler"),
        meaning="The Makefile's variable for nvcc is empty, so make ran the first flag as a program.",
        advice=install_toolkit,
        when=lambda e: e.is_near(r"\.cu\b|-gencode|-xcompiler"),
    ),
    Signature(
        "sh: 1: cicc: not found",
        (
            *missing_program("cicc|cudafe\\+\\+|fatbinary|nvlink|ptxas"),
            r"(cc1plus|<command.line>)[:\d]* fatal error: cuda_runtime\.h",
            r"find cuda library root",
            r"failed to extract nvcc implicit link line",
            r"path to libdevice library not specified",
        ),
        meaning="nvcc cannot find the rest of its toolkit: it was started through a link, or the install is partial.",
        advice="If nvcc is a link, use its real path, in a fresh build folder. Otherwise install the whole "
        "toolkit again.",
        repair=FETCH,
    ),
    Signature(
        "fatbinary fatal   : Unknown option '-image3'",
        (r"fatbinary fatal: unknown option '-+(image3|cicc-cmdline|ident)", r"nvlink fatal: input file.*abi version"),
        meaning="One of nvcc's tools meets the options or the objects of another toolkit: two toolkits are mixed.",
        advice=_only_one,
    ),
    Signature(
        "XlaRuntimeError: FAILED_PRECONDITION: Couldn't find a suitable version of ptxas.",
        (
            r"(?<![\w.-])ptxas(\.exe)?' (was |is )?not found",
            r"(could not|cannot|couldn't|unable to|failed to) (find|invoke|launch) (a suitable version of )?'ptxas",
            r"no ptx compilation provider",
            r"ptxas (returned an error during|too old)",
            r"you are using ptxas [\d.]+, which is older",
        ),
        meaning="The program compiles kernels as it runs, and finds no ptxas to do that with.",
        advice="Install the CUDA toolkit, and put its `bin` on PATH.",
        weight=Weight.PROBE,
    ),
    Signature(
        '#error "CUDA compiler and CUDA toolkit headers are incompatible, please check your include paths"',
        (
            r"cuda toolkit headers are incompatible",
            r"findcuda says cuda version is",
            r"found two conflicting cuda installs",
            r"macro '__cudalaunch' (requires|passed)",
            r"identifier '(__cudapushcallconfiguration|__nv_\w+_impl)' is undefined",
            r"'__cuda(push|pop)callconfiguration' was not declared",
        ),
        meaning="nvcc and the CUDA headers on the include path come from two toolkits.",
        advice=_only_one,
        repair=RUN,
    ),
    Signature(
        "#error The version of CUB in your include path is not compatible with this release of Thrust.",
        (r"version of cub in your include path is not compatible", r"incompatible with this release of thrust"),
        meaning="Another CUB than Thrust's own is on the include path: the project's copy, or another toolkit's.",
        advice="Take the folder that holds the other `cub` off the include path, or rename that `cub`.",
        when=given(header="cub/version.cuh"),
    ),
    Signature(
        "Failed to detect a default CUDA architecture.",
        (
            r"failed to detect a default cuda arch",
            r"cuda_architectures must be non-empty",
            r"the cuda compiler~is not able to compile a simple test",
            r"compiling the cuda compiler identification source file",
            r"the cuda compiler identification is unknown",
        ),
        meaning="CMake's first CUDA compile failed, most often because it found no nvcc or a broken one.",
        advice=_only_one,
        weight=Weight.CONSEQUENCE,
    ),
    Signature(
        "Unsupported cuda toolkit version: `12.6`. Please raise a github issue.",
        (
            r"unsupported cuda (toolkit )?version",
            r"cuda (toolkit )?(version )?[\d.]+ is not (yet )?supported",
            r"only supports? cuda .*but got cuda version",
        ),
        meaning="The project does not know this version of CUDA.",
        advice="Update the project, or build with a version that its README names.",
        is_guess=True,
    ),
)
