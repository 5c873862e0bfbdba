"""What `run` says at its end."""

import signal
import sys
from collections.abc import Iterator

from nvccfix._base.messages import BUILD_COMMAND, say
from nvccfix._base.programs import WINDOWS
from nvccfix._build.journal import count_of, summary
from nvccfix._build.typed_options import with_typed_options
from nvccfix._build.verdict import Verdict
from nvccfix._command.quoting import quote_shell
from nvccfix._rules.local_gpu import gpu_without_code
from nvccfix._toolchain.machine import LocalToolchain

_FETCH = "nvccfix run --fetch"


def tell_verdict(verdict: Verdict, rebuilt: int, may_repeat: bool) -> None:
    """Tells the user how the run has ended. `rebuilt` counts the stale objects that were compiled again."""
    observation = verdict.observation
    for line in summary(verdict.calls):
        say(line)
    if observation.is_interrupted:
        return
    if observation.lost_output:
        say(f"the build's output could not be written: {observation.lost_output}")
    if rebuilt:
        say(f"compiled {count_of(rebuilt, 'object')} again, for having been made under other cures")
    has_failed = bool(observation.status) or _carried_on(verdict)
    if has_failed:
        _tell_failure(verdict)
    for line in [*_open_problems(verdict), *_next_run(verdict, may_repeat), *([] if has_failed else _success(verdict))]:
        say(with_typed_options(line, verdict.plan.build.command))


def _carried_on(verdict: Verdict) -> bool:
    """Tells whether the build failed in spite of its status. A script's step may fail for reasons that are not ours."""
    is_ours = any(problem.check == "log" and problem.severity == "fatal" for problem in verdict.examination.problems)
    observation = verdict.observation
    return observation.carried_on and (is_ours or any(call.is_real for call in observation.failed_calls))


def _tell_failure(verdict: Verdict) -> None:
    import click

    from nvccfix._faults.report import describe_diagnosis

    status, diagnosis = verdict.observation.status, verdict.examination.diagnosis
    if status < 0 and not WINDOWS:
        say(f"the build was ended by signal {-status} ({signal.strsignal(-status)})")
    elif status:
        say(f"the build failed with status {status}")
    else:
        say("the build ended with status 0, but a part of it failed, and it carried on without that")
    if diagnosis:
        for cause in diagnosis.causes:
            repair = _repair_of(cause.rule, verdict) or cause.repair
            cause.repair = with_typed_options(repair, verdict.plan.build.command)
        offers = [fault for fault, reason in verdict.declined.items() if _FETCH in reason]
        click.echo(describe_diagnosis(diagnosis, offers), err=True)
    say(f"the log is in {verdict.observation.log}")


def _repair_of(fault: str, verdict: Verdict) -> str:
    """Gives the command with which `run` would cure the fault: this one again, or one that allows a download."""
    if verdict.is_kept and any(need.cure == fault for need in verdict.pending):
        return " ".join(map(quote_shell, ["nvccfix", *(word for word in sys.argv[1:] if word != "--forget")]))
    return "".join(verdict.declined.get(fault, "").partition(_FETCH)[1:])


def _open_problems(verdict: Verdict) -> Iterator[str]:
    command = " ".join(map(quote_shell, verdict.plan.build.command))
    for message in dict.fromkeys(filter(None, (problem.message for problem in verdict.examination.problems))):
        yield message.replace(BUILD_COMMAND, command)
    yield from (f"{name} is not cured: {reason}" for name, reason in verdict.declined.items())


def _next_run(verdict: Verdict, may_repeat: bool) -> Iterator[str]:
    lines = verdict.next_plan.lines(verdict.pending) if verdict.next_plan else []
    lead = "the next run will differ" if verdict.is_kept else "this cure could not be stored for the next run"
    yield from (f"{lead}: {line}" for line in lines)
    if verdict.not_repeated:
        yield f"the command is not run twice, since {verdict.not_repeated}; run it again yourself"
    elif lines and verdict.is_kept and not may_repeat:
        yield "only build tools are run twice unasked; run the same command again, or add --retry"


def _success(verdict: Verdict) -> Iterator[str]:
    found, report = verdict.examination, verdict.plan.conditions.report
    if not found.with_cuda:  # the commands are then all there is to go by
        calls = [(call.nvcc, call.words) for call in verdict.calls if call.nvcc and call.builds]
        yield from filter(None, [gpu_without_code(calls, LocalToolchain()), *(() if found.results else report.loans)])
    yield from dict.fromkeys(report.notes)
    cures = ", ".join(dict.fromkeys(need.cure for need in verdict.plan.recipe.cured))
    if cures and not any(problem.check == "files" or problem.severity == "unmet" for problem in found.problems):
        attempts = count_of(verdict.attempts, "attempt")
        yield f"succeeded in {attempts} with {cures}; `nvccfix run --forget` clears the cures"
    if found.line:
        yield found.line
