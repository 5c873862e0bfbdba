"""Advice for what is already built or installed: which build to take instead, and where only its files can tell."""

import re

from nvccfix._base.components import COMPONENTS, majors_with
from nvccfix._base.messages import BUILD_COMMAND
from nvccfix._base.releases import dotted, releases_with
from nvccfix._faults.advice import advised_install, capability, cmake_option, fitted, on_path, setting
from nvccfix._faults.packages import GpuPackage, failing_package
from nvccfix._faults.signature import Evidence
from nvccfix._toolchain.torch_builds import TORCHS_OWN, fitting_build, index_of

# Without the first three, pip keeps what is installed or takes it from its cache.
_AFRESH = "--force-reinstall --no-deps --no-cache-dir --no-build-isolation"
_NEWEST_GPUS = 100
_OLD_GPUS = 70


def look_at_files(evidence: Evidence, what: str) -> str:
    """Sends the user to the command that reads the files. `what` says what it then tells."""
    command = "nvccfix doctor" if evidence.log.runs_python or failing_package(evidence) else "nvccfix inspect FILE"
    return f"`{command}` {what}."


def fitting_torch(evidence: Evidence, *along: str) -> str:
    """Names PyTorch's build for the log's GPU and driver. `along` are packages that must match it."""
    log = evidence.log
    gpus, installed = [log.gpu] if log.gpu else [], log.torch_version if log.gpu and not along else ""
    # A build for CUDA 12 runs on more drivers than one for 13.
    drivers = [log.driver_cuda] if log.driver_cuda else [(12, 0), None]
    found = next(filter(None, (fitting_build(gpus, driver, installed) for driver in drivers)), None)
    if not found:
        if fitting_build(gpus, None, installed):
            return "Update the driver: no current build of PyTorch runs with it."
        return f"Take an older PyTorch, or build it from source: no current build has code for sm_{log.gpu}."
    build, torch = found
    command = advised_install(evidence, " ".join(["--force-reinstall", torch, *along, "--index-url", build.address]))
    others = "" if along else " Add torchvision and torchaudio to it if you use them."
    check = "" if log.gpu else " For a GPU older than the RTX 20 series, take the command that `nvccfix doctor` prints."
    return f"Install PyTorch's build for CUDA {dotted(build.cuda)}: {command}.{others}{check}"


def build_again(evidence: Evidence, package: GpuPackage | None) -> str:
    """Words a build from source, to follow "build it"."""
    if package and package.name and package.is_built_here:
        return f"with {advised_install(evidence, f'{_AFRESH} --no-binary {package.name} {package.name}')}"
    return f"in its source folder, after deleting `build` there, with {advised_install(evidence, f'{_AFRESH} .')}"


def serve_the_gpu(evidence: Evidence) -> str:
    """Advises on a program or package that has no code for the GPU."""
    package, gpu = failing_package(evidence), evidence.log.gpu
    if evidence.log.has(r"is not compatible with the current pytorch") or (package and package.name == "torch"):
        doubt = "" if gpu else " If it stays, an extension lacks the code, and `nvccfix doctor` names that one."
        return fitting_torch(evidence) + doubt
    if package and package.name in TORCHS_OWN and gpu:
        return fitting_torch(evidence, package.name)
    if package and package.name and not package.is_built_here:
        return _another_release(evidence, package)
    toolkit = f", with CUDA {dotted(first[0])} or later" if (first := releases_with(gpu)) and int(gpu) > 80 else ""
    if package and package.is_built_here:
        if package.name == "llama-cpp-python":
            choice = setting(evidence, "CMAKE_ARGS", f"-DGGML_CUDA=on -DCMAKE_CUDA_ARCHITECTURES={gpu or 'native'}")
            again = advised_install(evidence, f"--force-reinstall --no-deps --no-cache-dir {package.name}")
            return f"Build it again for this GPU{toolkit}: {choice}, then {again}."
        choice = setting(evidence, "TORCH_CUDA_ARCH_LIST", capability(gpu))
        choice += "" if gpu else ", so that PyTorch asks the GPU"
        return f"Build it again for this GPU{toolkit}: {choice}, and then {build_again(evidence, package)}."
    if package or evidence.log.runs_python:
        return (
            "`nvccfix doctor` finds the package that lacks the code, and prints the command that replaces it or "
            f"builds it again{f' for sm_{gpu}' if gpu else ''}{toolkit}."
        )
    return (
        f"If you built it, build it again for this GPU{toolkit}: `nvccfix run --arch {gpu or 'native'} -- "
        f"{BUILD_COMMAND}`. If it came ready-made, take a build for this GPU. `nvccfix inspect FILE` lists what a "
        "file has, and `nvccfix doctor` checks PyTorch and the other Python packages."
    )


def _another_release(evidence: Evidence, package: GpuPackage) -> str:
    gpu, upgrade = int(evidence.log.gpu or 0), advised_install(evidence, f"--upgrade {package.name}")
    if 0 < gpu <= _OLD_GPUS:
        return f"Install an older release of {package.name}, or build it from source: its wheels have dropped sm_{gpu}."
    cuda = ", built with CUDA 12.8 or later" if gpu >= _NEWEST_GPUS else ""
    older = "" if gpu else " An old GPU needs an older release instead."
    return (
        f"Install a later release{cuda}: {upgrade}.{older} `nvccfix inspect {package.name}` lists the GPUs it serves."
    )


