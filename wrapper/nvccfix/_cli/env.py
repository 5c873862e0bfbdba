"""`nvccfix env`."""

import os
import sys

from nvccfix._base.files import data_folder
from nvccfix._base.messages import say
from nvccfix._base.programs import WINDOWS
from nvccfix._base.settings import RUN_VARIABLE, Settings
from nvccfix._build.ageing import stale_below
from nvccfix._build.attempt import Attempts
from nvccfix._build.journal import count_of
from nvccfix._build.last_run import latest_run, usual_release
from nvccfix._build.loop import Loop
from nvccfix._build.planner import BuildPlan
from nvccfix._build.project import project_of
from nvccfix._build.shell import Shell, shell_environment
from nvccfix._checks.stale import forbids_mixing
from nvccfix._cli.env_shells import Values, speller
from nvccfix._cli.env_state import STATE_VARIABLE, state_text, undo_here
from nvccfix._cli.run import check_enabled
from nvccfix._replay.finding import find_saved
from nvccfix._toolchain.fetch.location import with_remedy


def print_settings(shell: str | None, undo: bool, settings: Settings, recipe: str | None) -> int:
    """Prints the settings that give a shell its cures, or undo them.

    It prints all or nothing, since a shell would take a part.
    """
    spell = speller(shell)
    if RUN_VARIABLE in os.environ:
        say("this is a part of `nvccfix run`, which applies the cures itself, so nothing is changed")
        return 0
    own = undo_here()
    if undo and not own:
        say("this shell has no cures, so there is nothing to undo")
    try:
        values = own if undo else _with_cures(own, settings, recipe)
    except OSError as error:
        say(
            with_remedy(
                f"cannot write the files that a shell needs: {error}", "LOCALAPPDATA" if WINDOWS else "XDG_DATA_HOME"
            )
        )
        return 1
    sys.stdout.buffer.write(spell(values))
    sys.stdout.flush()
    if values and sys.stdout.isatty():
        say("nothing has changed yet; `nvccfix env --help` shows how a shell takes these")
    return 0


def _with_cures(own: Values, settings: Settings, recipe: str | None) -> Values:
    """Gives the values that a shell must set to have the project's cures.

    `own` are the shell's values from before an earlier call.
    """
    check_enabled(settings)
    place = data_folder()
    tool, plan = _plan(settings, recipe)
    changes = {}
    for name, value in shell_environment(plan, tool, place).items():
        before = own[name] if name in own else os.environ.get(name)
        if value != os.environ.get(name) and name.isidentifier():
            changes[name] = before, value
    if tool.project != os.path.realpath(os.curdir):
        say(f"these are the cures of {tool.project}")
    if not plan.recipe:
        say(f"{tool.project} has no cures, so the shell gets only the repairs of single commands")
    _warn_of_stale_objects(tool, plan)
    cured = {name: after for name, (_, after) in changes.items()}
    return {**{name: own[name] for name in own if name != STATE_VARIABLE}, **cured, STATE_VARIABLE: state_text(changes)}


def _plan(given: Settings, recipe: str | None) -> tuple[Shell, BuildPlan]:
    """Plans as the next `run` would, with the options of the last one, unless the toolkit has changed since."""
    memory, last = latest_run(prefers_a_recipe=True)
    is_package = any(os.path.isfile(os.path.join(memory.project, name)) for name in ("setup.py", "pyproject.toml"))
    tool = Shell(memory.project, last.builds_packages if last else is_package)
    if last and (given.nvcc or given.cuda or last.machine.own_cuda != usual_release(tool.python)):
        is_same = all(dict(last.settings).get(name) == value for name, value in given.variables.items())
        last = last if is_same and (given.nvcc or given.cuda) else None
    settings = Settings({**dict(last.settings), **given.variables}) if last else given
    project = project_of(tool, settings, find_saved(tool.project, recipe), memory.setting if last else "")
    return tool, Loop(project, Attempts(project, "", ""), retries=False).first_plan()


def _warn_of_stale_objects(tool: Shell, plan: BuildPlan) -> None:
    marks = plan.conditions.marks
    if tool.folder and forbids_mixing(marks) and (stale := stale_below([tool.folder], marks)):
        say(
            f"warning: {count_of(len(stale), 'object')} here, such as {stale[0]}, must be compiled again under these "
            "cures; `nvccfix run` sees to that, and a plain build does not"
        )
