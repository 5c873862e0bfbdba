"""Builds what this machine's driver can run.

A toolkit of a later major release than the driver is replaced by an installed one, or one that `--fetch` downloads. A
later minor release stays: the driver runs its machine code but not its PTX, so each compile gets machine code for the
GPU.

**Holds back** for a build that works unaided, and when `--arch` names only other machines' GPUs. It only names the
cause if `--cuda`, `--nvcc`, PyTorch or the code itself needs the newer toolkit.
"""

from nvccfix._checks.files import asks_for_cuda
from nvccfix._checks.problem import Problem
from nvccfix._cures._assembler import assembler_for
from nvccfix._cures._gpus import served_gpus, target_driver, unmet_demand
from nvccfix._cures.cure import Build, Cure, Needs


def _after(problem: Problem, build: Build) -> Needs:
    if assembler := assembler_for(problem, build):
        return assembler
    if problem.check != "files" or not target_driver(build):
        return []
    return [served_gpus(build)] if problem.facts.architecture or unmet_demand(build) else []


def _alongside(build: Build) -> Needs:
    """Foresees that the rescued build would not run here, before the time is spent on it."""
    is_due = unmet_demand(build) and (build.seen.compiles_cuda or asks_for_cuda(build.folder))
    return [served_gpus(build)] if is_due else []


CURE = Cure(_after, alongside=_alongside)