def match_pytorch(evidence: Evidence) -> str:
    """Advises on an extension that was built for another PyTorch."""
    package = failing_package(evidence)
    if package and package.name in TORCHS_OWN:
        variant = re.search(r"\+(cu\d+)", evidence.log.torch_version)
        index = f" --index-url {index_of(variant[1])}" if variant else ""
        names = " ".join(dict.fromkeys(["torch", package.name]))
        if index or not evidence.log.windows:  # PyPI's PyTorch for Windows has no CUDA
            together = advised_install(evidence, f"--force-reinstall {names}{index}")
            return f"Install {names.replace(' ', ' and ')} afresh from one place, so that all parts match: {together}."
        return fitting_torch(evidence, *names.split()[1:])
    if package and package.name in ("vllm", "sgl-kernel"):
        again = advised_install(evidence, f"--force-reinstall {'vllm' if package.name == 'vllm' else 'sglang'}")
        return f"It works only with the PyTorch that it asks for. Install both again: {again}."
    return (
        f"Take a wheel that was made for this very PyTorch and CUDA, or build it again "
        f"{build_again(evidence, package)}. "
        "`nvccfix doctor` names each package that does not fit."
    )


def get_cuda_build(evidence: Evidence) -> str:
    """Advises on a package that was installed without its CUDA code."""
    if evidence.says(r"no module named '\w+\.|cannot import name") and not evidence.says("-packages"):
        leave = "If you are in its source folder, leave that: it hides the installed package."
        return f"{leave} Otherwise: {_cuda_build(evidence)}"
    return _cuda_build(evidence)


def _cuda_build(evidence: Evidence) -> str:
    package, log = failing_package(evidence), evidence.log
    if package and package.name in ("jax", "tensorflow", "vllm") and log.windows:
        return f"{package.name} has no current build for NVIDIA's GPUs on Windows itself. Use it under WSL 2."
    if package and package.cuda_build:
        return fitted(evidence, package.cuda_build)
    if package and package.name in TORCHS_OWN:
        return fitting_torch(evidence, *([] if package.name == "torch" else [package.name]))
    if evidence.says("kokkos|opencv|gromacs|lightgbm|xgboost|llama|ggml") or not (package or log.runs_python):
        option = f" (for llama.cpp, {cmake_option(evidence, 'GGML_CUDA=ON')})" if evidence.says("llama|ggml") else ""
        return f"Take its CUDA build, or build it with its CUDA option on{option} and check that it finds the toolkit."
    force, again = setting(evidence, "FORCE_CUDA", "1"), build_again(evidence, package)
    return f"With a CUDA PyTorch and a toolkit installed, {force} and build it {again}."


def own_libraries(evidence: Evidence) -> str:
    """Gives the package's own way to the CUDA libraries that fit it. Empty if none is known."""
    package, log = failing_package(evidence), evidence.log
    if package and package.name == "tensorflow" and log.windows:
        return (
            "TensorFlow 2.10 was the last to use a GPU on Windows itself, with CUDA 11.2 and cuDNN 8.1 on PATH. "
            "Install those, or use a later one under WSL 2."
        )
    if not package or not package.libraries or (package.name == "jax" and log.windows):
        return ""
    return fitted(evidence, package.libraries)


def matching_libraries(evidence: Evidence) -> str:
    """Advises where a CUDA library is missing or of another version, and the log does not say which file."""
    if evidence.log.windows:
        clear = "Take other copies of CUDA and cuDNN off PATH"
    else:
        clear = "Try without the other copies that the loader may prefer: `unset LD_LIBRARY_PATH`"
    if own := own_libraries(evidence):
        return own if evidence.log.windows else f"{own} {clear}."
    look = look_at_files(evidence, "shows which copy is loaded")
    return f"{clear}. If it still fails, install the versions that the program was built with. {look}"


def supply_library(evidence: Evidence) -> str:
    """Advises on one of CUDA's libraries that the loader does not find."""
    library, component = evidence.facts.library, COMPONENTS[evidence.facts.component]
    if own := own_libraries(evidence):
        return f"{own} Or add the folder that has {library}: {on_path(evidence, 'FOLDER')}."
    majors = majors_with(library)
    number = re.search(r"(?:\.so\.|64_)(\d+)", library)
    release = f"CUDA {' or '.join(map(str, majors))}" if majors else f"{component.title} {number[1]}" if number else ""
    wheel = component.wheel(majors[-1] if majors else 12) if number else ""
    if wheel and number and not component.in_toolkit:
        wheel = f'"{wheel}=={number[1]}.*"'
    source = (
        f"{advised_install(evidence, wheel)} puts it under `site-packages/nvidia`"
        if wheel
        else "NVIDIA's download has it"
    )
    other = (
        f"It was built for {release}: take its build for the version that you have, or install {release}. "
        if release
        else ""
    )
    return f"{other}If the file is not on this machine, {source}. Add its folder: {on_path(evidence, 'FOLDER')}."
