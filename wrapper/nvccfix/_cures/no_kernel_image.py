"""Builds for the GPUs that `--arch` names, or for this machine's, when the result would have no code for them.

A GPU that the toolkit has dropped, such as `sm_70` in CUDA 13, takes an older toolkit: an installed one, or one that
`--fetch` downloads. For a GPU of `--arch` that shows at the first compile, which is stopped, so no time goes into the
wrong build. Where the project's list just leaves out this machine's GPU, each compile gets machine code for it.

**Holds back** for a build that works unaided and has no `--arch`, and for a GPU older than all that the project names.
"""

from dataclasses import replace

from nvccfix._checks.problem import Problem
from nvccfix._cures._gpus import asked_for, served_gpus, unmet_demand
from nvccfix._cures.cure import Build, Cure, Needs


def _after(problem: Problem, build: Build) -> Needs:
    if problem.check == "log":
        return []  # a program has run, and nothing tells that this build made it
    is_left_out = problem.circumstances.has_older_gpus and not asked_for(build)
    return [served_gpus(build)] if is_left_out or unmet_demand(build) else []


def _beforehand(build: Build) -> Needs:
    """Asks for a toolkit that serves the GPUs of --arch, where PyTorch's does not.

    Only that toolkit is known in advance. Any other build may name its own, which only its first call shows.
    """
    unmet = unmet_demand(build) if asked_for(build) and build.declares_cuda_extension else None
    return [replace(served_gpus(build), origin="user")] if unmet and unmet.is_asked and build.torch else []


CURE = Cure(_after, beforehand=_beforehand)
