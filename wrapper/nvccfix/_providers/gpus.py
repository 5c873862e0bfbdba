"""Spells a list of GPU architectures for PyTorch and for CMake."""

from nvccfix._base.programs import numbers_in
from nvccfix._base.settings import VARIABLES
from nvccfix._cures._gpus import TORCH_VARIABLE, asked_for, chosen, is_left_to_pytorch
from nvccfix._cures.cure import Build
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import Architectures

# CMake takes this from the cache when it detects no GPU.
NATIVE_VARIABLE = "CMAKE_CUDA_ARCHITECTURES_NATIVE"


def provide_architectures(need: Architectures, build: Build, conditions: Conditions) -> None:
    names, for_pytorch = chosen(need, build), need.pytorch and is_left_to_pytorch(build)
    if for_pytorch:
        conditions.environment.variables[TORCH_VARIABLE] = ";".join(map(_with_dot, names)) + "+PTX"
    if need.cmake:
        # Some projects build for this list. CMake itself passes `-arch=native` all the same, which --arch then fills.
        listed = ";".join([*(f"{name}-real" for name in names[:-1]), names[-1]])
        conditions.cmake.append(f"-D{NATIVE_VARIABLE}={listed}")
        conditions.settings[VARIABLES["--arch"]] = ",".join(names)
    way = f"building for {', '.join(f'sm_{name}' for name in names)}, with PTX for newer GPUs"
    way += ", as --arch asks" if asked_for(build) else " (--arch chooses others)"
    is_used = for_pytorch or need.cmake
    conditions.report.ways[need.topic] = way if is_used else f"leaving PyTorch's GPUs to your {TORCH_VARIABLE}"


def _with_dot(name: str) -> str:
    """Gives `9.0a` for `90a`. PyTorch knows no `f`."""
    major, minor = divmod(numbers_in(name)[0], 10)
    return f"{major}.{minor}{'a' if name.endswith('a') else ''}"
