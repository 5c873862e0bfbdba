"""The engine: runs the rules over a command and says what should happen. It changes nothing itself."""

from __future__ import annotations

import os

from nvccfix._base.programs import WINDOWS
from nvccfix._base.settings import Settings
from nvccfix._command.model import Command, expand_variable
from nvccfix._command.options import QUESTIONS
from nvccfix._command.parse import ParseError, parse_command, parse_words
from nvccfix._rules.finding import Context, Finding
from nvccfix._rules.registry import ANYWHERE, ON_LINUX, ON_WINDOWS, RULES, load
from nvccfix._toolchain.machine import LocalToolchain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

# One repair can expose another, as a split word does. Real commands settle in two or three rounds.
_MOST_ROUNDS = 10


class Call:
    """One call as it was given: `LAUNCHERS... NVCC WORDS...`, with its environment and its platform."""

    def __init__(
        self,
        launchers: Sequence[str],
        nvcc: str,
        words: Sequence[str],
        windows: bool,
        environment: Mapping[str, str],
        intended_words: Sequence[str] | None = None,
    ) -> None:
        self.launchers = launchers
        self.nvcc = nvcc
        self.words = words
        self.windows = windows
        self.environment = environment
        self.intended_words = intended_words


class Plan:
    """What to run for a call: its words, variables and files, and the findings. A new Plan runs the call as it is."""

    def __init__(self, call: Call, warning: str = "") -> None:
        self.call = call
        self.original = self.argv = [*call.launchers, call.nvcc, *call.words]
        self.environment: dict[str, str] = {}
        self.files: dict[str, str] = {}
        self.findings: list[Finding] = []
        self.warning = warning and f"{warning}; running the original command"

    def adopt(self, original: Command, repaired: Command, use_files: bool) -> None:
        from nvccfix._command.render import render

        rendering = render(original, repaired, use_files)
        self.argv = [*self.call.launchers, self.call.nvcc, *rendering.words]
        self.environment = rendering.environment
        self.files = rendering.files

    def expanded_environment(self) -> dict[str, str]:
        """Gives `environment` with the user's own folders filled in: for a process, never for a log."""
        inherited = self.call.environment
        return {name: expand_variable(name, value, inherited.get(name)) for name, value in self.environment.items()}

    @property
    def ccbin(self) -> str:
        return next((each.value for each in reversed(parse_words(self.argv)) if each.option == "-ccbin"), "")

    def to_json(self) -> dict[str, object]:
        return {
            "original": self.original,
            "argv": self.argv,
            "environment": self.environment,
            "files": self.files,
            "findings": [{"rule": each.rule, "message": each.message, "fixed": each.fixed} for each in self.findings],
            **({"warning": self.warning} if self.warning else {}),
        }


def make_plan(call: Call, context: Context, use_files: bool = True) -> Plan:
    """Runs the rules over a call, and gives the plan. Never raises: nvccfix must not be why a build fails."""
    try:
        return _plan(call, context, use_files)
    except ParseError as error:
        return Plan(call, str(error))
    except Exception as error:
        return Plan(call, f"internal error, please report it ({type(error).__name__}: {error})")


def plan_host_compiler(nvcc: str, ccbin: str, settings: Settings) -> Plan:
    """Gives what `host-compiler` alone would make of a plain compile on this machine, for those who set up a build."""
    context = Context(settings.disabling(RULES.keys() - {"host-compiler"}), LocalToolchain())
    words = ["-c", "test.cu", *(["-ccbin", ccbin] if ccbin else [])]
    return make_plan(Call([], nvcc, words, WINDOWS, os.environ), context, use_files=False)


def _plan(call: Call, context: Context, use_files: bool) -> Plan:
    plan = Plan(call)
    scopes = (ANYWHERE, ON_WINDOWS if call.windows else ON_LINUX)
    rules = [name for name, rule in RULES.items() if rule.scope in scopes and name not in context.settings.disabled]
    if not rules or not call.words:
        return plan
    words = call.words
    if call.intended_words and "include-backslash" not in context.settings.disabled:
        from nvccfix._rules.include_backslash import swallowed_line

        words = call.intended_words
        plan.findings.append(swallowed_line(call.words, words))
    command = original = parse_command(call.nvcc, words, call.windows, call.environment, context.toolchain)
    if command.has(*QUESTIONS):
        return plan
    command = _settle(command, rules, context, plan.findings)
    if context.settings.enabled:
        from nvccfix._rules._warnings import tolerate_warnings
        from nvccfix._rules.shims import newer_pybind11, supply

        for give in (supply, newer_pybind11, tolerate_warnings):
            found = give(command, context)
            plan.findings += found
            command = _apply(command, found)
    if any(finding.fixed for finding in plan.findings):
        plan.adopt(original, command, use_files)
    return plan


def _settle(command: Command, rules: list[str], context: Context, findings: list[Finding]) -> Command:
    """Goes round the rules until each has seen the final command. Only what they still object to counts as unfixed."""
    unfixed: dict[str, list[Finding]] = {}
    for name in rules * _MOST_ROUNDS:
        found = list(load(name).repair(command, context)) if RULES[name].is_relevant(command, context) else []
        for finding in found:
            finding.rule = name
        if fixed := [finding for finding in found if finding.fixed]:
            findings += fixed
            command, unfixed = _apply(command, fixed), {}
        else:
            unfixed[name] = found
        if len(unfixed) == len(rules):
            findings += [finding for name in rules for finding in unfixed[name]]
            return command
    raise RuntimeError("the repairs do not settle")


def _apply(command: Command, findings: list[Finding]) -> Command:
    return command.edited(
        {old: new for finding in findings for old, new in finding.edits.items()},
        [argument for finding in findings for argument in finding.added],
        {name: value for finding in findings for name, value in finding.environment.items()},
    )
