"""How a log shows what the rule `gpu-arch` repairs."""

from nvccfix._base.messages import RUN
from nvccfix._base.releases import RELEASES, dotted, releases_with
from nvccfix._faults.advice import advised_install, capability, example_gpu, install_toolkit, name_the_gpu, setting
from nvccfix._faults.facts import Facts
from nvccfix._faults.package_advice import fitting_torch
from nvccfix._faults.packages import failing_package
from nvccfix._faults.signature import Evidence, Signature, given

_NO_NUMBER = r"'(?:compute|sm)_'"


def _releases(evidence: Evidence) -> list[tuple[int, int]]:
    return releases_with(evidence.facts.architecture)


def _with_needed_release(evidence: Evidence) -> Facts:
    releases, cuda = _releases(evidence), evidence.facts.cuda
    if not releases or cuda in releases:
        return evidence.facts
    is_too_new = cuda < releases[0] if cuda else releases[0] != min(RELEASES)
    return evidence.given(needed_cuda=releases[0] if is_too_new else releases[-1])


def _has_a_dot(evidence: Evidence) -> bool:
    return "." in evidence.captured.get("architecture", "")


def _meaning(evidence: Evidence) -> str:
    if evidence.says(_NO_NUMBER):
        return "The build names a GPU architecture without its number, most often from a variable that is not set."
    if evidence.facts.architecture and not _has_a_dot(evidence):
        return f"This toolkit cannot build for sm_{evidence.facts.architecture}."
    return "The build names a GPU architecture in a form that this nvcc cannot read."


def _advice(evidence: Evidence) -> str:
    facts, releases, headers = evidence.facts, _releases(evidence), evidence.log.cuda_of_headers
    if evidence.says(_NO_NUMBER):
        gpu = example_gpu(evidence)
        return f"Find the variable after `sm_` in the build files, and set it to your GPU's number, such as {gpu}."
    if _has_a_dot(evidence):
        return f"Write it without the dot, as `sm_{facts.architecture}`."
    if not facts.needed_cuda:
        return name_the_gpu(evidence)
    bound = "later" if facts.needed_cuda == releases[0] else "earlier"
    needs = f"Code for sm_{facts.architecture} needs CUDA {dotted(facts.needed_cuda)} or {bound}"
    if facts.cuda:
        needs += f"; this is {dotted(facts.cuda)}"
    elif headers and headers in releases:
        needs += f". The include path has CUDA {dotted(headers)}, so the nvcc that ran belongs to another toolkit"
    gpu = evidence.log.gpu
    if gpu and gpu != facts.architecture.rstrip("af"):
        return f"{needs}. {name_the_gpu(evidence)}"
    install = install_toolkit(evidence, f"or {bound}")
    if gpu:
        return f"{needs}. {install}"
    return f"{needs}. If that is your GPU: {install} If not: {name_the_gpu(evidence)}"


def _tell_pytorch(evidence: Evidence) -> str:
    gpu = capability(evidence.log.gpu or example_gpu(evidence))
    return f"Name the GPU that will run the code, as here for {gpu}: {setting(evidence, 'TORCH_CUDA_ARCH_LIST', gpu)}."


def _newer_compiler(evidence: Evidence) -> str:
    """Advises on a package that compiles as it runs, with a compiler of its own."""
    package, releases = failing_package(evidence), _releases(evidence) or releases_with(evidence.log.gpu)
    if package and package.name in ("torch", "triton"):  # each PyTorch brings its own Triton and NVRTC
        return fitting_torch(evidence)
    cuda = f"CUDA {dotted(releases[0])} or later" if releases else "a CUDA that knows your GPU"
    if package and package.name:
        return f"Install its build for {cuda}: {advised_install(evidence, f'--upgrade {package.name}')}."
    return f"Install the package, most often PyTorch or CuPy, in its build for {cuda}; `nvccfix doctor` compares them."


_TARGET = r"'(?:(?:compute|sm)_<architecture>(?![\w.+]))?"

