"""Finds or fetches a gcc for C and C++ code that newer ones refuse."""

from nvccfix._base.releases import RELEASES
from nvccfix._base.settings import GXX_VARIABLE
from nvccfix._cures.cure import Build
from nvccfix._providers.conditions import Conditions
from nvccfix._providers.fetching import not_fetched
from nvccfix._recipe.needs import OlderGcc
from nvccfix._toolchain.fetch.wants import FetchError, fetch_host_compiler
from nvccfix._toolchain.gnu_search import installed_compilers, major_version
from nvccfix._toolchain.toolkit import CudaToolkit


def provide_older_gcc(need: OlderGcc, build: Build, conditions: Conditions) -> None:
    installed = (each for each in installed_compilers(CudaToolkit()) if "clang" not in each)
    compiler = next((each for each in installed if major_version(each) <= need.newest), None) or _fetch(need, build)
    conditions.environment.variables[GXX_VARIABLE] = compiler
    conditions.uses.append(compiler)
    conditions.report.ways[need.topic] = f"compiling C and C++ with gcc {major_version(compiler)}"


def _fetch(need: OlderGcc, build: Build) -> str:
    """Fetches a gcc that is old enough.

    Compilers are ordered by toolkit, so this asks for that of the last toolkit which accepted no newer gcc.
    """
    fitting = (version for version, release in RELEASES.items() if release.newest_gcc <= need.newest)
    try:
        return fetch_host_compiler(max(fitting, default=(0, 0)), build.settings.fetch, build.pins).program
    except FetchError as error:
        raise not_fetched(f"{need.why}, and this machine has no older one", error, build) from None
