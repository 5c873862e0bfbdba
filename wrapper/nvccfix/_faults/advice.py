"""Pieces of advice, each in the form that the log's build tool and system need."""

import os
import re

from nvccfix._base.components import COMPONENTS, install_command
from nvccfix._base.releases import RELEASES, dotted
from nvccfix._command.quoting import quote_shell
from nvccfix._faults.facts import PYTHON_TOOLS
from nvccfix._faults.signature import Evidence

_EXAMPLE_GPUS = ("86", "80", "75", "70", "89", "90", "100", "120")


def setting(evidence: Evidence, name: str, value: str) -> str:
    """Words the command that sets a variable in the log's shell. On Windows, `value` names others as cmd does."""
    if not evidence.log.windows:
        return f'`export {name}="{value}"`' if " " in value and "'" not in value else f"`export {name}={value}`"
    if evidence.log.has(r"^ps [a-z]:\\", r"fullyqualifiederrorid"):
        return '`$env:{} = "{}"`'.format(name, re.sub(r"%(\w+)%", r"${env:\1}", value))
    return f"`set {name}={value}`"


def put_first(evidence: Evidence, name: str, folder: str) -> str:
    """Words the command that adds a folder to a search path, and keeps what is there."""
    return setting(evidence, name, f"{folder};%{name}%" if evidence.log.windows else f"{folder}${{{name}:+:${name}}}")


def on_path(evidence: Evidence, folder: str) -> str:
    """Words the way to have the loader search a folder."""
    if evidence.log.windows and evidence.log.runs_python:
        return f'`os.add_dll_directory(r"{folder}")` before the import, and {put_first(evidence, "PATH", folder)}'
    return put_first(evidence, "PATH" if evidence.log.windows else "LD_LIBRARY_PATH", folder)


def in_toolkit(evidence: Evidence, folder: str) -> str:
    """Names a folder of the toolkit on Linux, such as `lib64/stubs`, also for a shell that has no CUDA_HOME."""
    toolkit = evidence.log.toolkit
    if toolkit and toolkit.root and toolkit.header("cuda_runtime.h") and os.path.isdir(f"{toolkit.root}/{folder}"):
        return quote_shell(f"{toolkit.root}/{folder}")
    if evidence.log.uses_conda and not evidence.log.has(r"/usr/local/cuda"):
        return f"$CONDA_PREFIX/targets/x86_64-linux/{folder.replace('lib64', 'lib')}"
    return f"${{CUDA_HOME:-/usr/local/cuda}}/{folder}"


def cmake_option(evidence: Evidence, option: str) -> str:
    """Words a CMake option, to follow "configure with"."""
    return setting(evidence, "CMAKE_ARGS", f"-D{option}") if evidence.log.tool in PYTHON_TOOLS else f"`-D{option}`"


def fitted(evidence: Evidence, advice: str) -> str:
    """Rewrites the `pip` and `export` commands in a text for the log's installer and shell."""
    advice = re.sub(r"`export (\w+)=([^`]*)`", lambda found: setting(evidence, found[1], found[2]), advice)
    if evidence.log.tool == "uv":
        return re.sub(r"\bpip (?=(un)?install)", "uv pip ", advice).replace(" uninstall -y", " uninstall")
    if own := evidence.log.page.find(r"(?P<folder>python_embedd?ed)[/\\]"):  # a portable program's own Python
        return re.sub(r"\bpip (?=(un)?install)", rf"{own[0].captured['folder']}\\python.exe -m pip ", advice)
    return advice


def advised_install(evidence: Evidence, words: str) -> str:
    return fitted(evidence, f"`pip install {words}`")


def capability(gpu: str) -> str:
    """Spells `120` as `12.0`."""
    return re.sub(r"(?<=\d)(?=\d[af]?$)", ".", gpu)


def choose_gpu(evidence: Evidence, gpu: str) -> str:
    """Words the way to have the log's build tool build for one architecture."""
    log = evidence.log
    if log.uses_cmake and not log.has("torch_cuda_arch_list"):
        return f"configure with {cmake_option(evidence, f'CMAKE_CUDA_ARCHITECTURES={gpu}')}"
    if log.uses_torch or log.tool in PYTHON_TOOLS:
        return setting(evidence, "TORCH_CUDA_ARCH_LIST", capability(gpu))
    if log.tool == "cargo":
        return setting(evidence, "CUDA_COMPUTE_CAP", gpu)
    return f"put `-arch=sm_{gpu}` in place of the {'Makefile' if log.tool == 'make' else 'build'}'s architectures"


