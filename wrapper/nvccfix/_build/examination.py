"""Runs the checks on an attempt, also on one that exits 0."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nvccfix._checks.calls import spared_probes
from nvccfix._checks.observation import Observation
from nvccfix._checks.problem import Circumstances, Problem
from nvccfix._cures.cure import Build
from nvccfix._cures.registry import CURES
from nvccfix._rules.registry import RULES
from nvccfix._tools.tool import BuildTool

if TYPE_CHECKING:
    from nvccfix._faults.diagnosis import Diagnosis


@dataclass
class Examination:
    """The problems of an attempt. `stopped_at` is the error with which a compiler or the build tool ended it."""

    problems: list[Problem] = field(default_factory=list)
    circumstances: Circumstances = field(default_factory=Circumstances)
    diagnosis: "Diagnosis | None" = None
    stopped_at: str = ""
    results: list[str] = field(default_factory=list)


def examine(observation: Observation, build: Build, tool: BuildTool, folder: str) -> Examination:
    found = Examination()
    if observation.status or observation.carried_on:
        from nvccfix._checks.log import read_log  # a build that works does not pay for the catalogue

        repairs = {*RULES, *CURES} - build.settings.disabled
        reading = read_log(observation, repairs=repairs, tool=tool.name, nvcc=build.nvcc, folder=folder)
        found = Examination(reading.problems, reading.circumstances, reading.diagnosis, reading.stopped_at)
    others = [*tool.problems(observation, build), *(spared_probes(observation) if observation.status else ())]
    # A failed test is no reason to guess, and to run its goal again.
    found.problems += [problem for problem in others if problem.severity != "guess" or found.stopped_at]
    return found
