"""The last steps of a call under cures: mark what it compiles, check what it links, run it, and note how it ended."""

from __future__ import annotations

import os
import sys

from nvccfix._base.messages import say
from nvccfix._base.programs import WINDOWS
from nvccfix._base.settings import TOOLKIT_VARIABLE
from nvccfix._launch.cured import MARKS_VARIABLE
from nvccfix._launch.execute import end_by_signal, execute
from nvccfix._launch.watched import is_real_work, note_end

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from nvccfix._base.settings import Settings
    from nvccfix._rules.engine import Plan


def finish_nvcc(program: str, plan: Plan, changes: Mapping[str, str], settings: Settings, entry: str) -> int:
    """Runs a repaired call of nvcc under the cures, and gives its exit status.

    `entry` names the call in the run's journal; it is empty outside a run.
    """
    words = plan.argv[len(plan.call.launchers) + 1 :]
    is_futile = entry and any(finding.is_futile for finding in plan.findings)
    if is_futile and "no-kernel-image" not in settings.disabled and is_real_work(plan.call.words, is_nvcc=True):
        say("no-kernel-image: error: stopped, since --arch cannot be met")
        note_end(entry, 1, True)
        return 1
    if "-c" in words and not os.environ.get(MARKS_VARIABLE):  # the usual compile of a healthy build
        return _run(program, plan, changes, entry, is_nvcc=True)
    from nvccfix._launch.objects import of_nvcc

    return _finish(program, plan, changes, settings, entry, of_nvcc, is_nvcc=True)


def finish_host(program: str, plan: Plan, settings: Settings, entry: str) -> int:
    from nvccfix._launch.objects import of_host

    return _finish(program, plan, {}, settings, entry, of_host, is_nvcc=False)


def _finish(
    program: str,
    plan: Plan,
    changes: Mapping[str, str],
    settings: Settings,
    entry: str,
    examine: Callable[[Plan, set[str]], tuple[list[str], list[str]]],
    is_nvcc: bool,
) -> int:
    marks = set(os.environ.get(MARKS_VARIABLE, "").split())
    try:
        if root := os.environ.get(TOOLKIT_VARIABLE):
            from nvccfix._launch.other_toolkit import redirected

            plan.argv = redirected(plan.argv, root)
        marking, stale = examine(plan, marks)
    except Exception as error:
        say(
            f"warning: internal error, please report it ({type(error).__name__}: {error}); running the command as it is"
        )
        marking, stale = [], []
    if stale and "stale-object" not in settings.disabled:
        for path in stale:
            say(f"stale-object: error: not linking {path}, which was not compiled under the same cures as the rest")
        note_end(entry, 1, True, stale=[os.path.abspath(path) for path in stale])
        return 1
    plan.argv = [*plan.argv, *marking]
    return _run(program, plan, changes, entry, is_nvcc)


def _run(program: str, plan: Plan, changes: Mapping[str, str], entry: str, is_nvcc: bool) -> int:
    if not entry:
        return execute(program, plan.argv, changes)
    is_real = is_real_work(plan.call.words, is_nvcc)
    if sys.platform == "win32":
        status, errors = execute(program, plan.argv, changes), b""
    else:
        from nvccfix._launch.parent import run_as_parent

        status, errors = run_as_parent(program, plan.argv, changes, keeps_errors=is_nvcc)
    note_end(entry, status, is_real, errors if status else b"")
    if status < 0 and not WINDOWS:
        end_by_signal(-status)
    return status
