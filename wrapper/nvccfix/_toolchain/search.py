"""The one order in which nvccfix looks for a toolkit, wherever a build has not chosen its own."""

from __future__ import annotations

import os
import sys

from nvccfix._base.messages import MissingCompiler
from nvccfix._base.programs import (
    EXE,
    WINDOWS,
    is_nvcc,
    is_program,
    list_folder,
    numbers_in,
    path_folders,
    program_name,
    script_words,
    which,
)
from nvccfix._base.settings import VARIABLES, Settings, read_stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


_NVCC = "nvcc" + EXE
_FETCHED = "fetched"


def installed_nvccs(python: str = "", with_fetched: bool = True) -> Iterator[tuple[str, str]]:
    """Yields each nvcc with the way it was found, best first. The same one may come twice. `python` is the build's."""
    for path, source in _candidates(python):
        if (
            (with_fetched or source != _FETCHED)
            and is_program(path)
            and (real := unwrapped_nvcc(os.path.abspath(path)))
        ):
            yield real, source


def unwrapped_nvcc(path: str) -> str | None:
    """Gives the real nvcc behind a path.

    None for what might lead back to nvccfix: a stand-in, a script that calls one, or a cache that searches PATH.
    """
    is_at_home = os.path.exists(os.path.join(os.path.dirname(path), "nvcc.profile"))  # as in a view, made of links
    target = os.path.realpath(path) if os.path.islink(path) and not is_at_home else path
    if stored := read_stored(os.path.dirname(target)):
        return stored.get(VARIABLES["--nvcc"])
    commands = [program_name(word) for word in script_words(target)]
    if program_name(target).endswith(("nvccfix-nvcc", "ccache")) or {"nvccfix", "nvccfix-nvcc"}.intersection(commands):
        return None
    return target if program_name(target) == "nvcc" else path  # nvcc cannot find its headers through a link


def _candidates(python: str) -> Iterator[tuple[str, str]]:
    for named in [os.environ.get("CUDACXX", ""), *os.environ.get("CUDACXX", "").split()]:  # flags may follow
        if is_nvcc(named) and (path := which(named)):
            yield path, "CUDACXX"
    for variable in ("CUDA_HOME", "CUDA_PATH"):
        if root := os.environ.get(variable):
            yield os.path.join(root, "bin", _NVCC), variable
    for folder in path_folders():
        yield os.path.join(folder, _NVCC), "PATH"
    for root in usual_roots():
        yield os.path.join(root, "bin", _NVCC), "usual folder"
    yield from _from_packages(python)


def usual_roots() -> list[str]:
    """Lists where NVIDIA's installers and the distributions put a toolkit. Some may not exist."""
    if WINDOWS:
        program_files = os.environ.get("PROGRAMFILES", r"C:\Program Files")
        named = sorted((name for name in os.environ if name.startswith("CUDA_PATH_V")), key=numbers_in, reverse=True)
        usual = _newest_first(os.path.join(program_files, "NVIDIA GPU Computing Toolkit", "CUDA"), "v")
        return [*usual, *(os.environ[name] for name in named)]
    roots = ["/usr/local/cuda", "/opt/cuda", *_newest_first("/usr/local", "cuda-"), *_newest_first("/opt", "cuda-")]
    for platform in _newest_first("/opt/nvidia/hpc_sdk", "Linux"):
        for release in _newest_first(platform, "2"):
            roots += _newest_first(os.path.join(release, "cuda"), "1")
    return roots


def _from_packages(python: str) -> Iterator[tuple[str, str]]:
    """Yields where conda environments, wheels and downloads may have an nvcc.

    The launcher seldom gets this far, so it does not pay for these imports.
    """
    from nvccfix._toolchain import conda
    from nvccfix._toolchain.python import import_folders

    def in_environments(environments: list[str]) -> Iterator[tuple[str, str]]:
        for environment in environments:
            for root in conda.install_roots(environment):
                yield os.path.join(root, "bin", _NVCC), "conda environment"

    yield from in_environments(conda.environments_in_use(python))
    for packages in filter(os.path.isabs, [*import_folders(python), *sys.path]):
        for root in _newest_first(os.path.join(packages, "nvidia"), "cu"):
            yield os.path.join(root, "bin", _NVCC), "NVIDIA's wheel"
    yield from in_environments(conda.all_environments())

    from nvccfix._toolchain.fetch.store import fetched

    yield from ((each.program, _FETCHED) for each in fetched() if each.name == "toolkit")


def _newest_first(parent: str, prefix: str) -> list[str]:
    names = [name for name in list_folder(parent) if name.startswith(prefix)]
    return [os.path.join(parent, name) for name in sorted(names, key=numbers_in, reverse=True)]


def choose_nvcc(settings: Settings, python: str = "", with_fetched: bool = True) -> str:
    if named := settings.nvcc:
        path = which(named) or which(os.path.join(named, "nvcc")) or which(os.path.join(named, "bin", "nvcc"))
        if not path:
            raise MissingCompiler(f"cannot find {named}, which --nvcc or NVCCFIX_NVCC names")
        if real := unwrapped_nvcc(path):
            return real
    for path, _ in installed_nvccs(python, with_fetched):
        return path
    raise MissingCompiler("cannot find nvcc; install the CUDA toolkit, or name it with NVCCFIX_NVCC or CUDA_HOME")
