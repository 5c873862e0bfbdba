"""Which build of PyTorch fits a GPU and a driver."""

from collections.abc import Sequence
from typing import NamedTuple

from nvccfix._base.programs import numbers_in
from nvccfix._base.releases import Version
from nvccfix._command.architectures import number_of, runs_on


class TorchBuild(NamedTuple):
    """PyTorch's build for one release of CUDA.

    `first` and `last` are the releases of PyTorch that have it, and `last` is None while it goes on.
    """

    cuda: Version
    architectures: str
    first: Version
    last: Version | None

    @property
    def address(self) -> str:
        return index_of("cu{}{}".format(*self.cuda))

    def serves(self, gpu: str) -> bool:
        return any(runs_on(("sm", name), number_of(gpu)) for name in self.architectures.split())


# For x86-64, newest first. From torch/cuda/__init__.py of PyTorch 2.14.1, and its makers' plans for each release.
_BUILDS = (
    TorchBuild((13, 0), "75 80 86 90 100 120", (2, 9), None),
    TorchBuild((12, 8), "75 80 86 90 100 120", (2, 7), (2, 11)),
    TorchBuild((12, 6), "50 60 70 75 80 86 90", (2, 6), (2, 14)),
    TorchBuild((11, 8), "50 60 70 75 80 86 90", (2, 0), (2, 7)),
)

# PyTorch's own index has these for each CUDA that it has PyTorch for, and PyPI has no source of most.
TORCHS_OWN = ("torch", "torchvision", "torchaudio", "torchcodec", "torchtext", "torchao", "xformers")


def index_of(variant: str) -> str:
    return f"https://download.pytorch.org/whl/{variant}"


def fitting_build(gpus: Sequence[str], driver: Version | None, installed: str) -> tuple[TorchBuild, str] | None:
    """Chooses a build of PyTorch for these GPUs and this driver, and the requirement for it. None if none fits.

    The requirement keeps the installed release if it can. A driver runs the machine code of any toolkit with its own
    major version.
    """
    release = numbers_in(installed)[:2]
    fitting = [
        build for build in _BUILDS if (not driver or build.cuda[0] <= driver[0]) and all(map(build.serves, gpus))
    ]
    for build in fitting:
        if build.first <= release <= (build.last or release) and installed.partition("+")[0].replace(".", "").isdigit():
            return build, f"torch=={installed.partition('+')[0]}"
    return (fitting[0], "torch") if fitting else None
