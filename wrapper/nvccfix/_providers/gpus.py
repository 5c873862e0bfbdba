"""Spells a list of GPU architectures for PyTorch and for CMake, and has the compiles serve the GPUs."""

from collections.abc import Callable
from dataclasses import replace

from nvccfix._base.programs import numbers_in
from nvccfix._base.settings import VARIABLES
from nvccfix._cures._gpus import TORCH_VARIABLE, asked_for, chosen, is_left_to_pytorch, target_gpus, unmet_demand
from nvccfix._cures.cure import Build
from nvccfix._providers.conditions import Conditions, Unmet
from nvccfix._recipe.needs import Architectures, ServedGpus, Toolkit
from nvccfix._recipe.recipe import Recipe
from nvccfix._rules.registry import MACHINE_CODE_VARIABLE

# CMake takes this from the cache when it detects no GPU.
NATIVE_VARIABLE = "CMAKE_CUDA_ARCHITECTURES_NATIVE"


def provide_architectures(need: Architectures, build: Build, conditions: Conditions) -> None:
    """Gives PyTorch or CMake its list of GPUs.

    It says only what the tool is given, since a project may build for a list of its own.
    """
    names, for_pytorch = chosen(need, build), need.pytorch and is_left_to_pytorch(build)
    if for_pytorch:
        conditions.environment.variables[TORCH_VARIABLE] = ";".join(map(_with_dot, names)) + "+PTX"
    if need.cmake:
        # Some projects build for this list. CMake itself passes `-arch=native` all the same, which --arch then fills.
        listed = ";".join([*(f"{name}-real" for name in names[:-1]), names[-1]])
        conditions.cmake.append(f"-D{NATIVE_VARIABLE}={listed}")
        conditions.settings[VARIABLES["--arch"]] = ",".join(names)
    tools = " and ".join(name for name, is_given in (("PyTorch", for_pytorch), ("CMake", need.cmake)) if is_given)
    way = f"giving {tools} the list {', '.join(f'sm_{name}' for name in names)}, with PTX for newer GPUs"
    way += ", as --arch asks" if asked_for(build) else " (--arch chooses others)"
    conditions.report.ways[need.topic] = way if tools else f"leaving PyTorch's GPUs to your {TORCH_VARIABLE}"


def takes_another_toolkit(build: Build) -> bool:
    """Tells whether the build's own toolkit cannot serve the GPUs, and the recipe names no other."""
    return not build.recipe.find(Toolkit) and bool(unmet_demand(build))


def with_serving_toolkit(need: ServedGpus, build: Build, provide: Callable[[Build], Conditions]) -> Conditions:
    """Meets the whole recipe with a toolkit that this machine's case calls for, and that is therefore not stored."""
    demand = unmet_demand(build)
    why = demand.why if demand else ""
    toolkit = Toolkit(near=need.instead_of, instead_of=need.instead_of, pytorch=need.pytorch, why=why)
    try:
        conditions = provide(replace(build, recipe=Recipe((toolkit, *build.recipe))))
    except Unmet as reason:
        raise Unmet(need if reason.need is toolkit else reason.need, str(reason)) from None
    conditions.report.ways[need.topic] = conditions.report.line(toolkit)
    if demand and not demand.is_asked and build.cuda and any(each.on_trial for each in build.recipe):
        why = "the build fails with the toolkit that would serve this machine"
        own = Toolkit(build.cuda, near=build.cuda, instead_of=build.cuda, cure=need.cure, why=why)
        conditions.alternatives.append(own)
    return conditions


def provide_served_gpus(need: ServedGpus, build: Build, conditions: Conditions) -> None:
    provide_machine_code(conditions)
    if gpus := ", ".join(f"sm_{name}" for name in target_gpus(build)):
        other = conditions.report.ways.get(Toolkit().topic, "")
        way = f"adding machine code for {gpus} where the project's list allows it"
        conditions.report.ways[need.topic] = "; ".join(filter(None, (other, way)))


def provide_machine_code(conditions: Conditions) -> None:
    conditions.environment.variables[MACHINE_CODE_VARIABLE] = "1"


def _with_dot(name: str) -> str:
    """Gives `9.0a` for `90a`. PyTorch knows no `f`."""
    major, minor = divmod(numbers_in(name)[0], 10)
    return f"{major}.{minor}{'a' if name.endswith('a') else ''}"
