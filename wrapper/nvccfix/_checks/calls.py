"""Finds problems in what the compiler calls of an attempt noted."""

from collections.abc import Iterator

from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Problem
from nvccfix._recipe.needs import RepairedProbes


def spared_probes(observation: Observation) -> Iterator[Problem]:
    """Guesses that a probe which was left to fail is why the build failed."""
    if rule := next((rule for call in observation.calls for rule in call.spared), None):
        need = RepairedProbes(cure=rule, why="repairing the build's probes of nvcc too")
        yield Problem(rule, "calls", severity="guess", needs=(need,))
