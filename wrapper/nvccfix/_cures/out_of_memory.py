"""Runs fewer compiles at once after the system has killed one.

The first step halves the jobs, or goes lower, to one for each 5 GiB of memory. If that is still too many, the next is
one job. It sets the build tool's `-j`, `MAX_JOBS`, `CMAKE_BUILD_PARALLEL_LEVEL` and `NVCC_THREADS=1`. On Linux the
calls of nvcc also wait for each other, which holds for a build that names its own number deep in a script.

**Holds back** when one compile alone is too much, and when what was killed is no compiler or linker.
"""

import os
import sys
from pathlib import Path

from nvccfix._checks.problem import Problem
from nvccfix._cures.cure import Build, Cure, Declined, Needs
from nvccfix._recipe.needs import Jobs

_BYTES_PER_JOB = 5 << 30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def _after(problem: Problem, build: Build) -> Needs:
    earlier = build.recipe.find(Jobs)
    if (earlier and earlier.count == 1) or (build.jobs == 1 and not problem.circumstances.is_parallel):
        raise Declined("one compile alone needs more memory than there is; add swap, or name one GPU with --arch")
    return _limited_to(1 if earlier else build.jobs // 2)


def _limited_to(most: int) -> Needs:
    jobs = max(1, min(most, _jobs_that_fit()))
    return [Jobs(jobs, why=f"running {'one job' if jobs == 1 else f'{jobs} jobs'} at a time")]


def _jobs_that_fit() -> int:
    processors = os.cpu_count() or 1
    if sys.platform == "win32":
        return processors
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in filter(os.path.exists, _CONTAINER_LIMITS):
        if (text := Path(path).read_text("ascii").strip()).isdecimal():
            sizes.append(int(text))
    return min(processors, min(sizes) // _BYTES_PER_JOB)


CURE = Cure(_after, enabled=lambda build: _limited_to(build.jobs))
