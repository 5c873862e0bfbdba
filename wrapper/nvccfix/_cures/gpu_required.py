"""Tells a setup.py that there is a GPU, so that it builds its CUDA code on a machine with none.

**Symptom.** `NotImplementedError: Cuda is not available` from setup.py, in a container or on a login node. Other
projects say nothing, and leave their CUDA code out.

**Cause.** setup.py asks `torch.cuda.is_available()`, though compiling needs no GPU.

The cure sets `FORCE_CUDA=1`. While setup.py runs, PyTorch also shows it one GPU, of the first architecture that the
build is for. PyTorch itself, and any other program of the build, still see that there is none. A setup.py that would
leave its CUDA code out gets the cure once the build has proved broken for another reason, or under `--arch`.

**Holds back** for a build that works as it is, for a PyTorch without CUDA, and from a setup.py that does not insist
when you have set `FORCE_CUDA` or `CUDA_VISIBLE_DEVICES`.
"""

from nvccfix._checks.gave_up import is_switched_off
from nvccfix._checks.problem import Problem
from nvccfix._cures._gpus import asked_for
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._recipe.needs import PretendedGpu
from nvccfix._toolchain.python import installed_torch

_ASKS_WHICH = b"get_device_"
_USERS_SAY = ("FORCE_CUDA", "CUDA_VISIBLE_DEVICES")


def _enabled(build: Build) -> Needs:
    may_choose = not asked_for(build) and (not build.setup_script or _ASKS_WHICH in build.setup_script)
    note = "setup.py may have built only for the GPU that it was shown; --arch names yours" if may_choose else ""
    return [PretendedGpu(why="telling setup.py that there is a GPU, so that it builds its CUDA code", note=note)]


def _after(problem: Problem, build: Build) -> Needs:
    if problem.severity == "shortfall":
        needs = _unless_refused(build)
        return [build.toolkit("setup.py finds no toolkit"), *needs] if needs and not build.nvcc else needs
    torch = installed_torch(build.python)
    if torch and not torch.cuda:
        raise Declined(f"PyTorch {torch.version} was built without CUDA; install a CUDA build of it")
    return _enabled(build)


def _beforehand(build: Build) -> Needs:
    """Takes `--arch` as asking for code that runs on a GPU."""
    return _alongside(build) if asked_for(build) else []


def _alongside(build: Build) -> Needs:
    """Foresees that the next attempt would refuse, or succeed with no CUDA code."""
    return _unless_refused(build) if build.nvcc else []


def _unless_refused(build: Build) -> Needs:
    if not build.environment.keys().isdisjoint(_USERS_SAY) or is_switched_off(build.command, build.environment):
        return []
    if not build.wants_a_gpu or build.seen.compiles_cuda:
        return []
    if _ASKS_WHICH in build.setup_script and not asked_for(build):
        return []  # it may do better with no GPU, by building for many, than with one of our choosing
    torch = installed_torch(build.python)
    return _enabled(build) if torch and torch.cuda else []


CURE = Cure(_after, enabled=_enabled, beforehand=_beforehand, alongside=_alongside)
