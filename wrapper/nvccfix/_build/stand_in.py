"""Reaches nvcc and the build tools where no library can be preloaded: each on the way gets a stand-in."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence

from nvccfix._base.files import digest, write_atomically
from nvccfix._base.programs import EXE, WINDOWS, is_nvcc, which
from nvccfix._base.settings import STEPS, WATCH_FOR_VARIABLE, Settings
from nvccfix._command.quoting import quote_shell
from nvccfix._cures.cure import Build
from nvccfix._launch.generated import Generated, program
from nvccfix._toolchain.search import unwrapped_nvcc
from nvccfix._tools._cmake_args import with_cmake_words
from nvccfix._tools._cmake_folder import Configuring

# Each names a compiler, perhaps with a launcher or flags around it.
_COMPILER_VARIABLES = ("CUDACXX", "CUDA_NVCC_EXECUTABLE", "NVCC", "PYTORCH_NVCC")
# Ends the name of a folder of stand-ins for build tools.
_TOOLS = "-tools"

_Generate = Callable[[str], Generated]


def stand_in_environment(
    build: Build,
    environment: Mapping[str, str],
    settings: Settings,
    configuring: Configuring,
    places: Sequence[str],
    steps: Iterable[str],
) -> dict[str, str]:
    """Gives the variables to change. `steps` are the programs that get a loop of their own."""

    def generate(nvcc: str) -> Generated:
        return Generated(sorted(settings.variables.items()), nvcc, settings, places=places)

    changes = compiler_stand_ins(build, environment, configuring.nvcc, configuring.root, generate)
    words = [*configuring.words, f"-C{configuring.initial_cache}"]
    changes["CMAKE_ARGS"] = with_cmake_words(environment.get("CMAKE_ARGS", ""), words)
    path = changes.get("PATH") or environment.get("PATH", os.defpath)
    # A cmake that ignores CMAKE_ARGS gets the cures through its stand-in.
    is_cured = build.recipe or configuring.nvcc or settings.enabled
    names = [*steps] or (
        ["cmake"] if is_cured and (build.traits.builds_packages or build.traits.may_run_python) else []
    )
    if tools := {name: found for name in names if (found := which(name, path))}:
        changes["PATH"] = tools_folder(tools, generate("").root) + os.pathsep + path
    changes[WATCH_FOR_VARIABLE] = STEPS if steps else ""
    return changes


def compiler_stand_ins(
    build: Build, environment: Mapping[str, str], chosen: str, root: str, generate: _Generate
) -> dict[str, str]:
    """Gives the variables that lead to nvcc's stand-ins. They outlast an attempt, so a shell can keep them."""
    changes = _nvcc_variables(build, environment, chosen, generate)
    return changes | (_msbuild_variables(environment, root, generate) if WINDOWS else {})


def without_stand_ins(environment: dict[str, str]) -> dict[str, str]:
    """Takes the build tools' stand-ins off PATH, since only the outermost tool loops."""
    folders = environment.get("PATH", os.defpath).split(os.pathsep)
    ours = [each for each in folders if each.endswith(_TOOLS) and os.path.exists(f"{each}/../nvccfix.settings")]
    return (
        {**environment, "PATH": os.pathsep.join(each for each in folders if each not in ours)} if ours else environment
    )


def with_nvcc(value: str, nvcc: str) -> str:
    """Changes the nvcc in a variable that names a compiler, and keeps the launcher or flags around it."""
    if not value or (is_nvcc(value) and which(value)):
        return nvcc
    return " ".join(nvcc if is_nvcc(word) else word for word in value.split(" "))


def _nvcc_variables(build: Build, environment: Mapping[str, str], chosen: str, generate: _Generate) -> dict[str, str]:
    path = environment.get("PATH", os.defpath)

    def wrapped(name: str) -> Generated | None:
        found = which(name, path)
        nvcc = found and unwrapped_nvcc(found)
        return generate(nvcc) if nvcc else None

    changes = {}
    installed = os.path.join(environment.get("CUDA_PATH") or os.devnull, "bin", "nvcc")  # CMake's next choice
    if usual := wrapped(chosen or "nvcc") or wrapped(installed) or wrapped(build.nvcc):
        changes = {"PATH": usual.bin + os.pathsep + path, "CUDACXX": _as_word(usual, usual)}
    for name in _COMPILER_VARIABLES:
        value = environment.get(name, "")
        if own := next(filter(None, (wrapped(word) for word in [value, *value.split()] if is_nvcc(word))), None):
            is_path = name == "CUDA_NVCC_EXECUTABLE"
            changes[name] = own.stand_in if is_path else with_nvcc(value, _as_word(own, usual))
    # PyTorch looks nowhere else. Makefiles would put this folder of ours into a program's run path.
    home = environment.get("CUDA_HOME") or environment.get("CUDA_PATH")
    at_home = wrapped(os.path.join(home, "bin", "nvcc")) if home else usual
    if at_home and at_home.is_toolkit and (WINDOWS or build.traits.builds_packages):
        changes["CUDA_HOME"] = at_home.root
    elif at_home and not at_home.is_toolkit and "PYTORCH_NVCC" not in environment:
        changes["PYTORCH_NVCC"] = _as_word(at_home, usual)  # second best, as only its Ninja builds read it
    return changes


def tools_folder(tools: dict[str, str], root: str) -> str:
    """Makes a folder of stand-ins, each of which hands its program to `watched.py`."""
    folder = os.path.join(root, digest(tools) + _TOOLS)
    os.makedirs(folder, exist_ok=True)
    for name, path in tools.items():
        content = program("nvccfix", root, f"exec {quote_shell(path)}", ["--watched", path])
        write_atomically(os.path.join(folder, name + EXE), content, 0o700)
    return folder


def _msbuild_variables(environment: Mapping[str, str], chosen_toolkit: str, generate: _Generate) -> dict[str, str]:
    from nvccfix._launch.msbuild import hook_variables, write_props

    variables = hook_variables(write_props(generate("")), environment)
    return variables | ({"CudaToolkitDir": chosen_toolkit + os.sep} if chosen_toolkit else {})


def _as_word(own: Generated, on_path: Generated | None) -> str:
    """Gives a value that tools can paste into a command. Where the path would need quotes, PATH finds the stand-in."""
    needs_quotes = " " in own.stand_in if WINDOWS else quote_shell(own.stand_in) != own.stand_in
    return "nvcc" if needs_quotes and on_path and on_path.root == own.root else own.stand_in
