"""Notes what a run was built with, and finds that note again for `save` and `env`."""

import json
import os
import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from nvccfix._base.components import COMPONENTS
from nvccfix._base.settings import VARIABLES, Settings
from nvccfix._build.memory import Memory, projects_started_in
from nvccfix._build.project import Project, setting_of, usual_nvcc
from nvccfix._build.verdict import Verdict
from nvccfix._checks.observation import CompilerCall
from nvccfix._cures.cure import Build
from nvccfix._recipe.last_run import LastRun, RuleRepair
from nvccfix._recipe.machine import Machine
from nvccfix._recipe.needs import NO_RELEASE, Component, FreshBuild, Jobs, ProgramsNeed
from nvccfix._recipe.recipe import Recipe
from nvccfix._replay.finding import default_file
from nvccfix._rules.registry import RULES
from nvccfix._toolchain.fetch.pins import Pin
from nvccfix._toolchain.fetch.store import Fetched, fetched, pin_of
from nvccfix._tools.registry import recognise

# They change what is said or allowed, and not what is built.
_NOT_NOTED = (VARIABLES["--fetch"], VARIABLES["--log"], VARIABLES["--verbose"])
_MOST_REPAIRS, _MOST_FILES = 100, 200


def note_run(project: Project, verdict: Verdict, started_with: Recipe) -> None:
    """Passes over a run that has nothing to tell, or that only tests or cleans what an earlier one has built."""
    memory, plan = project.memory, verdict.plan
    if memory.exists or plan.build.settings.arch:
        memory.note_results(verdict.examination.made_with_cuda)
    earlier, calls = memory.record.runs.get(memory.setting), [call for call in verdict.calls if call.builds]
    proven = (need for need in plan.recipe if not need.on_trial or memory.recall().on(need.topic))
    of_other_programs = (need for need in memory.recall().without(plan.recipe) if isinstance(need, ProgramsNeed))
    needs = (
        Recipe((*proven, *of_other_programs)).adding(verdict.pending).without([FreshBuild()])
    )  # that holds for one run
    repairs = _repairs(calls, earlier.repairs if earlier else (), plan.build.settings)
    passed_over = project.saved.recipe.without(started_with)
    is_idle = not (calls or project.tool.configures or any(need.origin == "user" for need in needs))
    is_known = (earlier.has_worked and earlier.needs.cured == needs.cured) if earlier else not needs.cured
    has_nothing = not (needs or repairs or passed_over or memory.exists or plan.build.settings.nvcc)
    if verdict.observation.is_interrupted or has_nothing or (is_idle and is_known and memory.record.runs):
        return
    pins = [pin_of(entry) for entry in downloads_among([*plan.conditions.uses, plan.build.nvcc])]
    used = {(pin.name, pin.platform) for pin in pins}
    memory.note_run(
        LastRun(
            time=time.time_ns(),
            started_in=os.path.realpath(os.curdir),
            has_worked=not verdict.status and not verdict.observation.carried_on,
            builds_packages=plan.build.traits.builds_packages,
            settings=tuple(pair for pair in plan.build.settings.variables.items() if pair[0] not in _NOT_NOTED),
            needs=needs,
            pins=_as_texts(pins),
            machine=_machine(replace(plan.build, recipe=needs)),
            repairs=repairs,
            passed_over=passed_over,
            other_pins=_as_texts(pin for pin in project.saved.pins if (pin.name, pin.platform) not in used),
            other_machine=project.saved.machine,
        )
    )


def latest_run(prefers_a_recipe: bool = False) -> tuple[Memory, LastRun | None]:
    """Finds the last run of the working folder's project, or else of the one that was last built from here.

    With `prefers_a_recipe`, a working folder that has one is the project in any case. The memory is set to the run's
    setting.
    """
    own = Memory(recognise(["make"]).project)
    others = (Memory(project) for project in projects_started_in(os.path.realpath(os.curdir)))
    is_settled = _has_needs_or_repairs(own) or (prefers_a_recipe and os.path.isfile(default_file(own.project)))
    for memory in (own, *(() if is_settled else others)):
        if _has_needs_or_repairs(memory):
            runs = memory.record.runs or _runs_from_cures(memory)
            memory.setting = max(runs, key=lambda setting: runs[setting].time)
            return memory, runs[memory.setting]
    return own, None


