"""Chooses GPU architectures for a build that cannot see a GPU."""

from nvccfix._base.programs import numbers_in
from nvccfix._cures.cure import Build
from nvccfix._recipe.needs import Architectures
from nvccfix._toolchain.gpus import local_gpus
from nvccfix._toolchain.python import installed_torch

TORCH_VARIABLE = "TORCH_CUDA_ARCH_LIST"

# Code for 80 runs on 86 and 89, and the last one's PTX on whatever is newer. Each entry costs a whole compile.
_USUAL = (75, 80, 90)


def asked_for(build: Build) -> list[str]:
    """Lists what --arch names, oldest first."""
    names = set(filter(None, build.settings.arch.split(",")))
    if "native" in names:
        names = {*map(str, local_gpus()), *names} - {"native"}
    return sorted(names, key=lambda name: (numbers_in(name), name))


def chosen(need: Architectures, build: Build) -> list[str]:
    """Lists what --arch names, or else this machine's GPUs, or else the usual ones."""
    from nvccfix._toolchain.supplies import real_toolkit

    if asked := asked_for(build):
        return asked
    torch = installed_torch(build.python) if need.pytorch else None
    known = (real_toolkit(build.nvcc).architectures() if build.nvcc else [], torch.architectures() if torch else [])
    newest = min((max(numbers_in(name)[0] for name in each) for each in known if each), default=0)
    numbers = local_gpus() or [max(number, need.oldest) for number in _USUAL]
    return list(dict.fromkeys(str(min(number, newest or number)) for number in numbers))


def is_left_to_pytorch(build: Build) -> bool:
    """Tells whether the user has given PyTorch no list of their own."""
    return build.environment.get(TORCH_VARIABLE, "") in ("", "native")
