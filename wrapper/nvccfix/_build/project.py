"""What stays the same from one attempt to the next: the command, the machine and the user's settings."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from nvccfix._base.messages import MissingCompiler, say
from nvccfix._base.programs import WINDOWS, which
from nvccfix._base.settings import VARIABLES, Settings
from nvccfix._build.memory import Memory
from nvccfix._build.visual_studio import toolset_environment
from nvccfix._cures.cure import Build
from nvccfix._recipe.recipe import Recipe
from nvccfix._toolchain.fetch.store import fetched
from nvccfix._toolchain.search import choose_nvcc
from nvccfix._toolchain.toolkit import InstalledToolkit
from nvccfix._tools.registry import recognise
from nvccfix._tools.tool import BuildTool


@dataclass
class Project:
    """A command with its record.

    `build` is as it would run unaided. `folder` is what the witnesses of its needs are relative to.
    """

    tool: BuildTool
    build: Build
    memory: Memory
    folder: str

    def recall(self) -> Recipe:
        return self.memory.recall() if self.memory.exists else self.tool.stored_recipe()


def open_project(command: Sequence[str], given: Settings) -> Project:
    tool = recognise(command)
    usual = usual_nvcc(given, tool.python)
    memory = Memory(tool.project, _setting(tool, usual, given))
    is_chosen = bool(given.nvcc or given.cuda)
    if tool.configures:
        memory.lead(tool.build_folder, is_unusual=is_chosen)
    elif not is_chosen:
        memory.follow(tool.build_folder)
    settings = Settings(_without(tool.stored_settings(), memory.record.once_enabled) | _with_absolute_paths(given))
    remembered = memory.record.nvcc.get(memory.setting, "")
    nvcc = settings.nvcc or tool.own_nvcc() or (remembered if os.path.isfile(remembered) else usual)
    environment = {**os.environ, **toolset_environment(nvcc, settings)}
    if usual and tool.traits.may_run_python and not which("nvcc") and not WINDOWS:
        # A shell looks for a program before it starts one, so the preloaded library would not see a script ask.
        say(f"nvcc is not on PATH, so {os.path.dirname(usual)} is added at its end")
        environment["PATH"] = os.environ.get("PATH", os.defpath) + os.pathsep + os.path.dirname(usual)
    return Project(tool, unaided(tool, environment, settings, nvcc), memory, tool.folder)


def unaided(tool: BuildTool, environment: dict[str, str], settings: Settings, nvcc: str) -> Build:
    return Build(
        command=tool.line.words,
        folder=tool.folder,
        environment=environment,
        settings=settings,
        traits=tool.traits,
        setup_script=tool.setup_script(),
        python=tool.python,
        nvcc=nvcc,
        own_nvcc=nvcc,
        jobs=tool.jobs(environment),
    )


def usual_nvcc(settings: Settings, python: str) -> str:
    """Finds the nvcc that the user names, or else the first in the search order. Empty if there is none."""
    try:
        return choose_nvcc(settings, python)
    except MissingCompiler:
        if settings.nvcc:
            raise
        return ""


def _setting(tool: BuildTool, nvcc: str, settings: Settings) -> str:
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
