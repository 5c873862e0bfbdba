"""Meets the needs of a program as it runs: CUDA's shared libraries, and a ptxas."""

import os
from dataclasses import replace

from nvccfix._base.programs import EXE, WINDOWS, is_program, which
from nvccfix._base.releases import releases_with
from nvccfix._checks.loader.library import Shelf
from nvccfix._checks.running import cuda_findings
from nvccfix._cures._gpus import first_release_for_gpus
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.conditions import Conditions
from nvccfix._providers.fetching import not_fetched
from nvccfix._providers.python import start_python_with
from nvccfix._providers.release import choose_toolkit
from nvccfix._recipe.needs import ANY_LATER_RELEASE, Assembler, LoadedLibrary, ServedGpus, Toolkit
from nvccfix._recipe.recipe import Recipe
from nvccfix._toolchain.fetch.errors import FetchError
from nvccfix._toolchain.fetch.runtimes import folder_with
from nvccfix._toolchain.loading import loader_folder, wheel_folders
from nvccfix._toolchain.python import installed_torch
from nvccfix._toolchain.sonames import version_in
from nvccfix._toolchain.supplies import real_toolkit

_SEARCH_PATH = "PATH" if WINDOWS else "LD_LIBRARY_PATH"
_DLL_FOLDERS = "NVCCFIX_DLL_FOLDERS"  # read by _cures/startup/sitecustomize.py
# Older releases of Triton refuse the ptxas of CUDA 13.
_USUAL_FOR_PTXAS = (12, 9)


def provide_loaded_library(need: LoadedLibrary, build: Build, conditions: Conditions) -> None:
    def fits(path: str) -> bool:
        return not need.symbol or need.symbol.encode() in shelf.exports(path)

    shelf, environment = Shelf(), conditions.environment
    first = folder_with(need.name, filter(None, build.environment.get(_SEARCH_PATH, "").split(os.pathsep)))
    if first and version_in(need.name) and not WINDOWS and fits(os.path.join(first, need.name)):
        return  # the user has mended the path since
    lacks = f"the copy of {need.name} that is loaded lacks {need.symbol}"
    why = lacks if need.symbol else f"the program does not find a {need.name} that fits"
    findings = cuda_findings(which(build.command[0]) or "", build.environment) if need.program else []
    own = [os.path.dirname(each.right_copy) for each in findings if each.library == need.name and each.right_copy]
    try:
        folder = loader_folder(need.name, build.python, build.settings.fetch, _major(need, build), fits, own)
    except FetchError as error:
        raise not_fetched(why, error, build) from None
    environment.prepend(_SEARCH_PATH, folder)
    source = os.path.dirname(os.path.realpath(os.path.join(folder, need.name)))
    # A package that has not found one of the wheels' libraries will not find the next either.
    if source in map(os.path.realpath, wheels := wheel_folders(build.python)):
        environment.append(_SEARCH_PATH, *wheels)
    if WINDOWS:  # Python does not look for an extension's DLLs on PATH
        folders = [environment.variables.get(_DLL_FOLDERS, ""), folder]
        start_python_with(conditions, **{_DLL_FOLDERS: os.pathsep.join(filter(None, folders))})
    conditions.uses.append(folder)
    conditions.report.ways[need.topic] = f"{why}; it gets the one in {source}"


def _major(need: LoadedLibrary, build: Build) -> int | None:
    """Gives the major release of CUDA to take a library from. None where its name is to tell.

    A name with no version means the CUDA that the program is built with.
    """
    if need.major or version_in(need.name):
        return need.major or None
    torch = installed_torch(build.python)
    release = (torch and torch.cuda) or build.cuda
    return release[0] if release else None


def provide_assembler(need: Assembler, build: Build, conditions: Conditions) -> None:
    releases = releases_with(need.gpu)
    if need.gpu and not releases:
        raise Declined(f"the program's ptxas does not know sm_{need.gpu}, and neither does any CUDA that nvccfix knows")
    why = f"the program's ptxas does not know sm_{need.gpu}" if need.gpu else "the program finds no ptxas that fits"
    oldest = releases[0] if releases else first_release_for_gpus(build)
    newest = min(need.newest, releases[-1] if releases else ANY_LATER_RELEASE)
    if oldest > newest:
        raise Declined(f"{why}, and it refuses the CUDA that does; update the package")
    own = build.own_nvcc if build.settings.nvcc else ""
    apart = replace(build, own_nvcc=own, recipe=Recipe((ServedGpus(),)))
    toolkit = real_toolkit(choose_toolkit(Toolkit(oldest, newest, _USUAL_FOR_PTXAS, why=why), apart))
    ptxas = os.path.join(os.path.dirname(toolkit.binary), f"ptxas{EXE}")
    if not is_program(ptxas):
        raise Declined(f"{why}, and there is no {ptxas}; name another in TRITON_PTXAS_PATH")
    environment = conditions.environment
    environment.variables |= dict.fromkeys(("TRITON_PTXAS_PATH", "TRITON_PTXAS_BLACKWELL_PATH"), ptxas)
    root = toolkit.root or ""
    environment.add_flags("XLA_FLAGS", "--xla_gpu_cuda_data_dir=" + (f"'{root}'" if " " in root else root))
    conditions.uses.append(ptxas)
    conditions.report.ways[need.topic] = f"{why}; Triton and XLA get that of {toolkit}, {ptxas}"