def usual_release(python: str) -> tuple[int, int]:
    """Gives the release of the machine's own toolkit."""
    from nvccfix._toolchain.supplies import real_toolkit

    nvcc = usual_nvcc(Settings({}), python)
    return (real_toolkit(nvcc).version() if nvcc else None) or NO_RELEASE


def downloads_among(paths: Sequence[str]) -> list[Fetched]:
    return [entry for entry in fetched() if any(Path(path).is_relative_to(entry.folder) for path in paths)]


def _has_needs_or_repairs(memory: Memory) -> bool:
    runs = (memory.record.runs or _runs_from_cures(memory)).values()
    return any(run.needs or run.repairs or run.passed_over or VARIABLES["--nvcc"] in dict(run.settings) for run in runs)


def _runs_from_cures(memory: Memory) -> dict[str, LastRun]:
    """Makes the last run from a record that has only cures, for the toolkit that is now in use."""
    tool, record = recognise(["make"]), memory.record
    toolkit = setting_of(tool, usual_nvcc(Settings({}), tool.python), Settings({})) if record.cures else ""
    return {
        setting: LastRun(
            builds_packages=setting != toolkit,
            needs=needs,
            pins=_as_texts(map(pin_of, downloads_among(record.uses))),
            machine=Machine(own_cuda=usual_release(tool.python)),
        )
        for setting, needs in record.cures.items()
        if needs and f"{setting}, ".startswith(f"{toolkit}, ")
    }


def _as_texts(pins: Iterable[Pin]) -> tuple[str, ...]:
    return tuple(json.dumps(pin.as_data()) for pin in pins)


def _machine(build: Build) -> Machine:
    from nvccfix._replay.fitting import memory_gib, pytorch_version

    uses_pytorch = build.torch or any(need.cure == "removed-torch-api" for need in build.recipe)
    return Machine(
        cuda=build.cuda or NO_RELEASE,
        own_cuda=usual_release(build.python),
        pytorch=pytorch_version(build.python) if uses_pytorch else NO_RELEASE,
        lacking=_lacking(build),
        memory_gib=memory_gib() if build.recipe.find(Jobs) else 0,
    )


def _lacking(build: Build) -> tuple[str, ...]:
    """Lists the needed components that the toolkit does not have. A need with no name stands for all that it got."""
    from nvccfix._toolchain.supplies import survey

    if not (names := {need.name for need in build.recipe.every(Component)}) or not build.nvcc:
        return ()
    found = survey(build.nvcc, build.python, ())
    names |= {name for name in found.elsewhere if "" in names and COMPONENTS[name].in_toolkit}
    return tuple(sorted(names.intersection(COMPONENTS) - found.own))


def _repairs(
    calls: Sequence[CompilerCall], earlier: Sequence[RuleRepair], settings: Settings
) -> tuple[RuleRepair, ...]:
    compiled = {name for call in calls for name in call.files[1:]}
    found: dict[tuple[str, str], tuple[set[str], set[str]]] = {}
    for repair in earlier:
        if (files := set(repair.files) - compiled) or not (repair.files or calls):
            found[repair.rule, repair.message] = {*repair.words}, files
    for call in calls:
        for rule, message, is_fixed, _ in call.findings:
            is_the_users = rule == "missing-define" and settings.defines
            if is_fixed and rule in RULES and not is_the_users:
                words, files = found.setdefault((rule, message), (set(), set()))
                words.update(_words_named(message, call))
                files.update(call.files[1:])
    return tuple(
        RuleRepair(rule, message, tuple(sorted(words)[:_MOST_FILES]), tuple(sorted(files)[:_MOST_FILES]))
        for (rule, message), (words, files) in list(found.items())[:_MOST_REPAIRS]
    )


def _words_named(message: str, call: CompilerCall) -> list[str]:
    """Picks the words of the build's own command that a finding speaks of: if it can, those that are gone."""
    names = [name for name in (word.strip(".,;:()`'") for word in message.split()) if re.search(r"[-/\\_=].", name)]
    named = [word for word in call.original[1:] if any(name in word for name in names)]
    return [word for word in named if word not in call.words] or named
