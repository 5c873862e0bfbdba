"""What stays the same from one attempt to the next: the command, the machine and the user's settings."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace

from nvccfix._base.messages import MissingCompiler, say
from nvccfix._base.programs import WINDOWS, which
from nvccfix._base.settings import VARIABLES, Settings, read_stored
from nvccfix._build.memory import Memory
from nvccfix._build.visual_studio import toolset_environment
from nvccfix._cures.cure import Build
from nvccfix._recipe.last_run import LastRun
from nvccfix._recipe.needs import NO_RELEASE, Toolkit
from nvccfix._recipe.recipe import Recipe
from nvccfix._replay.finding import find_saved
from nvccfix._replay.saved import Saved
from nvccfix._toolchain.fetch.pins import Pin, read_pin
from nvccfix._toolchain.fetch.store import fetched, pin_of
from nvccfix._toolchain.search import choose_nvcc
from nvccfix._toolchain.toolkit import InstalledToolkit
from nvccfix._tools.registry import recognise
from nvccfix._tools.tool import BuildTool


@dataclass
class Project:
    """A command with its record.

    `build` is as it would run unaided. `folder` is what the witnesses of its needs are relative to. `saved` is the
    recipe file that it starts from, less what the project has outgrown, and `given` its needs that this machine has.
    """

    tool: BuildTool
    build: Build
    memory: Memory
    folder: str
    _: KW_ONLY
    saved: Saved = field(default_factory=Saved)
    given: Recipe = field(default_factory=Recipe)

    def recall(self) -> Recipe:
        """Gives the remembered needs. The release that the project last had stays, whatever was fetched since."""
        record = self.memory.record
        recipe = self.memory.recall() if record.cures else self.tool.stored_recipe()
        last, toolkit = record.runs.get(self.memory.setting), recipe.find(Toolkit)
        if not last or not toolkit or not last.has_worked or last.machine.cuda == NO_RELEASE:
            return recipe
        return Recipe(tuple(replace(toolkit, near=last.machine.cuda) if need is toolkit else need for need in recipe))


def open_project(command: Sequence[str], given: Settings, recipe_file: str | None = None) -> Project:
    """Recognises a command, and gives its project with the recipe file that it starts from.

    `recipe_file` is as for `find_saved`. Raises UsageError.
    """
    tool = recognise(command)
    return project_of(tool, given, find_saved(tool.project, recipe_file))


def project_of(tool: BuildTool, given: Settings, saved: Saved | None, setting: str = "") -> Project:
    """Makes a build tool's project: its settings, its nvcc, its environment and what is remembered of it.

    `setting` names the setting whose remembered needs to take, if it is not the command's own.
    """
    usual = usual_nvcc(given, tool.python)
    memory = Memory(tool.project, setting or setting_of(tool, usual, given))
    is_chosen = bool(given.nvcc or given.cuda or setting)
    if tool.configures:
        memory.lead(tool.build_folder, is_unusual=is_chosen)
    elif tool.was_configured and not is_chosen:
        memory.follow(tool.build_folder)
    stored = _without(tool.stored_settings(), memory.record.once_enabled)
    last = memory.record.runs.get(memory.setting)
    builds_as_configured = tool.name and tool.traits.keeps_paths and not (tool.configures or is_chosen)
    if last and builds_as_configured and tool.build_folder in memory.record.folders:  # it keeps the chosen toolkit
        stored |= {name: value for name, value in last.settings if name == VARIABLES["--cuda"]}
        saved = saved or _asked_of_recipe(memory, last)
    settings = Settings(stored | _with_absolute_paths(given))
    remembered = memory.record.nvcc.get(memory.setting, "")
    nvcc = settings.nvcc or own_nvcc(tool) or (remembered if os.path.isfile(remembered) else usual)
    environment = {**os.environ, **toolset_environment(nvcc, settings)}
    if usual and tool.traits.may_run_python and not which("nvcc") and not WINDOWS:
        # A shell looks for a program before it starts one, so the preloaded library would not see a script ask.
        say(f"nvcc is not on PATH, so {os.path.dirname(usual)} is added at its end")
        environment["PATH"] = os.environ.get("PATH", os.defpath) + os.pathsep + os.path.dirname(usual)
    pins = (*(saved.pins if saved else ()), *_pins_in_store(memory))
    project = Project(tool, replace(unaided(tool, environment, settings, nvcc), pins=pins), memory, tool.folder)
    return _starting_from(saved, project) if saved else project


def _asked_of_recipe(memory: Memory, last: LastRun) -> Saved | None:
    """Gives the recipe that a folder was configured with, if it names a toolkit as `--cuda` does."""
    taken = memory.record.taken.get(memory.setting, Recipe())
    is_asked = any(need.origin == "user" for need in taken.every(Toolkit))
    return (
        Saved("the folder's recipe", taken, tuple(stored_pins(last.other_pins)), last.other_machine)
        if is_asked
        else None
    )


def _starting_from(saved: Saved, project: Project) -> Project:
    from nvccfix._replay.fitting import fit

    fitted = fit(saved, project.build, project.folder)
    saved = replace(saved, recipe=saved.recipe.without(fitted.fixed))
    project.memory.take(saved.recipe)
    remembered = project.recall()
    reasons = ((need.cure, reason) for need, reason in fitted.passed_over.items() if not remembered.on(need.topic))
    for cure, reason in dict.fromkeys(reasons):
        say(f"passing over {cure} of {saved.name}, since {reason}")
    return replace(project, saved=saved, given=fitted.recipe)


def _pins_in_store(memory: Memory) -> list[Pin]:
    """Lists the downloads of the last run that are still there, so that another project's do not take their place."""
    last = memory.record.runs.get(memory.setting)
    return [pin for pin in stored_pins(last.pins if last else ()) if pin in map(pin_of, fetched())]


