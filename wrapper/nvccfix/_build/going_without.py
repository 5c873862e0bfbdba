"""Examines a build that has succeeded for the CUDA code that it has gone without."""

from collections.abc import Iterator, Sequence

from nvccfix._build.planner import Plan
from nvccfix._checks.files import asks_for_cuda
from nvccfix._checks.gave_up import NVCC, is_switched_off, shortfall
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._tools.tool import BuildTool

_FAULT = "built-without-cuda"


def shortfalls(
    observation: Observation,
    plan: Plan,
    tool: BuildTool,
    results: Sequence[str],
    has_cuda: bool,
    known: Sequence[Problem],
) -> Iterator[Problem]:
    """`has_cuda` if the attempt has compiled CUDA code, or its results hold some. `known` are its other problems."""
    build = plan.build
    if is_switched_off(tool.line.arguments, build.environment):
        return
    is_cpu_only = not has_cuda and tool.builds_everything and asks_for_cuda(tool.folder)
    parts = [*tool.unfound(observation), *(tool.unfound_silently(build) if is_cpu_only else ())]
    if has_cuda:
        parts = [part for part in parts if part not in (NVCC, "cudart")]
    switch = tool.stored_switch() if parts or is_cpu_only else ""
    parts = [] if switch else [NVCC] if NVCC in parts else [*dict.fromkeys(parts)]
    may_help = not build.settings.fetch and not plan.conditions.looks_again
    problems = [shortfall(part, names_the_command=may_help) for part in parts]
    yield from (problem for problem in problems if problem.key not in observation.shortfalls_of_steps)
    for key, message in observation.shortfalls_of_steps.items():  # each step has tried its own cure
        if message and not (has_cuda and key.endswith(_FAULT)):
            yield Problem(_FAULT, "log", severity="shortfall", message=message)
    is_asked = bool(build.settings.arch) and (bool(results) or not build.traits.builds_packages)
    if is_cpu_only and not known and (is_asked or not (parts or switch)):
        what = "none of what it built has CUDA code" if results else "it has left no program or library"
        message = f"{_FAULT}: the build ended with status 0, but {what}" + (switch and f"; {switch}")
        yield Problem(_FAULT, "files", severity="unmet" if is_asked else "shortfall", message=message)
