"""Gives a build its GPU architectures where it can see no GPU, as in a container build.

PyTorch then dies with an IndexError, and CMake refuses `native`. They get the GPUs that `--arch` names, or else
`sm_75`, `sm_80` and `sm_90` with PTX, and on ARM `sm_87` for Jetson Orin. These run on every GPU from Turing on. Each
one is a whole compile, so `--arch` is quicker.

A PyTorch that does not know this machine's GPU gets PTX for the newest that it knows. A target such as `sm_100a`,
for which no older one can stand in, takes a newer toolkit. Where it is Triton's or XLA's own ptxas that does not know
the GPU, [the program](run.md#programs-that-do-not-load) gets a toolkit's.
"""

from nvccfix._base.releases import releases_with
from nvccfix._checks.problem import Problem
from nvccfix._cures._assembler import assembler_for
from nvccfix._cures._gpus import asked_for, is_left_to_pytorch
from nvccfix._cures.cure import Build, Cure, Needs
from nvccfix._recipe.needs import Architectures
from nvccfix._toolchain.gpus import local_gpus
from nvccfix._toolchain.python import installed_torch

_NO_GPU = "the build sees no GPU"


def _beforehand(build: Build) -> Needs:
    """Hands PyTorch the GPUs that --arch names."""
    reaches_pytorch = build.traits.builds_packages or build.traits.may_run_python
    is_needed = asked_for(build) and reaches_pytorch and is_left_to_pytorch(build) and installed_torch(build.python)
    return [Architectures(pytorch=True, origin="user")] if is_needed else []


def _after(problem: Problem, build: Build) -> Needs:
    if assembler := assembler_for(problem, build):
        return assembler
    facts = problem.facts
    if problem.circumstances.unknown_gpu:
        return [Architectures(pytorch=True, why="PyTorch does not know this GPU")]
    if facts.architecture == "native":
        return [Architectures(pytorch=facts.module == "torch", cmake=facts.program == "cmake", why=_NO_GPU)]
    name = facts.architecture.rpartition("_")[2]
    releases, cuda = releases_with(name), build.cuda
    if releases and cuda and cuda < releases[0]:
        return [build.toolkit(f"the build asks for sm_{name}", releases[0], releases[-1])]
    return []


def _alongside(build: Build) -> Needs:
    """Foresees PyTorch's IndexError, which would end the next attempt."""
    if not is_left_to_pytorch(build) or not build.declares_cuda_extension or not build.nvcc or local_gpus():
        return []
    torch = build.torch
    return [Architectures(pytorch=True, why=_NO_GPU)] if torch and torch.cuda else []


CURE = Cure(_after, beforehand=_beforehand, alongside=_alongside)
