"""Runs the checks on an attempt, also on one that exits 0."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from nvccfix._build.planner import BuildPlan
from nvccfix._checks.calls import lifted_gates, spared_probes, unserved_gpus
from nvccfix._checks.destination import Destination
from nvccfix._checks.files import asks_for_cuda
from nvccfix._checks.gave_up import NVCC, is_switched_off, part_named, shortfall
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Circumstances, Problem
from nvccfix._checks.stale import FAULT as STALE
from nvccfix._cures._gpus import asked_for
from nvccfix._cures.registry import CURES
from nvccfix._recipe.needs import Component, Toolkit
from nvccfix._rules.registry import RULES
from nvccfix._tools.tool import BuildTool

if TYPE_CHECKING:
    from nvccfix._faults.diagnosis import Diagnosis

_NO_CUDA = "built-without-cuda"


@dataclass
class Examination:
    """The problems of an attempt.

    stopped_at:  the error with which a compiler or the build tool ended it.
    results:     the files that it has made, and `with_cuda` those of them that use CUDA.
    has_cuda:    whether any does, or it has compiled CUDA code.
    made_with_cuda:  those that this attempt has made, or else what nvcc has written, such as PTX.
    libraries:   those that they load.
    line:        what a sound result runs on and loads.
    """

    problems: list[Problem] = field(default_factory=list)
    circumstances: Circumstances = field(default_factory=Circumstances)
    diagnosis: "Diagnosis | None" = None
    stopped_at: str = ""
    results: list[str] = field(default_factory=list)
    with_cuda: list[str] = field(default_factory=list)
    has_cuda: bool = False
    made_with_cuda: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    line: str = ""


def examine(observation: Observation, plan: BuildPlan, tool: BuildTool, folder: str) -> Examination:
    """Finds the problems of an attempt in its log, its calls and its result.

    `folder` is what witnesses are relative to.
    """
    found, build = Examination(), plan.build
    if observation.status or observation.carried_on:
        from nvccfix._checks.log import read_log  # a build that works does not pay for the catalogue

        repairs = {*RULES, *CURES} - build.settings.disabled
        reading = read_log(observation, repairs=repairs, tool=tool.name, nvcc=build.nvcc, folder=folder)
        found = Examination(reading.problems, reading.circumstances, reading.diagnosis, reading.stopped_at)
        found.circumstances = replace(found.circumstances, supplied=frozenset(plan.conditions.supplied))
    others = [*tool.problems(observation, build), *(_guesses(observation, plan) if observation.status else ())]
    # The other problems may well be those of the wrong toolkit, so this comes first.
    found.problems[:0] = unserved_gpus(observation, asked_for(build), tool.configures)
    # A failed test is no reason to guess, and to run its goal again.
    found.problems += [problem for problem in others if problem.severity != "guess" or found.stopped_at]
    if not observation.status:
        _look_at_result(found, observation, plan, tool)
    return found


def _guesses(observation: Observation, plan: BuildPlan) -> Iterator[Problem]:
    yield from spared_probes(observation)
    yield from lifted_gates(observation)
    for need in plan.conditions.alternatives:
        yield Problem(need.cure, "project", severity="guess", needs=(need,))


def _look_at_result(found: Examination, observation: Observation, plan: BuildPlan, tool: BuildTool) -> None:
    build = plan.build
    found.results = tool.results(observation)
    if found.results:
        from nvccfix._checks.result import check_result

        # Which Python will import what a Makefile builds is anybody's guess.
        python = build.python if build.traits.builds_packages or tool.line.python else None
        destination = Destination.here(python, build.settings.arch, build.environment)
        result = check_result(found.results, destination, tool.object_folders(), plan.conditions.report.lenders)
        found.with_cuda, found.line = [file.path for file in result.files], result.line
        found.problems += result.problems
        found.libraries = [needed.name for file in result.files for needed in file.needed]
    if more := [*tool.result_problems(found.problems, observation, build)]:
        found.problems, found.line = [*found.problems, *more], ""
    compiled = [call.output for call in observation.calls if call.nvcc and call.builds]
    found.made_with_cuda = [path for path in found.with_cuda if observation.has_made(path)] or compiled
    is_up_to_date = bool(observation.earlier_results) and not found.results and tool.builds_everything
    found.has_cuda = bool(found.with_cuda or compiled) or is_up_to_date
    for path in observation.unfinished:
        message = f"{STALE}: a failed attempt has left {path} half made, and no rule makes it again; delete it"
        found.problems.append(Problem(STALE, "files", severity="unmet", message=message))
    found.problems += [*_shortfalls(found, observation, plan, tool)]


def _shortfalls(found: Examination, observation: Observation, plan: BuildPlan, tool: BuildTool) -> Iterator[Problem]:
    """Finds the CUDA code that a build which has succeeded has gone without."""
    build = plan.build
    if is_switched_off(tool.line.arguments, build.environment):
        return
    is_cpu_only = not found.has_cuda and tool.builds_everything and asks_for_cuda(tool.folder)
    used = {*map(part_named, found.libraries), *((NVCC, "cudart") if found.has_cuda else ())}
    sought = [*tool.unfound(observation), *(tool.unfound_silently(build) if is_cpu_only else ())]
    parts = [part for part in dict.fromkeys(sought) if part not in used]
    switch = tool.stored_switch() if parts or is_cpu_only else ""
    parts = [] if switch else [NVCC] if NVCC in parts else parts
    supplied = {need.name for need in build.recipe.every(Component) if need.inside_toolkit}
    supplied |= {NVCC} if build.recipe.find(Toolkit) else set()
    may_help = not build.settings.fetch and not plan.conditions.looks_again
    problems = (shortfall(part, names_the_command=may_help and part not in supplied) for part in parts)
    yield from (problem for problem in problems if problem.key not in observation.shortfalls_of_steps)
    for key, message in observation.shortfalls_of_steps.items():  # each step has tried its own cure
        if message and not (found.has_cuda and key.endswith(_NO_CUDA)):
            yield Problem(_NO_CUDA, "log", severity="shortfall", message=message)
    is_asked = bool(build.settings.arch) and (bool(found.results) or not build.traits.builds_packages)
    if is_cpu_only and not found.problems and (is_asked or not (parts or switch)) and not _opens_cuda(found.results):
        what = "none of what it built has CUDA code" if found.results else "it has left no program or library"
        message = f"{_NO_CUDA}: the build ended with status 0, but {what}" + (switch and f"; {switch}")
        yield Problem(_NO_CUDA, "files", severity="unmet" if is_asked else "shortfall", message=message)


def _opens_cuda(results: Sequence[str]) -> bool:
    """Tells whether a result loads CUDA as it runs, as one does that links the static runtime and has no kernels."""
    from nvccfix._binaries.gpu_code import opens_cuda

    for path in results:
        with suppress(OSError):
            if opens_cuda(path):
                return True
    return False
