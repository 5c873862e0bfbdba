"""`nvccfix run`."""

import os
import tempfile
from collections.abc import Sequence

from nvccfix._base.messages import UsageError, say
from nvccfix._base.programs import WINDOWS
from nvccfix._base.settings import Settings
from nvccfix._build.attempt import Attempts
from nvccfix._build.closing import tell_verdict
from nvccfix._build.journal import count_of
from nvccfix._build.last_run import note_run
from nvccfix._build.loop import Loop
from nvccfix._build.planner import surviving
from nvccfix._build.process import find_program
from nvccfix._build.project import Project, open_project
from nvccfix._build.watch import CannotWatch, find_library
from nvccfix._cli.env_state import leave_shell
from nvccfix._cures.registry import CURES, load_cure
from nvccfix._launch.execute import end_by_signal, execute, restore_locale
from nvccfix._recipe.recipe import Recipe
from nvccfix._replay.finding import default_file
from nvccfix._rules.registry import RULES
from nvccfix._tools.registry import recognise


def run_build(
    command: Sequence[str], settings: Settings, *, retry: bool | None, forget: bool, stand_in: bool, recipe: str | None
) -> int:
    """Carries out `nvccfix run`, and gives the exit status.

    `recipe` is the file to start from: empty for none, and None for the project's own.
    """
    leave_shell()
    check_enabled(settings)
    if forget:
        from nvccfix._build.forget import forget as forget_cures

        if not _has_working_folder():
            raise UsageError("the working folder has been deleted")
        tool = recognise(command or ["make"])  # with no command, the project of the working folder
        say(f"forgot {count_of(forget_cures(tool), 'cure')} of {tool.project}")
        if recipe is None and os.path.isfile(path := default_file(tool.project)):
            say(f"{path} stays, and runs start from it unless you add --no-recipe")
    if not command:
        if forget:
            return 0
        raise UsageError("name the build command, as in `nvccfix run -- pip install .`")
    restore_locale()
    _open_closed_streams()
    status = _run(command, settings, retry, stand_in, recipe)
    if status is None:
        return execute(find_program(command[0], os.environ), list(command), {})
    if status < 0 and not WINDOWS:
        end_by_signal(-status)
    return status


def _run(
    command: Sequence[str], settings: Settings, retry: bool | None, stand_in: bool, recipe: str | None
) -> int | None:
    """Gives the exit status, or None if nvccfix failed before the build had started."""
    attempts = None
    with surviving("`run`"):
        try:
            with tempfile.TemporaryDirectory(prefix="nvccfix-", ignore_cleanup_errors=True) as scratch:
                project, told = open_project(command, settings, recipe), set[str]()
                may_repeat = project.tool.may_repeat
                library = "" if stand_in or WINDOWS else _library(scratch)
                attempts = Attempts(
                    project, library, scratch, has_steps=not may_repeat and retry is not False, told=told
                )
                attempts.repeats_any_goal = bool(retry)
                loop = Loop(project, attempts, retries=may_repeat if retry is None else retry, told=told)
                verdict = loop.run()
                tell_verdict(verdict, len(attempts.ageing.rebuilt), may_repeat or bool(retry))
                _tell_of_harm(project, loop.started_with.without(verdict.plan.recipe))
                with surviving("the note for `save`"):
                    note_run(project, verdict, loop.started_with)
                return verdict.status
        except OSError as error:
            say(f"warning: cannot write nvccfix's files, so the build runs as it is: {error}")
        finally:
            if attempts:
                attempts.close()
    return attempts.last_status if attempts else None


def _tell_of_harm(project: Project, dropped: Recipe) -> None:
    """Points at a recipe file that will cost every run an attempt."""
    if cures := ", ".join(dict.fromkeys(need.cure for need in dropped if project.saved.recipe.on(need.topic))):
        say(f"this build went on without {cures}; take that out of {project.saved.name}, or add --no-recipe")


def check_enabled(settings: Settings) -> None:
    """Refuses a name that `--enable` can do nothing with. A rule is on anyway."""
    for name in sorted(settings.enabled - RULES.keys()):
        if name not in CURES or not load_cure(name).enabled:
            possible = ", ".join(sorted(each for each in CURES if load_cure(each).enabled))
            why = "acts only on what a failure shows" if name in CURES else "has no cure"
            raise UsageError(f"--enable cannot enable {name}, which {why}; it takes {possible}")


def _has_working_folder() -> bool:
    try:
        return bool(os.getcwd())
    except OSError:
        return False


def _open_closed_streams() -> None:
    """Fills the standard streams, or the log would take the number of a closed stdout."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _library(scratch: str) -> str:
    try:
        return find_library(scratch)
    except (CannotWatch, OSError) as reason:
        say(f"cannot watch the build, since {reason}; using a stand-in, which misses an nvcc called by its full path")
        return ""