def stored_pins(texts: Iterable[str]) -> list[Pin]:
    pins = []
    for text in texts:
        with suppress(ValueError):  # a download whose record names no package
            pins.append(read_pin(json.loads(text)))
    return pins


def unaided(tool: BuildTool, environment: dict[str, str], settings: Settings, nvcc: str) -> Build:
    return Build(
        command=tool.line.words,
        folder=tool.folder,
        environment=environment,
        settings=settings,
        traits=tool.traits,
        program="" if tool.may_repeat else tool.line.name,
        setup_script=tool.setup_script(),
        python=tool.python,
        nvcc=nvcc,
        own_nvcc=nvcc,
        jobs=tool.jobs(environment),
    )


def own_nvcc(tool: BuildTool) -> str:
    """Names the nvcc that a build takes by itself.

    Sees through a stand-in, which a folder has for its nvcc if it was configured in a shell with cures.
    """
    nvcc = tool.own_nvcc()
    return read_stored(os.path.dirname(nvcc)).get(VARIABLES["--nvcc"], nvcc) if nvcc else ""


def usual_nvcc(settings: Settings, python: str) -> str:
    """Finds the nvcc that the user names, or else the machine's first. Empty if there is none.

    A fetched one does not count. A project gets that only for a need of its own.
    """
    try:
        return choose_nvcc(settings, python, with_fetched=False)
    except MissingCompiler:
        if settings.nvcc:
            raise
        return ""


def setting_of(tool: BuildTool, nvcc: str, settings: Settings) -> str:
    """Names the toolkit and the Python. One that a cure has fetched is left out, or the project would be a stranger."""
    is_own = bool(nvcc) and not any(each.program == nvcc for each in fetched())
    parts = [nvcc, str(InstalledToolkit(nvcc))] if is_own else ["no toolkit"]
    return ", ".join(filter(None, [*parts, settings.cuda, tool.python if tool.depends_on_python else ""]))


def _without(stored: dict[str, str], cures: Sequence[str]) -> dict[str, str]:
    enabled = [name for name in stored.get(VARIABLES["--enable"], "").split(",") if name not in cures]
    return {**stored, VARIABLES["--enable"]: ",".join(enabled)}


def _with_absolute_paths(settings: Settings) -> dict[str, str]:
    """Makes the settings fit for a build that will work in other folders."""
    variables = dict(settings.variables)
    if settings.nvcc:
        variables[VARIABLES["--nvcc"]] = choose_nvcc(settings)
    if settings.log:
        variables[VARIABLES["--log"]] = os.path.abspath(settings.log)
    if os.path.dirname(settings.ccbin):
        variables[VARIABLES["--ccbin"]] = os.path.abspath(settings.ccbin)
    return variables
