"""Finds or fetches a g++ that the toolkit, or PyTorch, accepts."""

import os

from nvccfix._base.programs import WINDOWS, is_program, which
from nvccfix._base.releases import RELEASES, Version, stl_floor
from nvccfix._base.settings import VARIABLES
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.conditions import Conditions
from nvccfix._providers.fetching import not_fetched
from nvccfix._recipe.needs import HostCompiler
from nvccfix._rules.registry import COMPILER_VARIABLE
from nvccfix._toolchain import gnu
from nvccfix._toolchain.fetch.host_compiler import newest_accepted
from nvccfix._toolchain.fetch.wants import FetchError, fetch_host_compiler
from nvccfix._toolchain.gnu_search import best_compiler, installed_compilers, is_special, major_version, test_compile
from nvccfix._toolchain.machine import LocalToolchain
from nvccfix._toolchain.toolkit import CudaToolkit, InstalledToolkit

_OLDEST_FOR_PYTORCH = 6


def has_compiler_for(release: Version) -> bool:
    """Tells from the table of releases whether an installed compiler would pass that toolkit's gate."""
    if WINDOWS:
        low, high = (RELEASES[release].msvc if release in RELEASES else None) or (0, 9999)
        versions = (toolset.msc_ver for toolset in LocalToolchain().toolsets())
        return any(low <= version <= high and stl_floor(version) <= release for version in versions)
    return any(major_version(each) <= newest_accepted(release) for each in _gnu(installed_compilers(CudaToolkit())))


def provide_host_compiler(need: HostCompiler, build: Build, conditions: Conditions) -> None:
    if WINDOWS or not build.nvcc:
        return
    toolkit, variables = InstalledToolkit(build.nvcc), conditions.environment.variables
    if need.newest:
        why = f"PyTorch accepts only g++ {need.oldest} to {need.newest} for {toolkit}"
        compiler = _for_pytorch(range(need.oldest, need.newest + 1), why, build, conditions)
        conditions.report.ways[need.topic] = f"{why}; building with {compiler}"
        return
    if not (compiler := best_compiler(toolkit, None) or ""):
        if need.heeds_gate and need.on_trial:
            raise Declined("")  # a guess is not worth a download
        why = f"no installed compiler works with {toolkit}"
        variables[COMPILER_VARIABLE] = compiler = _fetch(why, build)
        conditions.settings[VARIABLES["--ccbin"]] = compiler
    elif need.heeds_gate:
        why, variables[COMPILER_VARIABLE] = f"the project lifts the version gate of {toolkit}, and fails", compiler
    elif gnu.verdict(toolkit, None, "cu") != gnu.WORKS or test_compile(toolkit, "gcc") == gnu.WORKS:
        return  # the rule takes it, or the fault lies elsewhere
    else:
        why = f"{toolkit} cannot read the default gcc's headers"  # though it passes the version gate
        conditions.settings[VARIABLES["--ccbin"]] = compiler
    conditions.uses.append(compiler)
    conditions.report.ways[need.topic] = f"{why}; nvcc uses {compiler}"


def provide_for_new_toolkit(is_for_pytorch: bool, build: Build, conditions: Conditions) -> str:
    """Spares a toolkit that a cure chose the attempt that would fail at its gate. Says what it did, if anything."""
    toolkit, cxx = InstalledToolkit(build.nvcc), build.environment.get("CXX")
    release = toolkit.version()
    if not release or build.settings.ccbin or "host-compiler" in build.settings.disabled:
        return ""
    why = f"no installed compiler works with {toolkit}"
    if WINDOWS:
        if not has_compiler_for(release):
            raise Declined(why)
        return ""
    if is_special(cxx):
        return ""
    newest = newest_accepted(release)
    if is_for_pytorch and any(major_version(each) > newest for each in _gnu([which(cxx or "c++") or "clang"])):
        return f", and with {_for_pytorch(range(_OLDEST_FOR_PYTORCH, newest + 1), why, build, conditions)}"
    if gnu.verdict(toolkit, None, "cu") == gnu.PAST_GATE:
        compiler = best_compiler(toolkit, None) or _fetch(why, build)
        conditions.environment.variables[COMPILER_VARIABLE] = compiler
        conditions.uses.append(compiler)
    return ""


def _gnu(compilers: list[str]) -> list[str]:
    return [each for each in compilers if "clang" not in os.path.basename(os.path.realpath(each))]


def _for_pytorch(majors: range, why: str, build: Build, conditions: Conditions) -> str:
    candidates = [build.settings.ccbin] if build.settings.ccbin else installed_compilers(InstalledToolkit(build.nvcc))
    compiler = next((each for each in _gnu(candidates) if major_version(each) in majors), None) or _fetch(why, build)
    folder, name = os.path.split(compiler)
    gcc = os.path.join(folder, name.replace("g++", "gcc"))
    # PyTorch gives nvcc CC as its -ccbin.
    conditions.environment.variables |= {"CXX": compiler, "CC": gcc if is_program(gcc) else compiler}
    conditions.uses.append(compiler)
    return compiler


def _fetch(why: str, build: Build) -> str:
    try:
        return fetch_host_compiler(build.cuda or (0, 0), build.settings.fetch, build.pins).program
    except FetchError as error:
        raise not_fetched(why, error, build) from None
