"""Foresees what follows from a toolkit that the build did not choose, so that it costs no further attempt."""

from nvccfix._cures._gpus import demands
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.conditions import Conditions, Unmet
from nvccfix._providers.gpus import provide_machine_code
from nvccfix._providers.host_compiler import provide_for_new_toolkit
from nvccfix._recipe.needs import Component, HostCompiler, Toolkit
from nvccfix._toolchain.supplies import real_toolkit


def settle_in(need: Toolkit, build: Build, conditions: Conditions) -> None:
    """Gives `build.nvcc` a host compiler, has it serve the GPUs, and says where it cannot."""
    own = real_toolkit(build.own_nvcc).version() if build.own_nvcc else None
    remarks = "" if build.cuda == need.instead_of == own else _equip(need, build, conditions)
    for demand in (each for each in demands(build) if build.cuda not in each.releases):
        remarks += f"; the result will NOT run here, since {demand}"
    ways = conditions.report.ways
    for topic in (each.topic for each in build.recipe if isinstance(each, Toolkit | Component) and each.topic in ways):
        ways[topic] += remarks


def _equip(need: Toolkit, build: Build, conditions: Conditions) -> str:
    if need.origin != "user":  # an older toolkit accepts the project's old list, and a newer one's PTX may not load
        provide_machine_code(conditions)
    try:
        return "" if build.recipe.find(HostCompiler) else provide_for_new_toolkit(need.pytorch, build, conditions)
    except Declined as reason:
        if need.is_optional:
            raise Unmet(need, str(reason)) from None
        return ""  # the attempt will tell, since the project may have a compiler of its own
