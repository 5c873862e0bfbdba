"""Finds problems in what the compiler calls of an attempt noted."""

from collections.abc import Iterator, Sequence

from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._faults.facts import Facts
from nvccfix._recipe.needs import RepairedProbes
from nvccfix._rules._architectures import is_removed
from nvccfix._toolchain.machine import LocalToolchain


def spared_probes(observation: Observation) -> Iterator[Problem]:
    """Guesses that a probe which was left to fail is why the build failed."""
    if rule := next((rule for call in observation.calls for rule in call.spared), None):
        need = RepairedProbes(cure=rule, why="repairing the build's probes of nvcc too")
        yield Problem(rule, "calls", severity="guess", needs=(need,))


def unserved_gpus(observation: Observation, asked: Sequence[str]) -> Iterator[Problem]:
    """Finds a GPU of --arch that the build's toolkit has dropped. That shows also where no binary does, as in PTX."""
    compilers = {call.nvcc for call in observation.calls if call.nvcc and call.builds}
    for toolkit in map(LocalToolchain().toolkit, sorted(compilers) if asked else ()):
        supported = toolkit.architectures()
        for gpu in (gpu for gpu in asked if supported and is_removed(gpu, supported)):
            message = f"no-kernel-image: --arch asks for sm_{gpu}, which {toolkit} no longer builds for"
            yield Problem("no-kernel-image", "calls", Facts(architecture=gpu), severity="unmet", message=message)
