"""Finds or fetches a g++ that the toolkit, or PyTorch, accepts."""

import os

from nvccfix._base.programs import WINDOWS, is_program
from nvccfix._base.settings import VARIABLES
from nvccfix._cures.cure import Build
from nvccfix._providers.conditions import Conditions
from nvccfix._providers.fetching import not_fetched
from nvccfix._recipe.needs import HostCompiler
from nvccfix._toolchain import gnu
from nvccfix._toolchain.fetch.wants import FetchError, fetch_host_compiler
from nvccfix._toolchain.gnu_search import best_compiler, installed_compilers, major_version, test_compile
from nvccfix._toolchain.toolkit import InstalledToolkit


def provide_host_compiler(need: HostCompiler, build: Build, conditions: Conditions) -> None:
    if WINDOWS or not build.nvcc:
        return
    toolkit = InstalledToolkit(build.nvcc)
    if need.newest:
        _for_pytorch(need, toolkit, build, conditions)
        return
    if compiler := best_compiler(toolkit, None):
        if gnu.verdict(toolkit, None, "cu") != gnu.WORKS or test_compile(toolkit, "gcc") == gnu.WORKS:
            return  # the rule takes it, or the fault lies elsewhere
        why = f"{toolkit} cannot read the default gcc's headers"  # though it passes the version gate
    else:
        why = f"no installed compiler works with {toolkit}"
        compiler = _fetch(toolkit, why, build)
    conditions.settings[VARIABLES["--ccbin"]] = compiler
    conditions.uses.append(compiler)
    conditions.report.ways[need.topic] = f"{why}; nvcc uses {compiler}"


def _for_pytorch(need: HostCompiler, toolkit: InstalledToolkit, build: Build, conditions: Conditions) -> None:
    why, majors = (
        f"PyTorch accepts only g++ {need.oldest} to {need.newest} for {toolkit}",
        range(need.oldest, need.newest + 1),
    )
    candidates = [build.settings.ccbin] if build.settings.ccbin else installed_compilers(toolkit)
    fitting = (each for each in candidates if "clang" not in os.path.basename(each) and major_version(each) in majors)
    compiler = next(fitting, None) or _fetch(toolkit, why, build)
    folder, name = os.path.split(compiler)
    gcc = os.path.join(folder, name.replace("g++", "gcc"))
    # PyTorch gives nvcc CC as its -ccbin.
    conditions.environment.variables |= {"CXX": compiler, "CC": gcc if is_program(gcc) else compiler}
    conditions.uses.append(compiler)
    conditions.report.ways[need.topic] = f"{why}; building with {compiler}"


def _fetch(toolkit: InstalledToolkit, why: str, build: Build) -> str:
    try:
        return fetch_host_compiler(toolkit.version() or (0, 0), build.settings.fetch, build.pins).program
    except FetchError as error:
        raise not_fetched(why, error, build) from None
