"""Answers a program whose PyTorch cannot start a build: `_cures/startup/nvccfix_on_import.py` asks."""

import json
import os
import tempfile
from contextlib import suppress
from dataclasses import replace

from nvccfix._base.messages import BUILD_COMMAND, say
from nvccfix._base.settings import RUN_VARIABLE
from nvccfix._build import steps
from nvccfix._build.attempt import Attempts
from nvccfix._build.loop import Loop
from nvccfix._build.planner import BuildPlan, surviving
from nvccfix._build.step import open_step
from nvccfix._build.wiring import Wiring
from nvccfix._checks.gave_up import is_switched_off
from nvccfix._checks.problem import Circumstances, Problem
from nvccfix._faults.facts import Facts
from nvccfix._recipe.needs import Program
from nvccfix._toolchain.gpus import local_gpus
from nvccfix._tools.tool import BuildTool, CommandLine

_SEEN = Circumstances(uses_torch=True)
# The problem that the lack of each variable is.
_PROBLEMS = {
    "CUDA_HOME": Problem("wrong-toolkit", "project", circumstances=_SEEN),
    "TORCH_CUDA_ARCH_LIST": Problem("gpu-arch", "project", Facts(architecture="native", module="torch")),
    "PATH": Problem("missing-build-tool", "project", Facts(program="ninja")),
    "NVCCFIX_JIT_IMPORT": Problem("jit-import", "project"),
}
_FALLS_BACK = (
    "built-without-cuda: PyTorch could not start a CUDA build on this machine, which has no GPU, and the program went "
    f"on without it; to build it, name your GPU as in: nvccfix run --fetch --arch 8.6 -- {BUILD_COMMAND}"
)


def answer(variable: str, is_caught: bool) -> int:
    """Prints, as JSON, the value that cures a program's lack of a variable.

    It is empty if there is no cure. `is_caught` if the program would go on.
    """
    value = ""
    with surviving("the cure of a build on import"), suppress(OSError):  # the run may be over
        value = _cure(variable, is_caught)
    print(json.dumps(value))
    return 0


def _cure(variable: str, is_caught: bool) -> str:
    journal = os.environ.get(RUN_VARIABLE, "")
    step = open_step(BuildTool(CommandLine(steps.script_of(journal).command, "python")), journal)
    step.build = replace(step.build, seen=_SEEN)
    scratch = tempfile.mkdtemp(dir=os.path.dirname(journal))
    loop = Loop(step, Attempts(step, step.script.library, scratch), retries=False, told=step.told)
    plan = loop.first_plan()
    if not _supplies(plan, variable):
        problem, settings = _PROBLEMS[variable], plan.build.settings
        # With no GPU, a program that falls back works, and might not once it has kernels to call.
        if is_caught and problem.fault in ("wrong-toolkit", "gpu-arch") and not local_gpus():
            problem = replace(problem, severity="shortfall")
            if not (settings.fetch or settings.arch) or is_switched_off(plan.build.command, os.environ):
                told = {} if settings.fetch or settings.arch else {problem.key: _FALLS_BACK}
                steps.report(journal, steps.StepReport([], loop.told, [], shortfalls=told))
                return ""
        treatment = loop.planner.treat(plan, [problem])
        refusals = (f"{name} is not cured: {reason}" for name, reason in treatment.declined.items())
        plan = treatment.plan
        lines = [line for line in (*plan.lines(treatment.added), *refusals) if line not in loop.told]
        for line in lines:
            say(line)
        needs = [*plan.recipe.tried({key for need in plan.recipe for key in need.shortfalls}).cured]
        steps.report(journal, steps.StepReport(needs, loop.told.union(lines), steps.if_unseen(lines)))
    if not _supplies(plan, variable):
        return ""
    wiring = Wiring(plan, step.tool, step.script.library, os.path.join(scratch, "journal"), has_steps=True)
    value = wiring.site.environment.get(variable, "")
    steps.report(journal, steps.StepReport([], set(), [], changed={variable: (os.environ.get(variable), value)}))
    return value


def _supplies(plan: BuildPlan, variable: str) -> bool:
    if variable == "PATH":
        return bool(plan.recipe.find(Program))
    return bool(plan.conditions.nvcc) if variable == "CUDA_HOME" else variable in plan.conditions.environment.variables
