"""Finds problems in what the compiler calls of an attempt noted."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from nvccfix._base.programs import WINDOWS
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._command.parse import ParseError, parse_command
from nvccfix._faults.facts import Facts
from nvccfix._recipe.needs import HostCompiler, RepairedProbes
from nvccfix._rules._gpu_code import best_code_for
from nvccfix._rules.host_compiler import lifts_gate
from nvccfix._toolchain import gnu
from nvccfix._toolchain.gnu_search import is_special
from nvccfix._toolchain.machine import LocalToolchain, Toolchain


def spared_probes(observation: Observation) -> Iterator[Problem]:
    """Guesses that a probe which was left to fail is why the build failed."""
    if rule := next((rule for call in observation.calls for rule in call.spared), None):
        need = RepairedProbes(cure=rule, why="repairing the build's probes of nvcc too")
        yield Problem(rule, "calls", severity="guess", needs=(need,))


def lifted_gates(observation: Observation) -> Iterator[Problem]:
    """Guesses that a compile has failed for its g++, where that is past a version gate which the project has lifted."""
    machine = LocalToolchain()
    for call in (call for call in observation.calls if call.nvcc and call.status and not WINDOWS):
        with suppress(ParseError):
            command = parse_command(call.nvcc, call.words, False, os.environ, Toolchain())
            compiler = command.host_compiler
            is_lifted = lifts_gate(command) and not is_special(compiler)
            if is_lifted and gnu.verdict(machine.toolkit(call.nvcc), compiler, "cu") == gnu.PAST_GATE:
                yield Problem("host-compiler", "calls", severity="guess", needs=(HostCompiler(heeds_gate=True),))
                return


def unserved_gpus(observation: Observation, asked: Sequence[str], configures: bool) -> Iterator[Problem]:
    """Finds a GPU of --arch that the build's toolkit cannot build for. That shows also where no binary does."""
    compilers = {call.nvcc for call in observation.calls if call.nvcc and (call.builds or configures)}
    for toolkit in map(LocalToolchain().toolkit, sorted(compilers) if asked else ()):
        for gpu in (gpu for gpu in asked if not best_code_for(gpu, toolkit)):
            message = f"no-kernel-image: --arch asks for sm_{gpu}, which {toolkit} cannot build for"
            yield Problem("no-kernel-image", "calls", Facts(architecture=gpu), severity="unmet", message=message)
