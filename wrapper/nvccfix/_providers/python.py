"""Meets the needs of a build's Python."""

from dataclasses import replace

from nvccfix._base.files import digest
from nvccfix._cures.cure import Build, Declined
from nvccfix._cures.startup.nvccfix_installing import channel
from nvccfix._providers.conditions import Conditions
from nvccfix._recipe.needs import FreshBuild, InstalledPackage
from nvccfix._toolchain.gpus import local_gpus
from nvccfix._toolchain.python import installed_torch, package_folder

_STARTUP = channel.STARTUP
# With these, users tell a setup.py what to build.
_SHAPING = ("TORCH_CUDA_ARCH_LIST", "FORCE_CUDA", "CUDA_HOME", "CUDA_VISIBLE_DEVICES", "CUDAARCHS", "CMAKE_ARGS")


def start_python_with(conditions: Conditions, **variables: str) -> None:
    """Has the build's Python run `startup/sitecustomize.py`. `variables` tell that file what to do."""
    conditions.environment.variables |= variables
    conditions.environment.prepended["PYTHONPATH"] = [_STARTUP]


def provide_installed_package(need: InstalledPackage, build: Build, conditions: Conditions) -> None:
    is_listed = need.module.lower().replace("_", "-") in build.traits.listed
    if not is_listed and not package_folder(need.module, build.python):
        raise Declined(f"{build.python or 'the Python of this build'} has no {need.module}; install that first")
    if not build.traits.isolates:
        return
    conditions.visible = sorted([*conditions.visible, need.module])
    has_torch = "torch" in conditions.visible
    lent = [*conditions.visible, *(("torchvision", "torchaudio") if has_torch else ())]
    start_python_with(conditions, **{channel.LENT: ",".join(lent)}, **({channel.STANDS_IN: "1"} if has_torch else {}))
    if not build.traits.builds_packages:
        # Only a uv that another tool starts knows which environment it fills, and no code of ours runs in it.
        conditions.environment.variables["UV_NO_BUILD_ISOLATION"] = "1"
    conditions.report.ways[need.topic] = f"a build that imports {need.module} gets the one in your environment"


def provide_fresh_build(need: FreshBuild, conditions: Conditions) -> None:
    conditions.fresh = list(need.packages)
    conditions.report.ways[need.topic] = f"building {', '.join(need.packages)} again"


def keep_wheels_apart(build: Build, conditions: Conditions) -> None:
    """Passes the key of the wheel cache to a pip that another tool starts, where the cures run code in it anyway."""
    if conditions.visible:
        conditions.environment.variables[channel.WHEEL_KEY] = wheel_key(build, conditions)


def wheel_key(build: Build, conditions: Conditions, is_afresh: bool = False) -> str:
    """Names all that shapes a wheel beside its source. Empty for a build as the installer would make it unaided.

    `is_afresh` asks for a key under which no unaided build, and no build from before, has been stored.
    """
    settings, variables = build.settings, conditions.environment.variables
    options = [settings.arch, settings.cuda, settings.nvcc, settings.ccbin, sorted(settings.enabled)]
    if not (is_afresh or any(options) or replace(conditions, jobs=0, fresh=[]) != Conditions()):
        return ""
    torch = installed_torch(build.python)
    machine = (local_gpus(), build.nvcc, build.cuda, torch and torch.version)
    users = [*(build.environment.get(name) for name in _SHAPING), sorted(settings.disabled)]
    ours = sorted((name, value) for name, value in variables.items() if name != channel.WHEEL_KEY)
    return digest(
        is_afresh, options, machine, users, ours, sorted(conditions.for_compilers().items()), conditions.cmake
    )
