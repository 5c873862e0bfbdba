"""Runs the loop around one build tool that a script has started, so that the script itself runs only once."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from nvccfix._base.messages import say
from nvccfix._base.programs import WINDOWS
from nvccfix._base.settings import CURES_VARIABLE, RUN_VARIABLE, Settings, write_stored
from nvccfix._build import steps
from nvccfix._build.attempt import Attempts
from nvccfix._build.capture import Echo
from nvccfix._build.journal import count_of
from nvccfix._build.loop import Loop
from nvccfix._build.memory import Memory
from nvccfix._build.planner import surviving
from nvccfix._build.project import Project, own_nvcc, unaided, usual_nvcc
from nvccfix._build.stand_in import without_stand_ins
from nvccfix._build.verdict import Verdict
from nvccfix._build.wiring import compile_cures
from nvccfix._launch.call import leave_watch
from nvccfix._launch.execute import end_by_signal, restore_locale
from nvccfix._recipe.recipe import Recipe
from nvccfix._tools.registry import recognise
from nvccfix._tools.tool import BuildTool

# Set by a Python that has imported PyTorch's `cpp_extension`.
_PYTHON_VARIABLE = "NVCCFIX_RUN_PYTHON"


@dataclass
class Step(Project):
    """A project whose needs are those of its script. `earlier` are the reports of the steps before it."""

    script: steps.Script
    earlier: list[steps.StepReport]

    def recall(self) -> Recipe:
        return self.memory.recall().adding(steps.proven_needs(self.earlier))  # those may not have been stored

    @property
    def told(self) -> set[str]:
        return self.script.told.union(*(each.told for each in self.earlier))


def open_step(tool: BuildTool, journal: str) -> Step:
    """Makes the step for a tool that a script has started, and takes the script's cures out of this process.

    Raises OSError if the run is over.
    """
    script, earlier = steps.script_of(journal), steps.reports(journal)
    for each in earlier:
        script.changed = {**script.changed, **each.changed}
    restore_locale()
    leave_watch()
    environment = without_stand_ins(script.unaided(os.environ))
    os.environ.clear()
    os.environ.update(environment)
    if not tool.depends_on_python:  # a build on import is for the Python that runs the program
        tool.python = environment.get(_PYTHON_VARIABLE) or script.python or tool.python
    settings = Settings(tool.stored_settings() | script.settings)
    nvcc = settings.nvcc or own_nvcc(tool) or usual_nvcc(settings, tool.python)
    build = replace(unaided(tool, environment, settings, nvcc), pins=script.pins)
    return Step(
        tool,
        build,
        Memory(script.project, script.setting),
        script.folder,
        script,
        earlier,
        saved=script.saved,
        given=script.given,
    )


def run_step(command: Sequence[str], has_failed: bool = False) -> int | None:
    """Runs the loop around one of a script's commands, and gives the exit status.

    None if the command is no step after all. `has_failed` if it has just been tried.
    """
    status = _status_of_step(command, has_failed)
    if status is not None and status < 0 and not WINDOWS:
        end_by_signal(-status)
    return status


def _status_of_step(command: Sequence[str], has_failed: bool) -> int | None:
    attempts = None
    with surviving("a step"), suppress(OSError):  # the run may be over, or its disk full
        journal, tool = os.environ.get(RUN_VARIABLE, ""), recognise(command)
        if not tool.may_repeat:
            return None
        cures, step = os.environ.get(CURES_VARIABLE, ""), open_step(tool, journal)
        with tempfile.TemporaryDirectory(dir=os.path.dirname(journal), ignore_cleanup_errors=True) as scratch:
            attempts = Attempts(step, step.script.library, scratch, is_a_rerun=has_failed, echo=Echo())
            try:
                return _loop(step, attempts, journal, cures)
            finally:
                attempts.close()
    return attempts.last_status if attempts else None


def _loop(step: Step, attempts: Attempts, journal: str, cures: str) -> int:
    tool, told, taken_back = step.tool, step.told, [need for each in step.earlier for need in each.taken_back]
    verdict = Loop(step, attempts, retries=True, told=told, taken_back=[*taken_back]).run()
    if attempts.echo and (dropped := attempts.echo.dropped_lines):
        say(f"left {count_of(dropped, 'line')} out of this step's stdout, as a repeat of its earlier attempt's")
    needs = [*verdict.plan.recipe.cured]
    with suppress(OSError):  # the run may be over
        # The script's own calls of a compiler get them too.
        if (needs or verdict.taken_back) and not verdict.observation.status:
            folder, name = os.path.split(cures)
            write_stored(folder, compile_cures(verdict.plan, tool), name)
        steps.report(
            journal,
            steps.StepReport(
                has_failed=bool(verdict.observation.status),
                attempts=verdict.attempts,
                own_nvcc=step.build.own_nvcc,
                calls=verdict.calls,
                needs=needs,
                told=told,
                unseen=steps.if_unseen(sorted(told - step.told)),
                results=verdict.examination.results,
                taken_back=verdict.taken_back[len(taken_back) :],
                shortfalls=_shortfalls(verdict),
            ),
        )
    # An option that was not met is for the run to tell at its end. The script may have more to build.
    return verdict.observation.status or int(bool(verdict.observation.lost_output))


def _shortfalls(verdict: Verdict) -> dict[str, str]:
    """Maps each shortfall that the step has met to what the run should say of it at its end, if anything."""
    declined = verdict.declined if verdict.plan.build.settings.fetch else {}
    still_there = (problem for problem in verdict.examination.problems if problem.severity == "shortfall")
    messages = {each.key: "; ".join(filter(None, [each.message, declined.get(each.fault)])) for each in still_there}
    return dict.fromkeys(verdict.shortfalls, "") | messages