def example_gpu(evidence: Evidence, at_least: int = 0) -> str:
    """Picks an architecture to show in a command: one that the toolkit knows and the log does not complain of."""
    release, refused = RELEASES.get(evidence.facts.cuda or (0, 0)), "" if at_least else evidence.facts.architecture
    new_enough = [gpu for gpu in _EXAMPLE_GPUS if int(gpu) >= at_least and gpu != refused]
    known = [gpu for gpu in new_enough if not release or gpu in release.architectures]
    return (known or new_enough or [str(at_least)])[0]


def name_the_gpu(evidence: Evidence, at_least: int = 0) -> str:
    if gpu := evidence.log.gpu:
        return f"Build only for your GPU, which is sm_{gpu}: {choose_gpu(evidence, gpu)}."
    gpu = example_gpu(evidence, at_least)
    return f"Name your own GPU (`nvccfix doctor` shows it), as here for {capability(gpu)}: {choose_gpu(evidence, gpu)}."


def fewer_jobs(evidence: Evidence) -> str:
    log = evidence.log
    if log.tool in PYTHON_TOOLS or log.uses_torch:
        way = setting(
            evidence, "CMAKE_BUILD_PARALLEL_LEVEL" if log.uses_cmake and not log.uses_torch else "MAX_JOBS", "2"
        )
    elif log.uses_cmake:
        way = "`cmake --build build -j 2`"
    else:
        ways = {"make": "`make -j2`", "cargo": "`cargo build -j 2`", "meson": "`meson compile -j 2`"}
        way = ways.get(log.tool, f"`-j 2`, or {setting(evidence, 'MAX_JOBS', '2')} for pip")
    return f"Run fewer jobs: {way}. Allow 5 GB for each."


def toolkit_advice(evidence: Evidence) -> str:
    """Words the way to choose a toolkit, to follow "point the build at it:"."""
    if evidence.log.uses_cmake:
        return f"configure a fresh folder with {cmake_option(evidence, 'CMAKE_CUDA_COMPILER=FOLDER/bin/nvcc')}"
    programs = put_first(evidence, "PATH", r"FOLDER\bin" if evidence.log.windows else "FOLDER/bin")
    return f"{setting(evidence, 'CUDA_HOME', 'FOLDER')} and {programs}"


def install_toolkit(evidence: Evidence, bound: str = "") -> str:
    """Advises the release that the facts name. `bound` is "or later", "or earlier" or empty."""
    needed = evidence.facts.needed_cuda
    which = f"CUDA {dotted(needed)} {bound}".strip() if needed else "a newer CUDA" if bound else "the CUDA toolkit"
    return f"Install {which} and point the build at it: {toolkit_advice(evidence)}."


def install_component(evidence: Evidence) -> str:
    log, component = evidence.log, COMPONENTS[evidence.facts.component]
    cuda = evidence.facts.cuda or log.cuda_of_headers
    managers = ("conda",) if log.uses_conda else () if log.windows else ("apt", "conda")
    for manager in managers:
        if command := install_command(component, cuda, manager):
            source = " from NVIDIA's repository" if manager == "apt" else ""
            if manager == "conda" and not log.uses_conda:
                source = " with NVIDIA's installer or, in a conda environment"
            return f"Install {component.title}{source}: `{command}`."
    return f"Install {component.title} with NVIDIA's installer{f', for CUDA {dotted(cuda)}' if cuda else ''}."


def search_folder(evidence: Evidence, for_headers: bool) -> str:
    """Sets the host compiler's search path, which needs no edit to the project."""
    if evidence.log.windows:
        name, folder = ("INCLUDE", "include") if for_headers else ("LIB", r"lib\x64")
        return put_first(evidence, name, rf"%CUDA_PATH%\{folder}")
    name, folder = ("CPATH", "include") if for_headers else ("LIBRARY_PATH", "lib64")
    return put_first(evidence, name, in_toolkit(evidence, folder))


def install_package(evidence: Evidence, apt: str, otherwise: str) -> str:
    return otherwise if evidence.log.windows else f"Install it: `apt install {apt}`, or your distribution's equal."
