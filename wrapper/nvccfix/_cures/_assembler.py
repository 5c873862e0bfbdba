"""Answers a program that compiles kernels as it runs, with a ptxas that does not fit. Several faults show that."""

from nvccfix._checks.problem import Problem
from nvccfix._checks.running import PTXAS
from nvccfix._cures.cure import Build, Needs
from nvccfix._recipe.needs import ANY_LATER_RELEASE, Assembler


def assembler_for(problem: Problem, build: Build) -> Needs:
    """Asks for another ptxas where a Python program's own has failed. Gives nothing for any other problem."""
    facts, traits = problem.facts, build.traits
    if facts.program != PTXAS or not (traits.may_run_python or traits.builds_packages):
        return []
    return [Assembler(facts.architecture, facts.needed_cuda or ANY_LATER_RELEASE, program=build.program)]
