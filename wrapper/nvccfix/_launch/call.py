"""One compile, from words to a running compiler. This path imports little, since imports are most of its cost."""

from __future__ import annotations

import os
import sys

from nvccfix._base.files import digest, write_atomically
from nvccfix._base.messages import UsageError
from nvccfix._base.programs import CACHES, WINDOWS, position_of_nvcc, program_name, which
from nvccfix._base.settings import CURES_VARIABLE, RUN_VARIABLE, WATCH_FOR_VARIABLE
from nvccfix._launch.compiler import explain_missing, resolve
from nvccfix._launch.execute import execute
from nvccfix._rules.engine import Call, Plan, make_plan
from nvccfix._rules.finding import Context
from nvccfix._toolchain.machine import LocalToolchain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nvccfix._launch.options import Options

# Tells a second nvccfix, behind somebody's wrapper script, that this command has been reported already.
_REPORTED_VARIABLE = "NVCCFIX_REPORTED"


def launch(words: list[str], options: Options) -> int:
    """Repairs one command and runs it. Outside a run on Linux, the compiler takes this process's place."""
    if not words:
        raise UsageError("name the compiler: `nvccfix nvcc ARGS...`, or see `nvccfix --help`")
    leave_watch()
    position = position_of_nvcc(words, options.only_nvcc)
    if position is None:
        if (settings := options.cured_settings()).enabled or CURES_VARIABLE in os.environ:
            from nvccfix._launch.host import launch_host

            return launch_host(_program(words[0]), words, settings)
        return execute(_program(words[0]), words, {})
    nvcc, settings = resolve(words[position], options)
    call = Call(words[:position], nvcc, words[position + 1 :], WINDOWS, os.environ)
    program = _program(words[0] if position else nvcc)
    if position and not which(nvcc) and program_name(words[position - 1]) in CACHES:
        raise explain_missing(nvcc)
    if sys.platform == "win32":
        from nvccfix._launch.windows import intended_words

        call.intended_words = intended_words(call.words)
    context = Context(settings, LocalToolchain())
    plan, spared = make_plan(call, context), []
    if journal := os.environ.get(RUN_VARIABLE, ""):
        from nvccfix._launch import watched

        if spared := watched.spared_rules(plan, journal):
            context = Context(settings.disabling(watched.RULES_SPARING_PROBES), context.toolchain)
            plan = make_plan(call, context)
        if not position:  # a cache may start a server, which would keep the place for ever
            watched.wait_for_turn(journal)
    if plan.files and not _write_files(plan):
        plan = make_plan(call, context, use_files=False)
    changes = plan.expanded_environment()
    is_reported = plan.argv == plan.original and os.environ.get(_REPORTED_VARIABLE, "") == digest(call.words)
    entry = ""
    if not is_reported:
        is_noted = bool(journal) and bool(entry := watched.note_call(journal, plan, spared))
        is_told = is_noted
        if settings.log or settings.verbose or plan.warning or any(each.is_announced for each in plan.findings):
            from nvccfix._launch.report import report

            is_told |= report(plan, settings, is_noted)
        if is_told:
            changes[_REPORTED_VARIABLE] = digest(plan.argv[position + 1 :])
    if journal or CURES_VARIABLE in os.environ:
        from nvccfix._launch.finish import finish_nvcc

        return finish_nvcc(program, plan, changes, settings, entry)
    return execute(program, plan.argv, changes)


def leave_watch() -> None:
    """Keeps the compilers that nvccfix itself starts under `run` from coming back to it."""
    if os.environ.get(WATCH_FOR_VARIABLE):
        from nvccfix._launch.watched import stop_watching

        stop_watching()


def _program(name: str) -> str:
    if path := which(name):
        return path
    if os.path.dirname(name) and os.path.exists(name):
        return name  # so that the error says what is wrong with it
    raise explain_missing(name)


def _write_files(plan: Plan) -> bool:
    """Writes the plan's options files. False if the build folder is read-only or full."""
    from nvccfix._command.options_file import encode

    try:
        for path, text in plan.files.items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            write_atomically(path, encode(text))
    except OSError:
        return False
    return True