SIGNATURES = (
    Signature(
        "nvcc fatal   : Unsupported gpu architecture 'compute_70'",
        (
            rf"unsupported gpu arch(?:itecture|$):?\s?{_TARGET}",
            rf"value {_TARGET}[^'\n]*' is not defined for option 'gpu-(?:architecture|code)",
            r"fatal: unknown arch name",
            r"nvcc fatal.*(?:option '--generate-code|-arch=native)",
        ),
        meaning=_meaning,
        advice=_advice,
        repair=lambda e: "" if e.says(_NO_NUMBER) else RUN,
        when=_with_needed_release,
    ),
    Signature(
        'CUDA_ARCHITECTURES is set to "native", but no GPU was detected.',
        r"cuda_architectures is set to 'native', but no",
        meaning="CMake sees no GPU, as in a container build, and stops before nvcc runs.",
        advice=name_the_gpu,
        repair=RUN,
        when=given(architecture="native", program="cmake"),
    ),
    Signature(
        "    arch_list[-1] += '+PTX'\nIndexError: list index out of range",
        (r"arch_list\[-1] \+= '\+ptx", r"_get_cuda_arch_flags~indexerror", r"indexerror.*_get_cuda_arch_flags"),
        meaning="PyTorch sees no GPU, as in a container build, so it has no architecture and raises an IndexError.",
        advice=_tell_pytorch,
        repair=RUN,
        when=given(architecture="native", module="torch"),
    ),
    Signature(
        "ValueError: Unknown CUDA arch (12.0) or GPU not supported",
        (r"unknown cuda arch \((?![{'])<architecture>?", r"unknown cuda architecture name <architecture>?"),
        meaning="This PyTorch does not know the architecture, and stops before nvcc runs.",
        advice=lambda e: (
            f"Install a newer PyTorch, or name an older GPU with PTX, which newer ones run: "
            f"{setting(e, 'TORCH_CUDA_ARCH_LIST', capability(example_gpu(e)) + '+PTX')}."
        ),
        repair=lambda e: RUN if e.says("valueerror") else "",
    ),
    Signature(
        "nvrtc: error: invalid value for --gpu-architecture (-arch)",
        (r"invalid value for --gpu-architecture", r"nvvm_error_invalid_option~-arch=compute_<architecture>"),
        meaning="The NVRTC that compiles at run time is older than this GPU, or has dropped it.",
        advice=_newer_compiler,
    ),
    Signature(
        'CMake Error in CMakeLists.txt:\n  CUDA_ARCHITECTURES is empty for target "kernels".',
        (
            r"cuda_architectures is empty for target",
            r"cuda_architectures must be valid if set",
            r"cmake_cuda_architectures: \S+ is not one of the following",
            r"error.*(?:unknown|no|specify the|empty) (?:target |supported )?compute capabilit",
            r"(?:failed to|could not|unable to|cannot) (?:detect|determine|get|find) (?:the |a )?(?:cuda |gpu )?"
            r"compute.cap",
            r"no gpus found\. please specify the target gpu",
            r"must set cmake_cuda_architectures",
            r"no nvidia gpu architecture currently enabled",
            r"error.*(specify|set) (the )?'(torch_cuda_arch_list|cuda_compute_cap|cuda_arch)",
            r"nvcc cannot target gpu arch",
            r"error: no supported cuda architectures",
            r"'nvidia-smi' failed\. ensure that you have cuda",
            r"architecture must be explicitly provided via",
            r"fatal.*error.*(?:no|none of the) (?:supported |valid )?cuda architectures",
        ),
        meaning="The build has no usable list of GPU architectures, most often because it sees no GPU.",
        advice=name_the_gpu,
    ),
    Signature(
        "nvcc fatal   : Incompatible code generation options: arch=compute_80,code=sm_75",
        (r"nvcc fatal: incompatible code generation", r"is not allowed when compiling for a virtual compute arch"),
        meaning="The build's architecture options contradict each other, or the kind of output.",
        advice=name_the_gpu,
    ),
    Signature(
        "ptxas fatal   : Value 'sm_120' is not defined for option 'gpu-name'",
        (
            r"value 'sm_<architecture>' is not defined for option 'gpu-name",
            r"'sm_<architecture>' is not a recognized processor",
            r"unsupported cuda arch(?:itecture|\b)(?: \(<architecture>)?",
            r"unsupported cuda gpu architecture: sm_<architecture>",  # clang
            r"ptxas does not support cc <architecture>",
            r"no supported gpu compute capabilities found",
            r"gpu compute capability <architecture> is not supported",
            r"computecapability not supported",
            r"cannot select: intrinsic .llvm\.nvvm",
        ),
        meaning="The compiler that the package uses, or carries with it, does not know this GPU architecture.",
        advice=_newer_compiler,
        is_guess=True,
    ),
)
